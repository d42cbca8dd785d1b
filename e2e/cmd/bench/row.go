//go:build linux

package main

import (
	"fmt"
	"os"
	"time"
)

// A quantity is something measured, named with its unit.
type quantity string

const (
	throughput    quantity = "throughput, 1/s"
	statementRate quantity = "statements, 1/s"
	totalCPU      quantity = "CPU per transaction, µs"
	kernelCPU     quantity = "the same with only the kernel's part of ours, µs"
	statementCPU  quantity = "CPU per statement, µs"
	scheduleLag   quantity = "mean schedule lag, µs"
	engineRate    quantity = "the same without Lua and recording, 1/s"
	ownShare      quantity = "its own share of all cores, %"
	unitTime      quantity = "time per unit, ns"
	wallTime      quantity = "time, s"
	peakMemory    quantity = "peak memory, MB"
)

// A reading is what one run of one program measured.
type reading map[quantity]float64

// A side runs one of the two programs once.
type side func() (reading, error)

// A pair is ours and the peer doing the same work.
type pair struct{ ours, peer side }

// A round holds one reading of each side.
type round struct{ ours, peer reading }

// A row is one comparison and its targets.
type row struct {
	name, work, peer string
	prepare          func(*lab) (pair, error)
	targets          []target
	once             bool // too long to repeat
}

// measure swaps the sides' order from round to round, so that neither gains
// from a drift in the machine's speed or from what the other leaves behind.
func (r row) measure(l *lab, count int) ([]round, error) {
	started := time.Now()
	p, err := r.prepare(l)
	if err != nil {
		return nil, err
	}
	if r.once {
		count = 1
	}
	rounds := make([]round, count)
	for i := range rounds {
		sides, into := [2]side{p.ours, p.peer}, [2]*reading{&rounds[i].ours, &rounds[i].peer}
		for _, which := range [2]int{i % 2, 1 - i%2} {
			if *into[which], err = sides[which](); err != nil {
				return nil, err
			}
		}
		for _, t := range r.targets {
			fmt.Fprintf(os.Stderr, "%s, round %d, %.0f s in: %s: ours %s, peer %s\n", r.name, i+1, time.Since(started).Seconds(),
				t.quantity, figure(rounds[i].ours[t.quantity]), figure(rounds[i].peer[t.quantity]))
		}
	}
	return rounds, nil
}
