//go:build linux

package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

const (
	luaUnits    = 2_000_000
	rocksDBKeys = 500_000

	// likeBenchKV gives db_bench bench-kv's defaults, and a latency histogram as well.
	likeBenchKV = "--threads=1 --seed=1 --key_size=16 --value_size=100 --compression_ratio=1 --compression_type=snappy " +
		"--cache_size=268435456 --write_buffer_size=67108864 --bloom_bits=10 --max_background_jobs=3 " +
		"--enable_pipelined_write=false --histogram=1"
)

func kvRows() []row {
	return []row{
		{name: "kv-lua", work: "bench-kv, `null` engine, two randoms, a format and a verb", peer: "C Lua 5.4",
			targets: []target{{unitTime, atMost, 1.5}},
			prepare: func(l *lab) (pair, error) {
				return pair{
					benchKV(l, l.pinned(), fmt.Sprintf("--backend null --items 100000 --ops %d unit.lua", luaUnits)),
					opsPerSecond(l, fmt.Sprintf("%slua5.4 driver.lua unit.lua %d", l.pinned(), luaUnits), `^`),
				}, nil
			}},
		rocksDBRow("read", "fillseq,", "readrandom"),
		rocksDBRow("write", "", "fillrandom"),
	}
}

func rocksDBRow(verb, seeding, benchmark string) row {
	ours := fmt.Sprintf("--backend rocksdb --data-dir . --items %d --ops %[1]d %s.lua", rocksDBKeys, verb)
	peer := fmt.Sprintf("db_bench %s --db=db --num=%d --benchmarks=%s%s; rm -r db", likeBenchKV, rocksDBKeys, seeding, benchmark)
	return row{name: "kv-rocksdb-" + verb, work: "bench-kv, RocksDB, random " + verb + "s", peer: "`db_bench`",
		targets: []target{{throughput, atLeast, 0.85}},
		prepare: func(l *lab) (pair, error) {
			return pair{benchKV(l, "", ours), opsPerSecond(l, peer, `^`+benchmark+` .* `)}, nil
		}}
}

func atRate(perSecond float64) reading {
	return reading{throughput: perSecond, unitTime: 1e9 / perSecond}
}

// benchKV reads the rate of the run phase from a report of one point.
func benchKV(l *lab, prefix, arguments string) side {
	return func() (reading, error) {
		r, err := l.run(prefix + "bench-kv --probe none --report tsv " + arguments + " 2>progress || { cat progress; exit 1; }")
		if err != nil {
			return nil, err
		}
		head, point, _ := strings.Cut(r.output, "\n")
		cells, column := strings.Split(point, "\t"), slices.Index(strings.Split(head, "\t"), "wu_per_s")
		if column < 0 || column >= len(cells) {
			return nil, fmt.Errorf("%s printed no wu_per_s:\n%s", r.line, r.output)
		}
		rate, err := strconv.ParseFloat(cells[column], 64)
		return atRate(rate), err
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
