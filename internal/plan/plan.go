// Package plan turns dimensions, repeats and warm-up into rounds of runs. A
// generator asks for one round at a time, and shows the results so far. The
// package is pure, and knows neither SQL nor engines: the type parameter C is
// whatever a generator needs to carry out a run.
package plan

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"time"

	"github.com/benchpipe/benchpipe/pkg/result"
)

// A Configuration is one value of each dimension.
type Configuration[C any] struct {
	Labels map[string]string
	Values C
}

// A Dimension is something that is varied. It returns the variants of a configuration.
type Dimension[C any] func(Configuration[C]) []Configuration[C]

// Over returns the dimension with that label, whose values set puts into a C.
// Without values it varies and labels nothing.
func Over[C, V any](label string, values []V, set func(*C, V)) Dimension[C] {
	return func(base Configuration[C]) []Configuration[C] {
		variants := slices.Repeat([]Configuration[C]{base}, max(len(values), 1))
		for i, value := range values {
			variants[i].Labels = with(base.Labels, label, value)
			set(&variants[i].Values, value)
		}
		return variants
	}
}

// Cross returns every combination of the dimensions, the last varying fastest.
func Cross[C any](base C, dimensions ...Dimension[C]) []Configuration[C] {
	all := []Configuration[C]{{Values: base}}
	for _, vary := range dimensions {
		var varied []Configuration[C]
		for _, configuration := range all {
			varied = append(varied, vary(configuration)...)
		}
		all = varied
	}
	return all
}

// A Warmup says which runs have a warm-up before them.
type Warmup int

// The choices of warm-up.
const (
	WarmNone Warmup = iota
	WarmFirst
	WarmEach
)

// A Plan is what to run.
type Plan[C any] struct {
	Configurations []Configuration[C]
	Rounds         int
	Seed           uint64
	Warmup         Warmup
	// LabelSoleRound gives the label "repeat" even if there is only one round.
	LabelSoleRound bool
	// Group, if set, names what a configuration shares with others, such as a
	// loaded store. A group has all its rounds before the next group begins.
	Group func(C) string
}

// A Round is one run of every configuration, or of every one in a group.
type Round[C any] struct {
	Number  int    // from 1, within its group
	Seed    uint64 // the same for all its runs, so that they draw alike
	Repeats []Repeat[C]
	// EndsGroup is set in the last round of a group's configurations.
	EndsGroup bool
}

// A Repeat is a configuration's place in a round: a run that is yet to be made.
// Its labels include "repeat".
type Repeat[C any] struct {
	Configuration[C]
	WarmUp bool // a warm-up in the same configuration goes first
}

// Results are the runs that have been made, round by round.
type Results [][]*result.Run

// Next returns the round that follows those which gave the results, or false if
// the plan ends with them.
func (p Plan[C]) Next(results Results) (Round[C], bool) {
	groups := p.groups()
	made := len(results)
	if made >= len(groups)*p.Rounds {
		return Round[C]{}, false
	}
	number := made%p.Rounds + 1
	round := Round[C]{Number: number, Seed: Seed(p.Seed, number), EndsGroup: number == p.Rounds}
	for i, configuration := range inOrder(groups[made/p.Rounds], number, p.Rounds) {
		if p.Rounds > 1 || p.LabelSoleRound {
			configuration.Labels = with(configuration.Labels, result.RepeatLabel, number)
		}
		isFirst := made == 0 && i == 0
		warmUp := p.Warmup == WarmEach || p.Warmup == WarmFirst && isFirst
		round.Repeats = append(round.Repeats, Repeat[C]{configuration, warmUp})
	}
	return round, true
}

// Size returns the number of runs in the plan, without their warm-ups.
func (p Plan[C]) Size() int { return len(p.Configurations) * p.Rounds }

// Announce says how much work the plan is, as in "16 runs (2 configurations,
// 8 rounds), about 2m40s". each is the length of a run, or 0 if that is not known.
func (p Plan[C]) Announce(each, warmup time.Duration) string {
	text := fmt.Sprint(p.Size(), " runs")
	if p.Size() == 1 {
		text = "1 run"
	}
	if p.Rounds > 1 && len(p.Configurations) > 1 {
		text += fmt.Sprintf(" (%d configurations, %d rounds)", len(p.Configurations), p.Rounds)
	}
	if each == 0 {
		return text
	}
	seconds := float64(p.Size()) * each.Seconds()
	switch p.Warmup {
	case WarmFirst:
		seconds += warmup.Seconds()
	case WarmEach:
		seconds += float64(p.Size()) * warmup.Seconds()
	case WarmNone:
	}
	const longest = 1e9 // seconds, which a Duration still holds
	return fmt.Sprintf("%s, about %s", text, time.Duration(min(max(seconds+0.5, 1), longest))*time.Second)
}

func (p Plan[C]) groups() (groups [][]Configuration[C]) {
	if p.Group == nil {
		return append(groups, p.Configurations)
	}
	places := map[string]int{}
	for _, configuration := range p.Configurations {
		name := p.Group(configuration.Values)
		if _, seen := places[name]; !seen {
			places[name] = len(groups)
			groups = append(groups, nil)
		}
		groups[places[name]] = append(groups[places[name]], configuration)
	}
	return groups
}

// Seed returns the nth seed, from 1, that derives from base. The first is base
// itself. The others are scattered, because threads take consecutive seeds, and
// have 31 bits, so that any option and any script's numbers can hold them.
func Seed(base uint64, n int) uint64 {
	if n == 1 {
		return base
	}
	return rand.NewPCG(base, uint64(n)).Uint64() >> 33
}

// TrialLabels returns a run's labels for a trial of a capacity search, at a
// rate that is 0 for a closed loop.
func TrialLabels(labels map[string]string, number int, rate float64) map[string]string {
	if rate > 0 {
		labels = with(labels, "rate", rate)
	}
	return with(labels, "trial", number)
}

// with returns a copy of labels that has one more.
func with[V any](labels map[string]string, label string, value V) map[string]string {
	more := map[string]string{}
	maps.Copy(more, labels)
	more[label] = fmt.Sprint(value)
	if number, ok := any(value).(float64); ok {
		more[label] = strconv.FormatFloat(number, 'f', -1, 64) // never with an exponent
	}
	return more
}
