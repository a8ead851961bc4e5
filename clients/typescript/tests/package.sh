#!/usr/bin/env bash
# Installs the packed tarball into a folder outside the checkout, and there type-checks and runs example.ts.
set -euo pipefail
package=$(realpath "$1")
library=$(realpath "$(dirname "$0")/..")
scratch=$(mktemp -d)
trap 'kill "${daemon-}" 2>/dev/null || true; wait; rm -rf "$scratch"' EXIT
cd "$scratch"

cp "$library/example.ts" .
echo '{"type": "module"}' >package.json
npm install --silent --ignore-scripts --no-audit --no-fund --prefer-offline "$package"
"$library/node_modules/.bin/tsc" --strict --target es2022 --lib es2022 --module nodenext \
    --typeRoots "$library/node_modules/@types" --types node example.ts

cp "$library"/../../navdata/lanes.{json,navmesh} .
echo '{"maps": {"lanes": "lanes.json"}, "drain_seconds": 0,
    "listen": {"clients": "127.0.0.1:0", "control": "127.0.0.1:0", "admin": "127.0.0.1:0"}}' >navgate.json
"$NAVGATE_BIN/navgated" --config navgate.json 2>log &
daemon=$!
until grep -qs '"event":"ready"' log; do
    kill -0 "$daemon" || { cat log; exit 1; }
    sleep 0.05
done
address_of() {
    grep '"event":"ready"' log | grep -oP "\"$1\":\"\\K[^\"]+"
}
timeout 120 node example.js "$(address_of control)" "$(address_of clients)" navgate.secret >said
grep -x 'The player shows its agent at 33.0, 50.0' said >/dev/null || { cat said; exit 1; }
echo "ok    $(basename "$package") installs, type-checks and runs outside the checkout"
