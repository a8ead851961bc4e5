#!/usr/bin/env bash
# Runs cmocka programs, shows the output of those that fail, and ends with one count.
# With CI set, a skipped test is a failure.
set -uo pipefail

logs=$(mktemp -d)
trap 'rm -rf "$logs"' EXIT
export logs

run_program() {
    local log="$logs/${1//\//_}" started=$SECONDS
    if timeout --kill-after=5 600 "$1" >"$log" 2>&1; then
        echo "ok    $1 ($((SECONDS - started)) s)"
    else
        touch "$log.failed"
        printf 'FAIL  %s\n%s\n' "$1" "$(grep -vE '^\[ +OK \]' "$log" | tail -n 60)"
    fi
}
export -f run_program
# shellcheck disable=SC2016 # The inner shell expands $1.
printf '%s\0' "$@" | xargs -0 -n 1 -P "${JOBS:-1}" bash -c 'run_program "$1"' _

names_marked() {
    grep -sE "^\[ +$1 +\] [A-Za-z_]" "$logs"/* | sort -u
}
passed=$(cat "$logs"/* | grep -cE '^\[ +OK \]')
skipped=$(names_marked SKIPPED | wc -l)
failed=0
for marker in "$logs"/*.failed; do
    [ -e "$marker" ] || continue
    count=$(names_marked FAILED | grep -cF "${marker%.failed}:")
    failed=$((failed + (count > 0 ? count : 1)))
done
if [ "$skipped" -gt 0 ]; then
    echo "Skipped:"
    awk '/^\[ RUN +\] / { name = $NF; reason = "no reason given" }
        sub(/^\[ +REASON +\] /, "") { reason = $0 }
        /^\[ +SKIPPED +\] / && $NF == name { print "  " name ": " reason; name = "" }' "$logs"/*
fi
echo "$passed passed, $failed failed, $skipped skipped"
[ "$failed" -eq 0 ] && [ "$passed" -gt 0 ] && { [ -z "${CI:-}" ] || [ "$skipped" -eq 0 ]; }
