package options

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/client"
	"github.com/benchpipe/benchpipe/internal/expr"
	"github.com/benchpipe/benchpipe/internal/plan"
	"github.com/benchpipe/benchpipe/internal/script"
	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/load"
)

// An Experiment is what the runs vary beside their load.
type Experiment struct {
	Targets    []NamedTarget
	Variations []Variation
	Modes      []script.Mode     // of -M; empty unless it is a list
	Settings   map[string]string // of --set, by name in lower case
	BeforeEach string
	Replay     *Replay // nil without --replay
	Speeds     []Speed // of a replay
	Verify     bool    // compare answers and plans before the runs
	Copy       bool    // each set-up gets a copy of its target
	// Interleave is the least length of a turn, or 0 if each run is made whole.
	Interleave time.Duration
	// Background is nil without --background.
	Background *Background

	inPlace bool
}

// A NamedTarget is one --target.
type NamedTarget struct{ Name, Connection string }

// A Variation is one --vary. Its name, which is also its label, lacks the sign of its kind.
type Variation struct {
	plan.Variation
	Kind VariationKind
}

// A VariationKind says what a variation's values do.
type VariationKind int

// The kinds of variation.
const (
	OfSetting  VariationKind = iota // SETTING
	OfVariable                      // :variable
	OfLabel                         // @NAME
)

// SetsUpEachRun reports whether runs differ in more than their load, or are open
// at once. Each then has a set-up, sessions and a warm-up of its own.
func (e *Experiment) SetsUpEachRun() bool {
	return len(e.Targets)+len(e.Variations)+len(e.Modes) > 0 || e.BeforeEach != "" || e.Copy || e.Interleave > 0 || e.Replay != nil
}

// sizes returns the number of values of each dimension.
func (e *Experiment) sizes() []int {
	sizes := []int{len(e.Targets), len(e.Modes), len(e.Speeds), len(e.Background.Sweep())}
	for _, v := range e.Variations {
		sizes = append(sizes, len(v.Values))
	}
	return sizes
}

func (e *Experiment) varies(kind VariationKind, name string) bool {
	return slices.ContainsFunc(e.Variations, func(v Variation) bool { return v.Kind == kind && v.Name == name })
}

func (e *Experiment) group() cli.Group {
	return cli.Group{Title: "Experiment options", Options: append([]cli.Option{
		{Long: "target", Arg: "NAME=CONNECTION", Set: e.addTarget, Help: "run on this database, with the label target=NAME (repeatable)"},
		{Long: "vary", Arg: "NAME=A,B", Set: e.addVariation,
			Help: "run with each value of a server SETTING, of a script's :variable, or of an @label for --before-each (repeatable)"},
		{Long: "set", Arg: "SETTING=VALUE", Set: e.addSetting, Help: "give the sessions a server setting (repeatable)"},
		load.InterleaveOption(&e.Interleave),
		{Long: "verify", Set: cli.Switch(&e.Verify), Help: "first compare the statements' answers and plans, in a pass that is not measured"},
		{Long: "before-each", Arg: "COMMAND", Set: e.setBeforeEach,
			Help: "run a shell command before each run, with its labels in $BENCH_target and so on"},
	}, e.copyOptions()...)}
}

var (
	plainName   = regexp.MustCompile(`^[\pL\pN_][\pL\pN_.+-]*$`)
	settingName = regexp.MustCompile(`^[A-Za-z_][\w$]*(\.[A-Za-z_][\w$]*)*$`)
	// Settings travel in the start-up message, where these names mean something else.
	startupField = regexp.MustCompile(`(?i)^(user|database|options|replication|_pq_\..*)$`)
	notInShell   = regexp.MustCompile(`\W`)
)

// addTarget never quotes its argument, in which a password could stand anywhere.
func (e *Experiment) addTarget(text string) error {
	name, connection, _ := strings.Cut(text, "=")
	switch {
	case !plainName.MatchString(name) || strings.TrimSpace(connection) == "":
		return refuse("--target wants NAME=CONNECTION, as in old=postgres://host/db, with a name of letters, digits and _ . + -")
	case slices.ContainsFunc(e.Targets, func(t NamedTarget) bool { return t.Name == name }):
		return refuse("two targets are named \"%s\"", name)
	}
	e.Targets = append(e.Targets, NamedTarget{name, connection})
	return nil
}

func (e *Experiment) addVariation(text string) error {
	parsed, err := plan.ParseVariation(text)
	if err != nil {
		return err
	}
	v, shown := Variation{Variation: parsed}, map[string]bool{}
	for _, value := range v.Values {
		shown[cli.HideSecret(v.Name, value)] = true
	}
	if len(shown) < len(v.Values) {
		return refuse("--vary %s would put a secret in the labels: vary a name that stands for it", v.Name)
	}
	switch v.Name[0] {
	case ':':
		if v.Kind, v.Name = OfVariable, v.Name[1:]; !expr.ValidName(v.Name) {
			err = errors.New("that is no variable's name")
		}
	case '@':
		if v.Kind, v.Name = OfLabel, v.Name[1:]; !plainName.MatchString(v.Name) {
			err = errors.New("want a name of letters, digits and _ . + -")
		}
	default:
		err = checkSettingName(v.Name)
	}
	e.Variations = append(e.Variations, v)
	return err
}

func (e *Experiment) addSetting(text string) error {
	name, value, found := strings.Cut(text, "=")
	if name = strings.ToLower(strings.TrimSpace(name)); !found {
		return errors.New("want SETTING=VALUE")
	}
	if e.Settings == nil {
		e.Settings = map[string]string{}
	}
	e.Settings[name] = strings.TrimSpace(value)
	return checkSettingName(name)
}

func checkSettingName(name string) error {
	if !settingName.MatchString(name) || startupField.MatchString(name) {
		return fmt.Errorf("%q is no server setting", name)
	}
	return nil
}

func (e *Experiment) setBeforeEach(command string) error {
	if strings.TrimSpace(command) == "" || e.BeforeEach != "" {
		return errors.New("want one command; join several with &&")
	}
	e.BeforeEach = command
	return nil
}

func (o *Options) setModes(text string) error {
	modes, err := sweep(o, parseMode)(text)
	if err != nil {
		return err
	}
	if len(slices.Compact(slices.Sorted(slices.Values(modes)))) < len(modes) {
		return errors.New("a protocol is given twice")
	}
	if o.Mode, o.Modes, o.modeGiven = modes[0], modes, true; len(modes) == 1 {
		o.Modes = nil
	}
	return nil
}

// EnvironmentName returns the variable in which --before-each finds a label.
func EnvironmentName(label string) string { return "BENCH_" + notInShell.ReplaceAllString(label, "_") }

func (o *Options) experimentRules(workload *client.Workload) []rule {
	rules := []rule{
		{len(o.Targets) > 0 && o.Target.Database != "", "--target names the databases, so there can be no DBNAME or -d"},
	}
	if err := plan.CheckSize(append(o.sizes(), o.Repeat, len(o.Clients), len(o.Rates))...); err != nil {
		rules = append(rules, rule{true, err.Error()})
	}
	taken := map[string]bool{"BENCH_clients": true, "BENCH_rate": true, "BENCH_repeat": true, "BENCH_trial": true,
		"BENCH_target": len(o.Targets) > 0, "BENCH_protocol": len(o.Modes) > 0}
	for _, v := range o.Variations {
		key := EnvironmentName(v.Name)
		_, fixed := o.Settings[strings.ToLower(v.Name)]
		if v.Kind == OfSetting {
			key = EnvironmentName(strings.ToLower(v.Name))
		}
		slot, used := workload.Symbols.Find(v.Name)
		_, labelled := o.Load.Labels[v.Name]
		rules = append(rules,
			rule{taken[key] || labelled, fmt.Sprintf("--vary needs the label \"%s\", which is already in use", v.Name)},
			rule{v.Kind == OfSetting && fixed, fmt.Sprintf("%s is given to both --set and --vary", v.Name)},
			rule{v.Kind == OfVariable && !o.Background.uses(v.Name) && (!used || script.Overwritten(workload.AllScripts(), slot)),
				fmt.Sprintf("--vary :%s would change nothing: no script uses that variable without first setting it", v.Name)})
		taken[key] = true
	}
	return append(rules, o.interleaveRules()...)
}
