// Package config gathers bench-kv's settings from the command line and from an
// INI file, and writes them back as such a file.
//
// Every key of the file's [bench] section is a long option with underscores for
// its dashes. Any other section is named after an engine, or a variant of one.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/datadir"
	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/engine"
	"github.com/benchpipe/benchpipe/internal/autorepeat"
	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/load"
)

// A Config says what to measure and where to report it.
type Config struct {
	Workloads  []string
	Engines    []engine.Driver // those of the Backends, each once
	Backends   []Backend
	Threads    []int
	Batches    []int     // nil unless the user chose them
	Rates      []float64 // nil for a closed loop
	Repeat     int
	Auto       autorepeat.Options
	Interleave time.Duration // the least length of a turn; 0 if each run is made whole
	Background *Background   // nil unless the user chose one

	Ops      int
	Duration time.Duration // replaces Ops unless it is 0
	Users    int
	Items    int
	// AutoItems means that each workload gets as many Items as outgrow the engines' memory.
	AutoItems bool
	Seed      int
	Defines   map[string]string

	SeedThreads int // 0 for as many as the measurement has
	SeedOnce    bool
	DataDir     string
	Tuning      engine.Tuning

	Settle, Cold, Keep bool
	SettleLimit        time.Duration
	From               string
	Stores             []datadir.Kept // under From, of the Engines

	Reports   []Report
	Interval  time.Duration // between samples
	Probes    Probes
	ReportDir string
	AutoPlot  bool
	SaveAs    string

	Load load.Options
	// Warnings are about the settings themselves.
	Warnings []string

	file       string
	sections   sections
	backends   []string // as in --backend
	variations []variation
	adopted    []string            // the Defines that come from the Stores
	options    []cli.Option        // those that the file may set
	chosen     map[string][]string // by option: the values that it was set to, in order
}

// Probes says what is recorded besides the measurement.
type Probes struct{ System, Build bool }

// A Report is one output.
type Report struct {
	Kind ReportKind
	Path string // "" for standard output
}

// A ReportKind is a format of a report.
type ReportKind string

// The kinds of report.
const (
	Console  ReportKind = "console"
	Points   ReportKind = "tsv"
	Timeline ReportKind = "timeline"
)

// Resolve completes the settings once the command line has been read.
func (c *Config) Resolve(operands []string, stdin io.Reader) error {
	if c.file != "" {
		if err := c.merge(stdin); err != nil {
			return err
		}
	}
	if len(operands) > 0 {
		c.Workloads = operands
	}
	if c.has("ops") && c.has("secs") {
		c.Warnings = append(c.Warnings, "both ops and secs are set; secs decides")
	}
	if c.has("pin") {
		c.Warnings = append(c.Warnings, "--pin has no effect, since tying threads to processors would slow down the engines that are written in Go; "+
			"confine the whole process instead, as in: taskset -c 0-3 bench-kv")
	}
	if c.From != "" {
		if err := c.findStores(); err != nil {
			return err
		}
	}
	if err := c.findBackends(); err != nil {
		return err
	}
	if c.Load.Objective != nil && !c.has("ops") && !c.has("secs") {
		c.Duration = defaultTrial
	}
	if err := cmp.Or(c.followShape(), c.validate()); err != nil {
		return err
	}
	if c.TableOnStdout() {
		c.Load.Detail = load.DetailNone
	}
	return c.Load.Validate()
}

func (c *Config) has(option string) bool { return len(c.chosen[option]) > 0 }

// merge reads the file, and takes from it what the command line left open.
func (c *Config) merge(stdin io.Reader) error {
	parsed, err := readFile(c.file, stdin)
	if err != nil {
		return err
	}
	flags := c.chosen
	c.chosen = map[string][]string{}
	origins := map[string]string{}
	for _, setting := range parsed[benchSection] {
		name := optionOf(setting.Key)
		if earlier, set := origins[name]; set && name != "workload" && !repeatable(name) {
			c.Warnings = append(c.Warnings, fmt.Sprintf("%s: %s replaces the value at %s", setting.Origin, setting.Key, earlier))
		}
		origins[name] = setting.Origin
		if err := c.take(setting, flags); err != nil {
			return setting.Reject(err)
		}
	}
	for _, option := range c.options {
		if byName(option.Long) {
			// Again, so that a flag wins over the same name in the file.
			for _, value := range flags[option.Long] {
				err = errors.Join(err, option.Set(value))
			}
		} else if values, given := flags[option.Long]; given {
			c.chosen[option.Long] = values
		}
	}
	delete(parsed, benchSection)
	for name, options := range parsed {
		c.sections[name] = append(options, c.sections[name]...) // -O wins
	}
	return err
}

// byName reports whether an option's values are NAME=VALUE pairs.
func byName(option string) bool { return option == "define" || option == "label" }

func repeatable(option string) bool {
	return byName(option) || option == "find-rate" || option == "stop-if" || option == "vary"
}

func (c *Config) take(setting engine.Option, flags map[string][]string) error {
	name, value := optionOf(setting.Key), setting.Value
	if name == "workload" {
		c.Workloads = append(c.Workloads, c.locate(value))
		return nil
	}
	i := slices.IndexFunc(c.options, func(option cli.Option) bool { return option.Long == name })
	if i < 0 {
		keys := []string{"workload"}
		for _, option := range c.options {
			keys = append(keys, keyOf(option))
		}
		return fmt.Errorf("unknown key; the keys of [bench] are %s", strings.Join(keys, ", "))
	}
	if overruled(name, flags) || meansUnset(name, value) {
		return nil
	}
	if name == "background" {
		if b, err := parseBackground(value); err == nil {
			b.Workload = c.locate(b.Workload)
			value = b.String()
		}
	}
	if c.options[i].Arg == "" {
		on, err := engine.ParseBool(value)
		if err == nil && !on && name == "settle" {
			return c.take(engine.Option{Key: "no-settle", Value: "true"}, flags)
		}
		if !on {
			return err
		}
	}
	return c.options[i].Set(value)
}

func keyOf(option cli.Option) string { return strings.ReplaceAll(option.Long, "-", "_") }
func optionOf(key string) string     { return strings.ReplaceAll(strings.ToLower(key), "_", "-") }

func overruled(option string, flags map[string][]string) bool {
	if byShape := replacedByShape(); option == "shape" && slices.ContainsFunc(byShape, func(other string) bool { return flags[other] != nil }) ||
		flags["shape"] != nil && slices.Contains(byShape, option) {
		return true
	}
	if option == "ops" || option == "secs" {
		return flags["ops"] != nil || flags["secs"] != nil
	}
	if option == "settle" || option == "no-settle" {
		return flags["settle"] != nil || flags["no-settle"] != nil
	}
	return flags[option] != nil && !byName(option)
}

// meansUnset reports whether a file mentions a key only to leave it alone.
func meansUnset(option, value string) bool {
	length, err := cli.ParseDuration(value)
	return value == "" || err == nil && length == 0 && slices.Contains([]string{"ops", "secs", "timeline", "seed-threads", "rate"}, option)
}

// locate looks for a workload in the working directory, and then beside the
// file. A path that starts with "./" is looked for beside the file first.
func (c *Config) locate(workload string) string {
	if _, err := os.Stat(workload); err != nil || strings.HasPrefix(workload, "./") {
		beside := filepath.Join(filepath.Dir(c.file), workload)
		if info, err := os.Stat(beside); err == nil && !info.IsDir() {
			return beside
		}
	}
	return workload
}

// TableOnStdout reports whether a TSV report takes standard output.
func (c *Config) TableOnStdout() bool { return c.tablesOnStdout() > 0 }

func (c *Config) tablesOnStdout() (count int) {
	for _, report := range c.Reports {
		if report.Kind != Console && report.Path == "" {
			count++
		}
	}
	return count
}

func (c *Config) validate() error {
	searching := c.Load.Objective != nil
	switch {
	case len(c.Workloads) == 0:
		return errors.New("no workload; name a Lua file or a bundled one, as in: bench-kv mixed")
	case c.AutoPlot && c.ReportDir == "":
		return errors.New("--auto-plot needs --report-dir")
	case (c.Keep || c.Cold) && !c.Persistent():
		return errors.New("--keep and --cold need an engine that keeps its data on disk, as in --backend pebble")
	case c.Cold && !datadir.CanEvict:
		return errors.New("--cold works only on Linux")
	case c.tablesOnStdout() > 1:
		return errors.New("only one TSV report can go to standard output; give the other a path, as in timeline:FILE")
	case c.TableOnStdout() && c.Load.Detail != "" && c.Load.Detail != load.DetailNone:
		return errors.New("--stream and a TSV report cannot share standard output; give the report a path, as in tsv:FILE")
	case searching && c.Duration == 0:
		return errors.New("--find-rate runs each trial for a time; use --secs instead of --ops")
	case searching && (c.Repeat > 1 || len(c.Rates) > 1):
		return errors.New("--find-rate chooses its own rates and repeats; drop --repeat, and give --rate at most one rate to start from")
	case c.Interleave > 0 && c.Background != nil:
		return errors.New("--interleave cannot be used with --background, which would go on during the other turns")
	case c.Load.Shard.Count > slices.Min(c.Threads):
		return errors.New("--threads is the total of all shards, so it must be at least their number")
	}
	if err := c.Auto.Check(c.Load.Shard.Count > 0); err != nil {
		return err
	}
	if err := c.Load.CheckInterleave(c.Interleave, c.Duration); err != nil {
		return err
	}
	paths := map[string]bool{}
	for _, report := range c.Reports {
		path := filepath.Clean(report.Path)
		if report.Path != "" && path != os.DevNull && paths[path] {
			return fmt.Errorf("two reports would be written to %s; give each its own file", report.Path)
		}
		paths[path] = true
	}
	for _, driver := range c.Engines {
		if err := driver.Missing(); err != nil {
			return fmt.Errorf("engine %s is %w", driver.Name, err)
		} else if driver.Persistent && c.DataDir == "" {
			return fmt.Errorf("engine %s keeps its data on disk; give --data-dir a folder on the disk that you want to measure", driver.Name)
		}
	}
	return nil
}
