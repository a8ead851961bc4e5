#!/usr/bin/env bash
# Runs the ```sh blocks of each page given, in order and in one shell, as a reader would.
# A page gets a copy of the checkout, a home folder and a loopback of its own, and no network.
# A block under "<!-- not run: WHY -->" is only checked for syntax and for make targets that exist.
# A block of another language under "Create `FILE`:", "Add to `FILE`:" or "Change `FILE`:" is written to that file.
# "<!-- check: COMMAND -->" runs a command that the reader does not see; $CHECKOUT is the real checkout.
# Links within the repository must lead to a file, and to a heading if they name one.
set -euo pipefail
build=$(realpath "$1")
shift
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
# npm finds what it was given beforehand under the address of the user's own registry.
npm_config_registry=$(npm config get registry)
export CHECKOUT=$PWD npm_config_registry npm_config_cache=$PWD/build/npm/cache npm_config_offline=true

# Prints a page's blocks: those to run if $2 is 1, the others if it is 0.
blocks() {
    awk -v wanted="$2" '
        in_file {
            if (wanted) print (/^```$/ ? "END_OF_BLOCK" : $0)
            in_file = !/^```$/
            next
        }
        !inside && /^```[a-z]+$/ && above ~ /^(Create|Add to|Change) `[^`]+`:$/ {
            in_file = 1
            split(above, words, "`")
            if (wanted) print "edit_file \"" words[1] "\" " words[2] " <<\\END_OF_BLOCK"
            above = ""
            next
        }
        wanted && /^<!-- check: .+ -->$/ { print substr($0, 13, length($0) - 16) }
        inside && /^ *```/ {
            inside = 0
            if (runs && wanted) print "set +x"
        }
        inside && runs == wanted {
            print substr($0, indent)
            if (runs && /navgated .*&( *#.*)?$/) print "await_daemon"
        }
        /^ *```(sh|bash|shell|console)$/ {
            inside = 1
            indent = index($0, "`")
            runs = above !~ /<!-- not run: .+ -->/
            if (runs && wanted) print "set -x"
        }
        NF { above = $0 }' "$1"
}

# shellcheck disable=SC2317 # The pages call it.
await_daemon() {
    curl --silent --fail --noproxy '*' --retry 60 --retry-delay 1 --retry-all-errors \
        --output /dev/null http://127.0.0.1:7402/readyz
}
export -f await_daemon

# Does what the page asks with the block on stdin. A change is a diff with one run of removed lines.
# Each state of a TypeScript file is kept in drafts/, so that the page's own tsc checks every step.
# shellcheck disable=SC2317 # The pages call it.
edit_file() {
    local block old new text
    block=$(cat)
    case $1 in
    Create*) echo "$block" >"$2" ;;
    Add*) [ -f "$2" ] && printf '\n%s\n' "$block" >>"$2" ;;
    Change*)
        old=$(sed -n 's/^-//p' <<<"$block") new=$(sed -n 's/^+//p' <<<"$block") text=$(<"$2")
        [[ $text == *"$old"* ]] || { echo "$2 has no such lines: $old"; return 1; }
        echo "${text/"$old"/"$new"}" >"$2"
        ;;
    esac
    [[ $2 != *.ts ]] || install -D "$2" "drafts/$(wc -l <"$2")-lines-of-$2"
}
export -f edit_file

# A pasted block runs at once, so a command after the daemon's would find it not yet ready.
check_daemon_ends_block() {
    if blocks "$1" 1 | grep -A 1 -x await_daemon | grep -vxE 'await_daemon|set \+x|--'; then
        echo "That follows navgated in one block; give it a block of its own"
        return 1
    fi
}

check_unrun() {
    blocks "$1" 0 | bash -n || return 1
    local target
    for target in $(blocks "$1" 0 | sed -nE 's/^(sudo )?make( -[^ ]+)* ([a-z][a-z-]*)( .*)?$/\3/p'); do
        grep -qE "^([a-z-]+ )*$target( [a-z-]+)*:" Makefile mk/*.mk ||
            { echo "There is no make target $target"; return 1; }
    done
}

# Prints the anchor of each heading, as GitHub makes them.
anchors() {
    sed -nE 's/^#+ //p' "$1" | tr -cd '[:alnum:] _\n-' | tr 'A-Z ' 'a-z-'
}

# shellcheck disable=SC2016 # The backticks are Markdown's.
check_links() {
    local link file status=0
    while read -r link; do
        file=$1
        [[ $link == '#'* ]] || file=$(dirname "$1")/${link%%#*}
        if [ ! -e "$file" ] || { [[ $link == *'#'* ]] && ! grep -qxF -- "${link#*#}" <(anchors "$file"); }; then
            echo "The link to $link leads nowhere"
            status=1
        fi
    done < <(sed '/^ *```/,/^ *```/d; s/`[^`]*`//g' "$1" | grep -oP '\]\(\K(?![a-z]+:)[^) ]+')
    return "$status"
}

run_page() {
    local copy=$scratch/navgate
    rm -rf "$copy" "${scratch:?}/home"
    mkdir "$copy" "${scratch:?}/home"
    git ls-files -z --cached --others --exclude-standard | xargs -0 cp -a --parents -t "$copy"
    ln -s "$PWD/build" "$copy/build"
    blocks "$1" 1 >"$scratch/page.sh"
    # The shell is the first process of its namespace, so whatever it started ends with it.
    (cd "$copy" && HOME=$scratch/home PATH=$build/bin:$PATH MAKEFLAGS='' timeout -s KILL 600 \
        unshare --map-root-user --net --pid --mount-proc --kill-child \
        bash -eo pipefail -c 'ip link set lo up && source ../page.sh' </dev/null)
}

check_page() {
    check_unrun "$1" && check_daemon_ends_block "$1" && run_page "$1" && check_links "$1"
}

status=0
for page in "$@"; do
    if check_page "$page" >"$scratch/log" 2>&1; then
        echo "ok    $page ($(grep -c '^set -x$' "$scratch/page.sh") run," \
            "$(grep -c '<!-- not run: ' "$page") not run)"
    else
        echo "FAIL  $page"
        tail -n 15 "$scratch/log" | cut -c 1-300
        status=1
    fi
done
exit "$status"
