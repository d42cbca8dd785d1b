package options

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/sched"
	"github.com/benchpipe/benchpipe/internal/script"
	"github.com/benchpipe/benchpipe/internal/suite"
	"github.com/benchpipe/benchpipe/pkg/cli"
)

// BackgroundLabel has the background's clients, in runs that differ in them.
const BackgroundLabel = "background"

// A Background is a second load beside every run.
type Background struct {
	Workload string
	Clients  []int   // more than one is a sweep, in which 0 means no background
	Rate     float64 // 0 for a closed loop
	// Options are those of its own scripts and clients. Resolve sets them.
	Options *Options
}

// Describe returns the background with so many clients, as --background takes it.
func (b *Background) Describe(clients int) string {
	text := b.Workload + ":" + strconv.Itoa(clients)
	if b.Rate > 0 {
		text += "@" + b.RateText()
	}
	return text
}

// RateText returns the rate as a label has it.
func (b *Background) RateText() string { return strconv.FormatFloat(b.Rate, 'f', -1, 64) }

// MostClients returns those of the largest background, which may be nil.
func (b *Background) MostClients() int {
	if b == nil {
		return 0
	}
	return slices.Max(b.Clients)
}

// Sweep returns the numbers of clients if there are several, and otherwise nil.
func (b *Background) Sweep() []int {
	if b == nil || len(b.Clients) < 2 {
		return nil
	}
	return b.Clients
}

// uses reports whether the background, which may be nil, has a variable.
func (b *Background) uses(variable string) bool {
	if b == nil {
		return false
	}
	_, found := b.Options.Workload(b.Options.Mode).Symbols.Find(variable)
	return found
}

func (o *Options) backgroundOption() cli.Option {
	return cli.Option{Long: "background", Arg: "WORKLOAD:CLIENTS[@RATE]", Set: o.setBackground,
		Help: "run this suite, script or query set beside every run; a list of clients, such as 0,4, is a sweep"}
}

var backgroundSyntax = regexp.MustCompile(`^(.+):([0-9, ]+)(?:@(.*))?$`)

func (o *Options) setBackground(text string) error {
	parts := backgroundSyntax.FindStringSubmatch(text)
	switch {
	case o.Background != nil:
		return errors.New("there can be only one; a suite can mix several scripts")
	case parts == nil:
		return errors.New("want WORKLOAD:CLIENTS or WORKLOAD:CLIENTS@RATE, as in report.sql:2@10")
	}
	clients, err := cli.List(cli.IntIn(0, math.MaxInt32))(strings.TrimSpace(parts[2]))
	switch {
	case err != nil:
		return err
	case slices.Max(clients) == 0:
		return errors.New("want at least 1 client")
	case len(slices.Compact(slices.Sorted(slices.Values(clients)))) < len(clients):
		return errors.New("a number of clients is given twice")
	}
	o.Background = &Background{Workload: parts[1], Clients: clients}
	if parts[3] != "" || strings.HasSuffix(text, "@") {
		rate, err := strconv.ParseFloat(strings.TrimSpace(parts[3]), 64)
		if err != nil || !(rate > 0) || math.IsInf(rate, 0) {
			return errors.New("want a rate above 0 behind the @")
		}
		o.Background.Rate = rate
	}
	return nil
}

// openBackground loads the background's scripts. It must come before the main
// suite adds its own variables and defaults, which the background does not share.
func (o *Options) openBackground() error {
	b := o.Background
	if b == nil {
		return nil
	}
	own := New(o.env, o.dialect)
	own.isBackground = true
	own.Clients = []int{b.MostClients()}
	own.Threads = o.Threads
	own.Scale = o.Scale
	own.Seed = o.Seed
	own.Variables = slices.Clone(o.Variables)
	own.Variations = o.Variations
	own.Targets = o.Targets
	own.NoVacuum = true
	own.Grace = sched.Never
	own.Reconnect = o.Reconnect
	own.VerboseErrors = o.VerboseErrors
	own.ContinueOnError = slices.Contains(o.given, "continue-on-error")
	// A run that has lost some of its background measures something else.
	own.ExitOnAbort = true
	b.Options = own

	err := own.chooseBackgroundWork(b.Workload)
	if err == nil {
		_, err = own.loadWorkload()
	}
	if err != nil {
		return fmt.Errorf("--background: %w", err)
	}
	return nil
}

// chooseBackgroundWork takes a name for a script file, a query set, a built-in
// script or a suite, whichever there is first.
func (o *Options) chooseBackgroundWork(name string) error {
	info, err := os.Stat(name)
	_, manifestErr := os.Stat(filepath.Join(name, suite.ManifestFile))
	builtin, builtinErr := script.FindBuiltin(name)
	switch {
	case err == nil && !info.IsDir(), err != nil && isSQLFileName(name):
		return o.addScript(scriptChoice{file: name, weight: 1})
	case err == nil && manifestErr != nil:
		o.queryPaths = []string{name}
		o.InPasses = true
		return o.addQueries()
	case err == nil && !strings.Contains(name, "/"):
		o.suiteChoice = "./" + name
	case err != nil && builtinErr == nil && builtin.Name == name:
		return o.addScript(scriptChoice{builtin: &builtin, weight: 1})
	default:
		o.suiteChoice = name
	}
	return nil
}

// isForOtherLoad reports whether a variable that the suite lacks may be meant for the load beside it.
func (o *Options) isForOtherLoad(variable string) bool {
	isDeclared := slices.ContainsFunc(o.Suite.Defaults(), func(a suite.Assignment) bool { return a.Name == variable })
	return !isDeclared && (o.isBackground || o.Background.uses(variable))
}

func (o *Options) backgroundRules() []rule {
	if o.Background == nil {
		return nil
	}
	_, hasLabel := o.Load.Labels[BackgroundLabel]
	isVaried := slices.ContainsFunc(o.Variations, func(v Variation) bool { return strings.EqualFold(v.Name, BackgroundLabel) })
	return []rule{
		{o.Load.Shard.Count > 1, "--background cannot be used with --shard: start the second load as a bench-run of its own"},
		{o.Interleave > 0, "--background cannot be used with --interleave, since its transactions would run on in the other side's turns"},
		{o.Background.Sweep() != nil && (hasLabel || isVaried), `a sweep of --background needs the label "background", which is already in use`},
	}
}
