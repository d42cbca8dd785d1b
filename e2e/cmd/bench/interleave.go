//go:build linux

package main

import (
	"encoding/json"
	"fmt"
	"time"

	"github.com/benchpipe/benchpipe/e2e/internal/burst"
)

const intervalWidth quantity = "width of the interval between equals, %"

// interleaveRows has a row for few clients too. On a busy machine, a session's
// speed depends on the processor that its backend stays on, and turns do not
// cancel that. With more sessions it averages out.
func interleaveRows(stretch int) []row {
	var rows []row
	for _, clients := range []int{8, 2} {
		rows = append(rows, row{
			name: fmt.Sprint("interleave-", clients), peer: "whole runs, in equal time",
			work:    fmt.Sprintf("`-S -c %d --interleave 100ms`, beside a bursty load", clients),
			targets: []target{{intervalWidth, atMost, 0.33}},
			prepare: func(l *lab) (pair, error) { return interleavePair(l, clients, stretch) },
		})
	}
	return rows
}

// interleavePair compares a configuration with itself, in turns and in whole runs.
func interleavePair(l *lab, clients, seconds int) (pair, error) {
	const rounds = 8
	env, err := l.realServer("disable")
	if err != nil {
		return pair{}, err
	}
	if _, err := l.run(`dropdb --if-exists twins; createdb twins; bench-init -q twins`, env...); err != nil {
		return pair{}, err
	}
	experiment := func(options string) side {
		var seed uint64 // Both sides meet the same bursts in their nth experiment.
		return func() (reading, error) {
			seed++
			defer burst.Start(l.ctx, seed, time.Duration(4*rounds*seconds)*time.Second)()
			compared, err := l.run(fmt.Sprintf(`bench-run -S -n -c %d -T %d --repeat %d --vary @twin=a,b --stream window %s twins >twins.log 2>twins.err ||
				{ cat twins.err; exit 1; }
				bench-agg --compare twin --format json twins.log 2>twins.err`, clients, seconds, rounds, options), env...)
			if err != nil {
				return nil, err
			}
			width, err := throughputInterval(compared.output)
			return reading{intervalWidth: width}, err
		}
	}
	return pair{ours: experiment("--interleave 100ms"), peer: experiment("")}, nil
}

// throughputInterval returns the width of the interval of tps in bench-agg's JSON of a comparison.
func throughputInterval(output string) (float64, error) {
	var comparison struct {
		Figures map[string]struct {
			Low  float64 `json:"low_percent"`
			High float64 `json:"high_percent"`
		} `json:"figures"`
	}
	if err := json.Unmarshal([]byte(output), &comparison); err != nil {
		return 0, fmt.Errorf("%w in:\n%s", err, output)
	}
	change, found := comparison.Figures["tps"]
	if !found {
		return 0, fmt.Errorf("no change of tps in:\n%s", output)
	}
	return change.High - change.Low, nil
}
