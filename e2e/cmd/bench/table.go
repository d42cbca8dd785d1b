//go:build linux

package main

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/benchpipe/benchpipe/pkg/stats"
)

// A bound says what a target limits, and from which side.
type bound int

const (
	atLeast bound = iota // ours ÷ peer
	atMost               // ours ÷ peer
	faster               // peer ÷ ours, at least
	under                // ours, in the quantity's unit
)

// A target is a limit on the median of a quantity over the rounds.
type target struct {
	quantity quantity
	bound    bound
	limit    float64
}

func (t target) String() string {
	return fmt.Sprintf([...]string{atLeast: "≥ %g×", atMost: "≤ %g×", faster: "≥ %g× faster", under: "< %g"}[t.bound], t.limit)
}

// judged returns the number that the limit applies to.
func (t target) judged(r round) float64 {
	ours, peer := r.ours[t.quantity], r.peer[t.quantity]
	switch t.bound {
	case faster:
		return peer / ours
	case under:
		return ours
	}
	return ours / peer
}

func (t target) met(value float64) bool {
	switch t.bound {
	case atMost:
		return value <= t.limit
	case under:
		return value < t.limit
	}
	return value >= t.limit
}

const tableHead = `| Work | Peer | Measure | Ours | Peer's | Median (least to most) | Target | Result |
|---|---|---|--:|--:|--:|---|---|
`

// tableLines returns a line for each target. Without rounds, the row failed.
func tableLines(r row, rounds []round) string {
	var lines strings.Builder
	for _, t := range r.targets {
		ours, peer, judged, result := "", "", "", "**failed**"
		if len(rounds) > 0 {
			ours = figure(stats.Median(sorted(rounds, func(r round) float64 { return r.ours[t.quantity] })))
			peer = figure(stats.Median(sorted(rounds, func(r round) float64 { return r.peer[t.quantity] })))
			judged, result = verdict(t, sorted(rounds, t.judged))
		}
		fmt.Fprintf(&lines, "| %s | %s | %s | %s | %s | %s | %s | %s |\n", r.work, r.peer, t.quantity, ours, peer, judged, t, result)
	}
	return lines.String()
}

func verdict(t target, values []float64) (judged, result string) {
	judged = figure(stats.Median(values))
	if t.bound != under {
		judged += "×"
	}
	if len(values) > 1 {
		judged += fmt.Sprintf(" (%s to %s)", figure(values[0]), figure(values[len(values)-1]))
	}
	// CPU time comes in ticks, and a starved run can get too few to divide.
	if !(values[0] > 0) || math.IsInf(values[len(values)-1], 0) {
		return judged, "**unclear**"
	}
	if t.met(stats.Median(values)) {
		return judged, "met"
	}
	return judged, "**missed**"
}

func sorted(rounds []round, of func(round) float64) []float64 {
	var values []float64
	for _, r := range rounds {
		values = append(values, of(r))
	}
	slices.Sort(values)
	return values
}

// figure writes a number with three significant digits, or all its whole ones.
func figure(value float64) string {
	if math.Abs(value) >= 100 {
		return strconv.FormatFloat(value, 'f', 0, 64)
	}
	return strings.TrimSuffix(fmt.Sprintf("%#.3g", value), ".")
}
