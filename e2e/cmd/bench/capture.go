//go:build linux

package main

import (
	"bufio"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"time"
)

func captureRows() []row {
	const small, large = 50e6, 1e9 // pgBadger would take minutes over the large one
	return []row{{
		name: "capture-speed", work: "`bench-capture`, 50 MB of TPC-B-like log, on one core", peer: "pgBadger",
		targets: []target{{wallTime, faster, 1}}, once: true,
		prepare: func(l *lab) (pair, error) {
			return pair{capturer(l), timed(l, "taskset -c 0 pgbadger -q -f stderr -p '%m [%p] ' -o badger.txt server.log")}, saveServerLog(l, small)
		},
	}, {
		name: "capture-memory", work: "`bench-capture`, 1 GB of that log", peer: "none",
		targets: []target{{peakMemory, under, 300}}, once: true,
		prepare: func(l *lab) (pair, error) {
			return pair{capturer(l), func() (reading, error) { return reading{}, nil }}, saveServerLog(l, large)
		},
	}}
}

func capturer(l *lab) side {
	return func() (reading, error) {
		defer os.RemoveAll(filepath.Join(l.dir, "captured"))
		return timed(l, "taskset -c 0 bench-capture -o captured server.log")()
	}
}

func timed(l *lab, line string) side {
	return func() (reading, error) {
		_, measured, err := l.time(nil, line)
		return measured, err
	}
}

// saveServerLog writes what a server logs of eight interleaved sessions.
func saveServerLog(l *lab, size int) error {
	file, err := os.Create(filepath.Join(l.dir, "server.log"))
	if err != nil {
		return err
	}
	out, random, at := bufio.NewWriter(file), rand.New(rand.NewPCG(1, 1)), time.Unix(1798000000, 0).UTC()
	for written := 0; written < size; {
		for _, format := range []string{
			"BEGIN;%.0s%.0s", "UPDATE accounts SET balance = balance + %s WHERE id = %s;", "SELECT balance FROM accounts WHERE id = %.0s%s;",
			"INSERT INTO history (delta, id, at) VALUES (%s, %s, CURRENT_TIMESTAMP);", "END;%.0s%.0s",
		} {
			for session := range 8 {
				at = at.Add(200 * time.Microsecond)
				n, _ := fmt.Fprintf(out, "%s [%d] LOG:  duration: %.3f ms  statement: "+format+"\n", at.Format("2006-01-02 15:04:05.000 MST"), 100+session,
					random.Float64(), fmt.Sprint(random.IntN(10000)-5000), fmt.Sprint(random.IntN(1e6))) // Flush reports an error
				written += n
			}
		}
	}
	return errors.Join(out.Flush(), file.Sync(), file.Close())
}
