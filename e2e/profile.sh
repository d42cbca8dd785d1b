#!/usr/bin/env bash
# usage: profile.sh TOOL...
#
# The work behind make profiles: a few seconds of what each tool that has a
# profile spends its time on. It needs PG* variables that lead to a throwaway
# server.
set -euo pipefail
root=$PWD scripts=$PWD/e2e/cmd/bench/scripts
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'exit 2' HUP INT TERM
export BENCHPIPE_PROFILES=$work PATH=$work/bin:$PATH
# A profile names the program's file and its sources, so neither is in the checkout.
make "$@" BIN="$work/bin" PGO=off TAGS=profile BUILDFLAGS=-trimpath
cd "$work"

bench-init -q -s 30 -j 2 --partitions 4
bench-init -q --suite sysbench -D tables=2 -D table_size=500000
bench-init -q --suite tpcc-like -s 2 -j 2

for workload in unit read write; do
	bench-kv --backend null --secs 4 --stream window "$scripts/$workload.lua" >/dev/null
done
bench-kv --backend skiplist,pebble,pebble2,badger,bbolt --data-dir . --secs 2 mixed >/dev/null

for i in {1..300000}; do
	printf '2030-01-01 00:00:00.000 UTC [7] LOG:  duration: 0.1 ms  statement: %s;\n' \
		BEGIN "UPDATE accounts SET balance = balance + $RANDOM WHERE id = $i" "SELECT name FROM users WHERE email = 'u$i@example.com'" COMMIT
done >server.log
bench-capture server.log -o captured

for tool; do
	go tool pprof -proto -output "$root/cmd/$tool/cpu.pgo" "$tool".*.prof
done
