#!/bin/sh
# Prints the version of the source: the last vX.Y.Z tag, with the commits since.
# It always starts with a digit, as Debian requires.
if described=$(git describe --tags --match 'v[0-9]*' 2>/dev/null); then
	echo "${described#v}"
elif commit=$(git rev-parse --short HEAD 2>/dev/null); then
	echo "0.0.0-$(git rev-list --count HEAD)-g$commit"
else
	echo 0.0.0
fi
