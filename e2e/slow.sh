#!/bin/sh
# usage: slow.sh FOLDER...
#
# Runs the tests below the folders that have the build tag slow, and no others.
# Packages take turns, since some of these tests need a quiet machine.
set -eu

files=$(grep -rlE --include='*_test.go' '^//go:build (.*[^![:alnum:]])?slow\b' "$@") || {
	echo "slow.sh: there are no slow tests in $*" >&2
	exit 1
}
status=0
for package in $(echo "$files" | sed 's|/[^/]*$||' | sort -u); do
	tests=$(sed -n 's/^func \(Test[^(]*\)(.*/\1/p' $(echo "$files" | grep "^$package/[^/]*$") | paste -sd '|' -)
	go test -count=1 -vet=off -timeout=30m -v -tags "slow ${ENGINES-}" -run "^($tests)\$" "./$package" || status=1
done
exit $status
