#!/usr/bin/env bash
# Runs the example in headless Godot 3 against the daemon. NAVGATE_NAVMESHES holds the scenes.
set -euo pipefail
# shellcheck source=/dev/null
source tests/support/checks.sh
# shellcheck disable=SC2154 # checks.sh sets them.
: "$scratch" "${clients=}" "${control=}"

godot() {
    HOME=$scratch LANG=en_US timeout 900 godot3-server --path clients/godot -s "$@"
}

# wander SCRIPT ROOM SCENE AGENTS ROUTES_PER_AGENT [NAME=VALUE], on the map named like the scene.
wander() (
    version=$(ctl create_room "$2" map="$(basename "$3" .tscn)" | jq -r .room_map.map_version)
    ticket=$(ctl admit_player "$2" player_id=1 | jq -r .ticket.ticket)
    for agent in $(seq "$4"); do
        start=$(ctl random_point "$2" center=0,0,0 max_distance=20 seed="$agent" | jq -r '.point | join(",")')
        ctl spawn_agent "$2" agent_id="$agent" owner=1 position="$start" speed=5 >/dev/null
    done
    export NAVGATE_SCENE=$3 NAVGATE_CLIENTS=$clients NAVGATE_TICKET=$ticket \
        NAVGATE_MAP_VERSION=$version NAVGATE_ROUTES=$5 "${@:6}"
    godot "$1"
)

# wander_unblamed ROOM SCENE AGENTS ROUTES_PER_AGENT. A machine that stalls gets an honest client corrected.
wander_unblamed() {
    wander wander.gd "$@" || wander wander.gd "$1-2" "${@:2}" || wander wander.gd "$1-3" "${@:2}"
}

reachability() {
    ctl create_room terrain map=terrain >/dev/null
    NAVGATE_SCENE=$terrain NAVGATE_ADDRESS=$control NAVGATE_SECRET=$(cat "$scratch/navgate.secret") \
        NAVGATE_ROOM=terrain godot tests/reachability.gd
}

floor=$PWD/clients/godot/floor.tscn
level=$NAVGATE_NAVMESHES/godot/g3-demo-level.tscn
terrain=$NAVGATE_NAVMESHES/godot/g3-large-terrain.tscn
maps=$(jq -n --arg floor "$floor" '{floor: $floor}')
if [ -e "$level" ]; then
    maps=$(jq --arg level "$level" --arg terrain "$terrain" '. + {"g3-demo-level": $level, terrain: $terrain}' <<<"$maps")
fi
start_daemon "$maps"

check "Godot's frames" 0 '^frames are split and checked$' godot tests/frames.gd
check "Godot on the example's scene" 0 '^4 routes, [0-9]{2} m, [0-9]+ claims, 0 corrected, 0 refused$' \
    wander_unblamed example "$floor" 2 2
check "Godot at twice its speed" 1 ' [1-9][0-9]* corrected' wander tests/speeder.gd speeder "$floor" 4 3
check "Godot with another map" 1 'goodbye, for reason 6: .' \
    wander wander.gd other "$floor" 1 1 NAVGATE_MAP_VERSION=other
check "Godot with no agent" 1 'owns no agent' wander wander.gd empty "$floor" 0 1
check "Godot with no scene" 1 'not a Godot 3 scene' \
    wander wander.gd lost "$floor" 1 1 NAVGATE_SCENE=missing.tscn
if [ -e "$level" ]; then
    check "Godot on g3-demo-level" 0 '^200 routes, [0-9]{4} m, [0-9]{4} claims, 0 corrected, 0 refused$' \
        wander_unblamed level "$level" 25 8
    check "Godot on g3-large-terrain" 0 '^39 islands, 5040 pairs, 4299 reachable, 0 differences$' reachability
else
    echo "Skipped two Godot tests, for want of the sample navmeshes (NAVMESHES=DIR)"
    skipped=$((skipped + 2))
fi
finish
