#!/usr/bin/env bash
# A folder under server/ includes only from those before it, so there is no cycle between folders.
# A subsystem's private.h is its own, and the rules stay free of I/O.
set -euo pipefail

layers=(base formats nav maps world config wire protocol journal state host transport daemon)
subsystems=(core space fairness vision move crowd zones ground query room)
status=0

fail() {
    echo "$1" >&2
    status=1
}

# check_order PREFIX FOLDER...
check_order() {
    local prefix=$1 folder later
    shift
    for folder in "server/$prefix"*/; do
        [[ " $* " == *" $(basename "$folder") "* ]] || fail "$folder is not listed in $0"
    done
    while [ $# -gt 1 ]; do
        folder=server/$prefix$1
        shift
        later=$(IFS='|' && echo "$*")
        ! grep -rnsE "#include \"$prefix($later)/" "$folder" ||
            fail "$folder includes from a later folder"
    done
}

check_order "" "${layers[@]}"
check_order world/ "${subsystems[@]}"
! grep -nE '#include "world/[a-z_]+/' server/world/*.[ch] ||
    fail "the files at the top of server/world include from no subsystem"
for subsystem in "${subsystems[@]}"; do
    ! grep -rn "#include \"world/$subsystem/private.h\"" server tools --exclude-dir="$subsystem" ||
        fail "only server/world/$subsystem includes its private.h"
done
! grep -rnsE '#include [<"](uv\.h|time\.h|pthread\.h|sys/socket\.h|.*\.pb-c\.h)' \
    server/formats server/nav server/world ||
    fail "formats, nav and world have no sockets, threads, clock or protobuf"
exit "$status"
