#!/bin/sh
# usage: install.sh NATIVE BINARIES PREFIX TOOL...
#
# Installs the tools in the folder BINARIES under PREFIX. Their manual pages and
# completion come from the same tools in NATIVE, which must run on this machine.
set -eu
native=$1 binaries=$2 prefix=$3
shift 3
root=$(dirname "$0")/..
umask 022

# generate TOOL KIND FILE
generate() {
	mkdir -p "$(dirname "$prefix/share/$3")"
	"$native/$1" --generate="$2" >"$prefix/share/$3"
}

mkdir -p "$prefix/bin" "$prefix/share/doc/benchpipe"
for tool; do
	install -m 755 "$binaries/$tool" "$prefix/bin/$tool"
	generate "$tool" man "man/man1/$tool.1"
	generate "$tool" bash "bash-completion/completions/$tool"
	generate "$tool" zsh "zsh/site-functions/_$tool"
	generate "$tool" fish "fish/vendor_completions.d/$tool.fish"
done
cp -R "$root/README.md" "$root/CHANGELOG.md" "$root/CONTRIBUTING.md" "$root/docs" "$prefix/share/doc/benchpipe"
