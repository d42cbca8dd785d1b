// Package autorepeat is --repeat auto, for both generators: rounds go on until
// every comparison has a verdict, or a budget of time is spent.
//
// A [Referee] watches the runs through the producer, and compares them with
// package result, as the readers will. The test is in that package.
package autorepeat

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/list"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

const (
	// MostRounds bounds --repeat, be it a number or auto.
	MostRounds = 10_000
	// DefaultBudget is the time for an experiment, unless --budget gives another.
	DefaultBudget = 10 * time.Minute
)

// Options are --repeat auto and those that go with it.
type Options struct {
	Enabled bool

	budget        time.Duration
	compared      string
	base          string
	tolerance     float64
	differentWork bool
}

// SetRepeat returns the Set function of --repeat. Under auto, the rounds are
// the most that there may be.
func (o *Options) SetRepeat(rounds *int) func(string) error {
	return func(text string) error {
		o.Enabled = text == stream.RepeatAuto
		if o.Enabled {
			*rounds = MostRounds
			return nil
		}
		number, err := cli.IntIn(1, MostRounds)(text)
		if err != nil {
			return fmt.Errorf("%w, or auto", err)
		}
		*rounds = number
		return nil
	}
}

// Group returns the options that go with --repeat auto.
func (o *Options) Group() cli.Group {
	return cli.Group{Title: "Options of --repeat auto", Options: []cli.Option{
		{Long: "budget", Arg: "DURATION", Set: cli.Parsed(&o.budget, cli.ParsePositiveDuration),
			Help: "stop before a round that would exceed this total time (default: 10m)"},
		{Long: "compare", Arg: "LABEL[=BASE]", Set: o.setCompared,
			Help: "the label to compare, if several vary"},
		{Long: "tolerance", Arg: "PERCENT", Set: cli.Parsed(&o.tolerance, result.ParseTolerance),
			Help: "a change within this counts as none (default: 2%)"},
		{Long: "different-work", Set: cli.Switch(&o.differentWork),
			Help: "judge the speed even if the sides differ in their rows or data"},
	}}
}

func (o *Options) setCompared(text string) (err error) {
	o.compared, o.base, err = result.ParseCompared(text)
	return err
}

// Check refuses options that do not go together.
func (o *Options) Check(isShard bool) error {
	switch {
	case !o.Enabled && *o != Options{}:
		return errors.New("--budget, --compare, --tolerance and --different-work need --repeat auto")
	case o.Enabled && isShard:
		return errors.New("--repeat auto cannot be used with --shard, since no shard sees the whole result; give a number of rounds")
	}
	return nil
}

// chooseLabel returns the label to compare, given those of each configuration.
// The incidental ones say how hard a run drives, and are taken last.
func (o *Options) chooseLabel(configurations []map[string]string, incidental []string) (string, error) {
	values := map[string][]string{}
	for _, labels := range configurations {
		for label, value := range labels {
			values[label] = list.AppendNew(values[label], value)
		}
	}
	maps.DeleteFunc(values, func(_ string, seen []string) bool { return len(seen) < 2 })
	varied := slices.Sorted(maps.Keys(values))
	essential := slices.DeleteFunc(slices.Clone(varied), func(label string) bool { return slices.Contains(incidental, label) })
	switch {
	case len(varied) == 0:
		return "", errors.New("--repeat auto needs something to compare, and nothing is varied")
	case o.compared != "" && values[o.compared] == nil:
		return "", fmt.Errorf("--compare %s names no label that is varied; those are %s", o.compared, strings.Join(varied, ", "))
	case o.base != "" && !slices.Contains(values[o.compared], o.base):
		return "", fmt.Errorf("--compare: the label %q has no value %q, only %q", o.compared, o.base, values[o.compared])
	case o.compared != "":
		return o.compared, nil
	case values["target"] != nil:
		return "target", nil
	case values[result.EngineLabel] != nil:
		return result.EngineLabel, nil
	case len(essential) == 1:
		return essential[0], nil
	case len(varied) == 1:
		return varied[0], nil
	}
	return "", fmt.Errorf("--repeat auto cannot tell what to compare; give --compare one of %s", strings.Join(varied, ", "))
}
