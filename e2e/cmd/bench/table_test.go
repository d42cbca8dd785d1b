//go:build linux

package main

import (
	"strings"
	"testing"
)

func TestVerdicts(t *testing.T) {
	var rounds []round
	for _, times := range [][2]float64{{1, 4}, {10, 10}, {3, 6}} {
		rounds = append(rounds, round{reading{wallTime: times[0]}, reading{wallTime: times[1]}})
	}
	for _, test := range []struct {
		target target
		rounds []round
		want   string
	}{
		{target{wallTime, atMost, 0.5}, rounds, "| 3.00 | 6.00 | 0.500× (0.250 to 1.00) | ≤ 0.5× | met |"},
		{target{wallTime, atMost, 0.4}, rounds, "| ≤ 0.4× | **missed** |"},
		{target{wallTime, atLeast, 0.6}, rounds, "| ≥ 0.6× | **missed** |"},
		{target{wallTime, atLeast, 0.6}, rounds[:2], "| 0.625× (0.250 to 1.00) | ≥ 0.6× | met |"},
		{target{wallTime, faster, 1.8}, rounds, "| 2.00× (1.00 to 4.00) | ≥ 1.8× faster | met |"},
		{target{wallTime, under, 3}, rounds, "| 3.00 (1.00 to 10.0) | < 3 | **missed** |"},
		{target{totalCPU, atMost, 0.6}, []round{{reading{totalCPU: -1}, reading{totalCPU: 2}}}, "| **unclear** |"},
		{target{wallTime, under, 3}, nil, "| < 3 | **failed** |"},
	} {
		if got := tableLines(row{targets: []target{test.target}}, test.rounds); !strings.HasSuffix(got, test.want+"\n") {
			t.Errorf("got %q, want it to end in %q", got, test.want)
		}
	}
}

func TestSidesTakeTurnsGoingFirst(t *testing.T) {
	order := ""
	noting := func(name string, value float64) side {
		return func() (reading, error) {
			order += name
			return reading{wallTime: value}, nil
		}
	}
	r := row{prepare: func(*lab) (pair, error) { return pair{noting("o", 1), noting("p", 2)}, nil }}
	rounds, err := r.measure(nil, 3)
	if err != nil || order != "oppoop" {
		t.Fatalf("ran %q (error: %v), want oppoop", order, err)
	}
	for _, round := range rounds {
		if round.ours[wallTime] != 1 || round.peer[wallTime] != 2 {
			t.Errorf("the readings changed sides: %v", round)
		}
	}
}
