#!/bin/sh
# Prints the Debian packages that the tests need and this machine lacks.
set -eu
PATH=$PATH:/usr/sbin

grep -v '^#' "$(dirname "$0")/needs.txt" | while read -r program package; do
	command -v "$program" >/dev/null || echo "$package"
done
case " ${ENGINES-} " in
*" rocksdb "*) echo '#include <rocksdb/c.h>' | cc -E - >/dev/null 2>&1 || echo librocksdb-dev ;;
esac
