#!/usr/bin/env bash
# Writes what Unity needs in git and cannot make itself: the protocol's C#, and a .meta for every asset.
# With --check, fails instead if any of that is out of date.
set -euo pipefail
cd "$(dirname "$0")"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
fresh=$work/Package
cp -r Package/. "$fresh"
find "$fresh" \( -name '*.meta' -o -name '*.g.cs' \) -delete

# Each file holds both the protocol's names and, under NAVGATE_UNITY_NAMES, some that UnityEngine does not have.
cp -r ../../proto "$work/plain"
cp -r ../../proto "$work/unity"
sed -i -E 's/^( *|message )Quaternion /\1Quat /; s/^( *|message )Event /\1RoomEvent /; s/^( *|message )Ping /\1ClockPing /' \
    "$work"/unity/navgate/v1/*.proto
for names in plain unity; do
    protoc -I"$work/$names" --csharp_out="$work/$names" --csharp_opt=file_extension=.g.cs \
        "$work/$names"/navgate/v1/{move,client,control}.proto
done
for file in {Move,Client,Control}.g.cs; do
    diff --unchanged-group-format='%=' --changed-group-format=$'#if NAVGATE_UNITY_NAMES\n%>#else\n%<#endif\n' \
        "$work/plain/$file" "$work/unity/$file" >"$fresh/Runtime/Generated/$file" || [ $? -eq 1 ]
done

# Unity ignores a folder whose name ends in ~, but copies a sample out of it with its .meta files.
find "$fresh" -mindepth 1 -not -name '*~' -printf '%P\n' | sort | while read -r asset; do
    {
        echo "fileFormatVersion: 2"
        echo "guid: $(printf 'navgate/%s' "$asset" | md5sum | cut -c 1-32)"
        [ -f "$fresh/$asset" ] || echo "folderAsset: yes"
    } >"$fresh/$asset.meta"
done

if [ "${1:-}" != --check ]; then
    find Package -name '*.meta' -delete
    cp -r "$fresh/." Package
elif ! diff -rq Package "$fresh" >&2; then
    echo "The Unity package is out of date. Run: make csharp-generate" >&2
    exit 1
fi
