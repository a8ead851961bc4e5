#!/usr/bin/env bash
# Runs Godot's own analyzer over every script. project.godot makes its warnings errors.
set -euo pipefail
cd "$(dirname "$0")"
home=$(mktemp -d)
trap 'rm -rf "$home"' EXIT

status=0
for script in *.gd tests/*.gd; do
    if ! report=$(HOME=$home LANG=en_US timeout 120 godot3-server --check-only -s "$script" 2>&1); then
        printf '%s:\n%s\n' "$script" "$report" >&2
        status=1
    fi
done
if grep -nE '^(static )?func .*\):$' ./*.gd tests/*.gd >&2; then
    echo "Give these functions a return type" >&2
    status=1
fi
if grep -nE '\bnavmesh_(add|remove|set_transform)\(' ./*.gd tests/*.gd >&2; then
    echo "Godot 3.5 and 3.6 lack these calls" >&2
    status=1
fi
exit "$status"
