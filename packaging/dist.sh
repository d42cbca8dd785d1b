#!/bin/sh
# usage: dist.sh NATIVE GO-LICENSES VERSION PLATFORMS TOOL...
#
# Writes the release files into dist/. NATIVE holds the tools built for this
# machine, and PLATFORMS is a list such as "linux/amd64 darwin/arm64".
set -eu
native=$1 gatherer=$2 version=$3 platforms=$4
shift 4
cd "$(dirname "$0")/.."
umask 022

command -v dpkg-deb >/dev/null || {
	echo "make dist needs dpkg-deb, from the package dpkg (Debian or Homebrew)" >&2
	exit 1
}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'exit 1' HUP INT TERM
mkdir "$work/dist"

# debian TREE ARCH turns an installed tree into a package, consuming the tree.
debian() {
	package=$work/deb-$2
	mkdir -p "$package/DEBIAN"
	mv "$1" "$package/usr"
	mv "$package/usr/share/zsh/site-functions" "$package/usr/share/zsh/vendor-completions"
	gzip -9n "$package"/usr/share/man/man1/*
	cat >"$package/DEBIAN/control" <<-END
		Package: benchpipe
		Version: $version
		Architecture: $2
		Maintainer: The benchpipe project
		Installed-Size: $(du -sk "$package/usr" | cut -f1)
		Section: database
		Priority: optional
		Description: benchmarks for PostgreSQL and key-value engines
		 Six Unix tools, joined by one text stream, that load a database, run
		 workloads, aggregate and compare the results, and draw them.
	END
	dpkg-deb --root-owner-group -Zgzip --build "$package" "$work/dist/benchpipe_${version}_$2.deb" >/dev/null
}

for platform in $platforms; do
	os=${platform%/*} arch=${platform#*/}
	name=benchpipe-$version-$os-$arch
	echo "building $name"
	GOOS=$os GOARCH=$arch make --silent release-build BIN="$work/bin" VERSION="$version"
	packaging/install.sh "$native" "$work/bin" "$work/$name" "$@"
	GOOS=$os GOARCH=$arch packaging/licenses.sh "$gatherer" "$work/$name/share/doc/benchpipe/licenses" "$@"
	tar -C "$work" --owner=0 --group=0 -czf "$work/dist/$name.tar.gz" "$name"
	if [ "$os" = linux ]; then
		debian "$work/$name" "$arch"
	fi
done

(cd "$work/dist" && shasum -a 256 benchpipe* >SHA256SUMS)
rm -rf dist
mv "$work/dist" dist
ls dist
