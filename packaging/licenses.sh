#!/bin/sh
# usage: licenses.sh GO-LICENSES FOLDER TOOL...
#
# Gathers into FOLDER the licence notices of all that is linked into the release
# build of the tools, for the platform that GOOS and GOARCH name.
set -eu
gatherer=$1 folder=$2
shift 2
cd "$(dirname "$0")/.."

# The gatherer tells the standard library from the others by this variable.
GOROOT=$(go env GOROOT)
export GOROOT CGO_ENABLED=0

# It fails on a licence that it does not know. That of FreeType only points to
# two others, of which we take the FreeType License. The zstd module is our own.
freetype=github.com/golang/freetype
# shellcheck disable=SC2046 # Each tool is to be one argument.
"$gatherer" save --force --save_path "$folder" --stderrthreshold ERROR --logtostderr=false --log_file /dev/null \
	--ignore "github.com/benchpipe,github.com/DataDog/zstd,$freetype" $(printf './cmd/%s ' "$@")
[ -d "$folder/github.com" ] || {
	echo "$gatherer found no library" >&2
	exit 1
}
mkdir -p "$folder/$freetype" "$folder/go"
source=$(go list -m -f '{{.Dir}}' $freetype)
cp "$source/LICENSE" "$source/licenses/ftl.txt" "$folder/$freetype"
cp "$GOROOT/LICENSE" "$folder/go"
chmod -R u=rwX,go=rX "$folder"
