package plan

import (
	"fmt"
	"strings"
	"testing"
)

type setup struct {
	engine string
	rate   float64
}

func engines(names ...string) Dimension[setup] {
	return Over("engine", names, func(s *setup, name string) { s.engine = name })
}

func rates(rates ...float64) Dimension[setup] {
	return Over("rate", rates, func(s *setup, rate float64) { s.rate = rate })
}

// A plannedRun is a repeat with what it takes from its round.
type plannedRun struct {
	Repeat[setup]
	Round int
	Seed  uint64
}

// runsOf takes a plan to its end.
func runsOf(p Plan[setup]) []plannedRun {
	var runs []plannedRun
	for results := (Results{}); ; results = append(results, nil) {
		round, more := p.Next(results)
		if !more {
			return runs
		}
		for _, repeat := range round.Repeats {
			runs = append(runs, plannedRun{repeat, round.Number, round.Seed})
		}
	}
}

func TestOrder(t *testing.T) {
	grid := Cross(setup{}, rates(1, 2), engines("a", "b"))
	for want, p := range map[string]Plan[setup]{
		"a1 b1 a2 b2":                   {Configurations: grid, Rounds: 1},
		"(a1) b1 a2 b2 b2 a2 b1 a1":     {Configurations: grid, Rounds: 2, Warmup: WarmFirst},
		"a1 a2 a2 a1 b1 b2 b2 b1":       {Configurations: grid, Rounds: 2, Group: func(s setup) string { return s.engine }},
		"(a0) (b0) (b0) (a0) (a0) (b0)": {Configurations: Cross(setup{}, engines("a", "b"), rates()), Rounds: 3, Warmup: WarmEach},
		"a0 b0 c0 c0 b0 a0 a0 c0 b0":    {Configurations: Cross(setup{}, engines("a", "b", "c")), Rounds: 3},
	} {
		var words []string
		for _, run := range runsOf(p) {
			word := fmt.Sprint(run.Values.engine, run.Values.rate)
			if run.WarmUp {
				word = "(" + word + ")"
			}
			words = append(words, word)
		}
		if got := strings.Join(words, " "); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestLabels(t *testing.T) {
	one := Cross(setup{}, engines("a"), rates())
	for want, labels := range map[string]map[string]string{
		"map[engine:a]":                  runsOf(Plan[setup]{Configurations: one, Rounds: 1})[0].Labels,
		"map[engine:a repeat:1]":         runsOf(Plan[setup]{Configurations: one, Rounds: 1, LabelSoleRound: true})[0].Labels,
		"map[engine:a trial:1]":          TrialLabels(one[0].Labels, 1, 0),
		"map[engine:a rate:0.5 trial:2]": TrialLabels(one[0].Labels, 2, 0.5),
		"map[rate:0.00001 repeat:2]":     runsOf(Plan[setup]{Configurations: Cross(setup{}, rates(1e-5)), Rounds: 2})[1].Labels,
	} {
		if got := fmt.Sprint(labels); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestEachRoundHasItsOwnSeed(t *testing.T) {
	const threads = 64
	owners := map[uint64]string{}
	for _, base := range []uint64{0, 100, 1 << 63} {
		for _, run := range runsOf(Plan[setup]{Configurations: Cross(setup{}, engines("a", "b")), Rounds: 50, Seed: base}) {
			if run.Round == 1 && run.Seed != base {
				t.Errorf("the first round has seed %d, want %d", run.Seed, base)
			}
			round := fmt.Sprintf("round %d of seed %d", run.Round, base)
			for thread := range uint64(threads) {
				if owner, taken := owners[run.Seed+thread]; taken && owner != round {
					t.Fatalf("%s replays a thread of %s", round, owner)
				}
				owners[run.Seed+thread] = round
			}
		}
	}
	if want := 3 * 50 * threads; len(owners) != want {
		t.Errorf("%d sequences, want %d: the runs of a round share theirs", len(owners), want)
	}
	// A saved configuration must replay in later releases.
	if got := Seed(1, 2); got != 1652216515 {
		t.Errorf("the second seed of 1 is now %d", got)
	}
}
