#!/usr/bin/env bash
# Lays out everything that is installed, as it will stand under PREFIX.
set -euo pipefail
umask 022
build=$1 stage=$2 prefix=$3 version=$4 pkg_config_template=$5
here=$(dirname "$0")

if [[ $prefix != /* ]]; then
    echo "PREFIX is \"$prefix\"; give an absolute path, such as PREFIX=\$HOME/.local" >&2
    exit 1
fi

fill_in() {
    local text
    text=$(<"$1")
    text=${text//@PREFIX@/"$prefix"}
    mkdir -p "$(dirname "$2")"
    printf '%s\n' "${text//@VERSION@/"$version"}" >"$2"
}

# The pages are made from --help, so they cannot fall behind it. help2man would name a subcommand's
# page after the program, and run the lines of an example together.
man_page() {
    local name=$1 summary=$2 see_also=$3 sections=${4:-}
    help2man --no-info --version-string="$version" --source="navgate $version" --name="$summary" \
        --include=<(printf '%s\n[SEE ALSO]\n%s\n.PP\nThe manual is in %s.\n' "$sections" "$see_also" \
            "$prefix/share/doc/navgate") "$stage/bin/${name/-/ }" |
        sed -E -e "s/^\.TH [A-Z]+/.TH ${name^^}/; s/^navgate [a-z]* \\\\-/$name \\\\-/" \
            -e 's/^\.(SS "Example:"|SH EXAMPLES)$/.SH EXAMPLES\n.nf/' \
            >"$stage/share/man/man1/$name.1"
}

rm -rf "$stage"
mkdir -p "$stage"/{bin,share/navgate,share/man/man1,share/doc/navgate}
install "$build/bin/navgate" "$build/bin/navgated" "$stage/bin"
cp -r --no-preserve=mode clients navdata proto "$stage/share/navgate"
install -D -m 644 -t "$stage/share/navgate/config" config/*.conf config/*.json config/*.y*ml
cp -r --no-preserve=mode README.md CHANGELOG.md docs docker "$stage/share/doc/navgate"
# The manual links to these as they stand in the source tree.
ln -s ../../navgate/{clients,config,navdata,proto} "$stage/share/doc/navgate"
fill_in "$pkg_config_template" "$stage/lib/pkgconfig/navgate.pc"
fill_in "$here/navgated.service" "$stage/lib/systemd/system/navgated.service"
fill_in "$here/navgated.json" "$stage/share/navgate/config/service.json"

pages='navgated(1)'
while read -r command summary; do
    man_page "navgate-$command" "$summary" 'navgate(1)'
    pages+=", navgate-$command(1)"
done < <("$stage/bin/navgate" --help | sed -n '/^Commands:/,/^$/s/^  //p')
man_page navgate 'tools for navmeshes and the navgated daemon' "$pages"
man_page navgated 'authoritative navigation daemon for game servers' 'navgate(1)' "[FILES]
.TP
/etc/navgate/navgated.json
The config of navgated.service.
.TP
/var/lib/navgate
The service's control secret and journals.
.TP
$prefix/share/navgate/config
A sample config, the JSON Schema of every key, and alert rules."
