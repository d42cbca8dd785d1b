#!/bin/sh
# usage: demo.sh REPORT
#
# The tour behind make demo. It needs the tools and psql on PATH, and PG*
# variables that lead to a server on which it may create two databases.
set -eu
report=$1
shop=$(cd "$(dirname "$0")/demo" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'exit 2' HUP INT TERM
cd "$work"

say() {
	printf '\n== %s\n' "$1"
}

show() {
	printf '\n$ %s\n' "$1"
	eval "$1"
}

say "A shop's migration drops the index on its orders. What will that do to the shop's traffic?"
psql -q -c 'create database shop_old'
psql -q -v ON_ERROR_STOP=1 -f "$shop/schema.sql" shop_old
# Every version of PostgreSQL can use this index, unlike the schema's own.
psql -q -c 'drop index orders_region_customer' -c 'create index orders_customer on orders (customer)' shop_old
psql -q -c 'create database shop_new template shop_old'
show "psql -c 'drop index orders_customer' shop_new"

say "Turn the server's log into a workload."
cp "$shop/postgresql.log.gz" .
show 'bench-capture postgresql.log.gz -o shop'

say 'Replay its first second on both databases, in turns, and check the answers and plans.'
replay='bench-run --replay ./shop --target old=shop_old --target new=shop_new -T 1'
show "$replay --verify --repeat 4 > replay.log"

say 'Replay it faster and faster, to find the headroom of each.'
show "$replay --find-rate 'p50<50ms' > headroom.log"

say 'The answer: the verdict, the changed plan and the headroom.'
show 'bench-agg --compare target replay.log'
show "bench-agg headroom.log | sed -n '/^# answer/,\$p'"
show 'bench-plot replay.log -o report.html'
mv report.html "$report"
printf '\nOpen the report in a browser: %s\n' "$report"
