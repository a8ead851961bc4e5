#!/usr/bin/env bash
# Puts the .NET 8 SDK, Mono and a package feed with Google.Protobuf into a folder, unless they are there.
# Debian has no .NET and the tests do not depend on NuGet, so the SDK comes from conda-forge and
# Google.Protobuf is compiled from Debian's source package, which matches Debian's protoc.
# Debian's Mono is too old for Google.Protobuf, so that comes from conda-forge too.
set -euo pipefail

mkdir -p "$1"
toolchain=$(realpath "$1")
exec 9>"$toolchain/lock"
flock 9

install_sdk() {
    if ! command -v micromamba >/dev/null; then
        echo "The .NET SDK is installed with micromamba, which is not on PATH." \
            "See https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html" >&2
        exit 1
    fi
    echo "Installing the .NET SDK and Mono into $toolchain"
    rm -rf "$toolchain/sdk"
    micromamba create -y -q -p "$toolchain/sdk" --override-channels -c conda-forge dotnet-sdk=8 mono=6.12
    touch "$toolchain/sdk/has-dotnet-and-mono"
}

# Uses a private list of sources, so that it needs no root and leaves apt's own state alone.
fetch_protobuf_source() {
    local apt=(-qq -o Dir::Etc::SourceList="$PWD/source.list" -o Dir::Etc::SourceParts=-
        -o Dir::State::Lists="$PWD/lists" -o Dir::Cache="$PWD/cache" -o APT::Sandbox::User="$(id -un)")
    mkdir -p lists/partial cache
    # shellcheck disable=SC2016
    apt-get indextargets --no-release-info --format 'deb-src $(REPO_URI) $(RELEASE) main' \
        'Identifier: Packages' "Release: $(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)" |
        sort -u >source.list
    apt-get "${apt[@]}" update
    apt-get "${apt[@]}" source --download-only protobuf >/dev/null
    tar -xf protobuf_*.orig.tar.* --strip-components=3 --wildcards '*/csharp/src/Google.Protobuf/*'
}

build_protobuf() {
    echo "Building Google.Protobuf into $toolchain"
    work=$(mktemp -d)
    trap 'rm -rf "$work"' EXIT
    cp "$(dirname "$0")/Google.Protobuf.csproj" "$work"
    cd "$work"
    fetch_protobuf_source
    "$toolchain/sdk/lib/dotnet/dotnet" pack Google.Protobuf.csproj -c Release -v quiet --nologo \
        --disable-build-servers --source "$work" -o built
    mv built "$toolchain/feed"
}

[ -e "$toolchain/sdk/has-dotnet-and-mono" ] || install_sdk
[ -d "$toolchain/feed" ] || build_protobuf
