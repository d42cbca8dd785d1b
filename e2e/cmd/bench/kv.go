//go:build linux

package main

import (
	"errors"
	"fmt"
)

const (
	luaUnits      = 2_000_000
	rocksDBKeys   = 500_000
	untimedPasses = 1000 // in a unit of untimed.lua

	// likeBenchKV gives db_bench bench-kv's defaults, and a latency histogram as well.
	likeBenchKV = "--threads=1 --seed=1 --key_size=16 --value_size=100 --compression_ratio=1 --compression_type=snappy " +
		"--cache_size=268435456 --write_buffer_size=67108864 --bloom_bits=10 --max_background_jobs=3 " +
		"--enable_pipelined_write=false --histogram=1"
)

func kvRows() []row {
	luaRow := func(name, work, script string, units int) row {
		return row{name: name, work: "bench-kv, `null` engine, " + work, peer: "C Lua 5.4", targets: []target{{unitTime, atMost, 1.5}},
			prepare: func(l *lab) (pair, error) {
				return pair{
					benchKV(l, l.pinned(), fmt.Sprintf("--backend null --items 100000 --ops %d %s", units, script)),
					opsPerSecond(l, fmt.Sprintf("%slua5.4 driver.lua %s %d", l.pinned(), script, units), `^`),
				}, nil
			}}
	}
	return []row{
		luaRow("kv-lua", "two randoms, a format and a verb", "unit.lua", luaUnits),
		luaRow("kv-lua-untimed", "the same with nothing timed or recorded", "untimed.lua", luaUnits/untimedPasses),
		rocksDBRow("read", "fillseq,", "readrandom"),
		rocksDBRow("write", "", "fillrandom"),
		bareRocksDBRow("read", "fillseq,", "readrandom"),
		bareRocksDBRow("write", "", "fillrandom"),
	}
}

func rocksDBRow(verb, seeding, benchmark string) row {
	// db_bench reads from the memtable that its load has left, so ours must not be flushed either.
	ours := fmt.Sprintf("--backend rocksdb --no-settle --data-dir . --items %d --ops %[1]d %s.lua", rocksDBKeys, verb)
	return row{name: "kv-rocksdb-" + verb, work: "bench-kv, RocksDB, random " + verb + "s", peer: "`db_bench`",
		targets: []target{{throughput, atLeast, 0.85}, {engineRate, atLeast, 0.85}},
		prepare: func(l *lab) (pair, error) {
			return pair{benchKV(l, "", ours), dbBench(l, seeding, benchmark)}, nil
		}}
}

// bareRocksDBRow is the same work with our code taken out.
func bareRocksDBRow(verb, seeding, benchmark string) row {
	return row{name: "kv-bare-" + verb, work: "A bare harness in C, with C Lua, RocksDB, random " + verb + "s", peer: "`db_bench`",
		targets: []target{{throughput, atLeast, 0.85}, {engineRate, atLeast, 0.85}},
		prepare: func(l *lab) (pair, error) {
			_, err := l.run("cc -O2 -I/usr/include/lua5.4 -o bare-kv bare-kv.c -llua5.4 -lrocksdb")
			bare := func() (reading, error) {
				r, err := l.run(fmt.Sprintf("./bare-kv %s.lua %d; rm -r db", verb, rocksDBKeys))
				units, unitsErr := r.number(`^`, ` ops/sec`)
				verbs, verbsErr := r.number(`^`, ` verbs/sec`)
				return reading{throughput: units, engineRate: verbs}, errors.Join(err, unitsErr, verbsErr)
			}
			return pair{bare, dbBench(l, seeding, benchmark)}, err
		}}
}

func dbBench(l *lab, seeding, benchmark string) side {
	line := fmt.Sprintf("db_bench %s --db=db --num=%d --benchmarks=%s%s; rm -r db", likeBenchKV, rocksDBKeys, seeding, benchmark)
	return opsPerSecond(l, line, `^`+benchmark+` .* `)
}

func atRate(perSecond float64) reading {
	return reading{throughput: perSecond, unitTime: 1e9 / perSecond, engineRate: perSecond}
}

// benchKV reads the rate of a run's units, and that of its one kind of verb alone.
func benchKV(l *lab, prefix, arguments string) side {
	return func() (reading, error) {
		r, err := l.run(prefix + "bench-kv --probe none --stream window " + arguments + " >kv.log 2>progress || { cat progress; exit 1; }" +
			"; bench-agg --format json --by step kv.log")
		if err != nil {
			return nil, err
		}
		rate, err := r.number(`^\{"type":"total".*?"tps":`, ``)
		measured := atRate(rate)
		if verbMillis, err := r.number(`^\{"type":"total".*"step":".*?"mean":`, ``); err == nil { // an untimed unit has no verb
			measured[engineRate] = 1e3 / verbMillis
		}
		return measured, err
	}
}

// opsPerSecond reads the rate that a peer prints after a pattern.
func opsPerSecond(l *lab, line, before string) side {
	return func() (reading, error) {
		r, err := l.run(line)
		if err != nil {
			return nil, err
		}
		rate, err := r.number(before, ` ops/sec`)
		return atRate(rate), err
	}
}
