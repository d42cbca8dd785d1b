#!/bin/bash
# usage: record.sh BIN NAME
#
# Has the tools in BIN, those of release NAME, write testdata/NAME and their
# answers about it.
set -euo pipefail
bin=$(realpath "$1") name=$2 here=$(dirname "$(realpath "$0")")
# The files record the host's name and some paths, so both are neutral. The
# server is a throwaway, and is crashed.
if [[ -z ${RECORDING-} ]]; then
	RECORDING=1 go run "$here/../cmd/with-postgres" -version 18 -c unix_socket_directories= \
		unshare --map-root-user --uts sh -c 'hostname example && exec "$@"' sh "$0" "$@"
	# The tests start a server of their own, which they cannot do in that namespace.
	cd "$here"
	exec go test . -run "TestTodaysToolsGiveEachReleasesAnswers/^$name\$" -answers-of "$bin"
fi
PATH=$bin:$PATH
mkdir /tmp/bench
trap 'rm -rf /tmp/bench' EXIT
cd /tmp/bench

bench-init -q
bench-run -c 2 -R 40 -T 3 --warmup 1 -r --probe all --label note=fixture >run.log
bench-agg -o archive.log.zst run.log
bench-agg -i 1 -o run.table run.log
bench-agg -i 1 -o run.json run.log
bench-run -S -c 1,2 -t 15 --repeat 3 >sweep.log
bench-run -S -t 20 --repeat 4 >before.log
bench-run -N -t 20 --repeat 4 >after.log

echo '\sleep 20 ms' >sleep.sql
bench-run -n -f sleep.sql -c 4 -T 1 -R 100 --find-rate 'p50<50ms' --stream window >search.log

start=$(($(date +%s) + 3))
for shard in 0 1; do
	bench-run -n -S -c 4 -R 40 -T 2 --run-id both --start-at $start --shard $shard/2 >shard$shard.log &
done
wait

bench-run -n -c 2 -R 20 -T 8 --reconnect >outages.log &
for pause in 1.5 3; do
	sleep $pause
	psql -c "copy (select where false) to program 'kill -KILL \$PPID'" || true
done
wait $!

mkdir data
cp "$here/testdata/mine.lua" .
options=(--backend skiplist,pebble --repeat 2 --ops 500 --users 20 --items 100 -D odds=3 -O pebble.block_size=16K
	--label note=fixture --data-dir data --report-dir reports mine.lua mixed)
bench-kv "${options[@]}" --stream none --save-config saved.cnf
sed -i 's|/tmp/bench/mine.lua|./mine.lua|' saved.cnf # the one edit: the workload moves with it
mv reports/*Z* report
bench-kv --backend pebble,bbolt --items 200 --ops 100 --data-dir stores --keep --stream none ycsb-a

cp -r "$here/testdata/shop" suite
bench-init -q --suite ./suite
bench-capture - -o captured <"$here/testdata/shop-server.txt"
bench-run --suite ./suite -t 30 --repeat 4 --vary random_page_cost=1,4 --probe statements --stream window >experiment.log
rm -rf data reports sleep.sql

cp -r . "$here/testdata/$name"
