#!/bin/sh
# usage: demo.sh REPORT
#
# The tour behind make demo. It needs the tools on PATH and PG* variables that
# lead to a database whose pgbench tables it may replace.
set -eu
report=$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'exit 2' HUP INT TERM
cd "$work"

show() {
	printf '\n$ %s\n' "$1"
	eval "$1"
}

show 'bench-init -s 8'
show 'bench-run -c 8 -j 2 -T 5 | tee sql.log | bench-agg -i 1'
show 'bench-kv --backend skiplist,pebble,badger --data-dir . --secs 2 --stream window mixed >kv.log'
show 'bench-plot sql.log kv.log -o report.html'
mv report.html "$report"
printf '\nOpen the report in a browser: %s\n' "$report"
