package config

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/engine"
	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/load"
)

const (
	defaultTrial = 5 * time.Second
	maxThreads   = 4096
	maxBatch     = 10_000_000
	maxCount     = 1 << 52 // well within what a Lua number holds exactly
)

// New returns the default settings, and the options that change them.
func New() (*Config, []cli.Group) {
	skiplist, _ := engine.Lookup("skiplist") // it is in every build
	c := &Config{
		Engines: []engine.Driver{skiplist}, backends: []string{skiplist.Name}, Threads: []int{1}, Repeat: 1,
		Ops: 200_000, Users: 10_000, Items: 100_000, Seed: 1, Defines: map[string]string{},
		Tuning: engine.DefaultTuning(), Settle: true, SettleLimit: 10 * time.Minute,
		Reports: []Report{{Kind: Console}}, Interval: time.Second, Probes: Probes{System: true, Build: true},
		sections: sections{}, chosen: map[string][]string{},
	}
	groups := append([]cli.Group{c.gridOptions(), c.Auto.Group(), c.workloadOptions(), c.engineOptions(), c.storeOptions(), c.reportOptions()}, c.Load.Groups()...)
	// These belong to one invocation, and have no key.
	flagsOnly := []string{"engine-option", "config", "save-config", "shard", "run-id", "start-at"}
	for _, group := range groups {
		for i := range group.Options {
			if option := &group.Options[i]; !slices.Contains(flagsOnly, option.Long) {
				c.track(option)
			}
		}
	}
	// keybench named these two; bench-run's names for them work as well.
	for i, group := range groups {
		groups[i].Options = withAlias(withAlias(group.Options, "secs", "time"), "seed", "random-seed")
	}
	return c, groups
}

// withAlias adds a second name behind an option, if the list has that option.
func withAlias(options []cli.Option, long, alias string) []cli.Option {
	i := slices.IndexFunc(options, func(o cli.Option) bool { return o.Long == long })
	if i < 0 {
		return options
	}
	return slices.Insert(options, i+1, cli.Option{Long: alias, Arg: options[i].Arg, Set: options[i].Set, Help: "same as --" + long})
}

// track makes an option note its values, and offers it to configuration files.
func (c *Config) track(option *cli.Option) {
	set := option.Set
	option.Set = func(value string) error {
		c.chosen[option.Long] = append(c.chosen[option.Long], value)
		return set(value)
	}
	c.options = append(c.options, *option)
}

func (c *Config) gridOptions() cli.Group {
	return cli.Group{Title: "Benchmark options", Options: []cli.Option{
		{Long: "backend", Arg: "LIST", Set: c.chooseBackends,
			Help: "engines, or variants such as pebble:big, to measure; see --list (default: skiplist)"},
		{Long: "threads", Arg: "LIST", Set: cli.Parsed(&c.Threads, distinct(cli.IntIn(1, maxThreads))),
			Help: "numbers of threads to measure with (default: 1)"},
		{Long: "batch", Arg: "LIST", Set: cli.Parsed(&c.Batches, distinct(cli.IntIn(1, maxBatch))),
			Help: "batch sizes for workloads that use them (default: the workload's own, or 1)"},
		{Long: "rate", Short: 'R', Arg: "LIST", Set: cli.Parsed(&c.Rates, distinct(parseRate)),
			Help: "offer this many units a second, however fast they finish (default: one after another)"},
		{Long: "repeat", Arg: "NUM|auto", Set: c.Auto.SetRepeat(&c.Repeat),
			Help: "measure each configuration this many times, or until there is a verdict, and report the median (default: 1)"},
		load.InterleaveOption(&c.Interleave),
		{Long: "vary", Arg: "ENGINE.KEY=LIST", Set: c.addVariation,
			Help: "measure an engine with each value of one of its options (repeatable)"},
		{Long: "background", Arg: "WORKLOAD:THREADS[@RATE]", Set: cli.Parsed(&c.Background, parseBackground),
			Help: "run a second workload on the same store at the same time, and report it separately"},
		{Long: "ops", Arg: "NUM", Set: cli.Parsed(&c.Ops, cli.IntIn(1, maxCount)),
			Help: "run this many units, shared among the threads (default: 200000)"},
		{Long: "secs", Short: 'T', Arg: "DURATION", Set: cli.Parsed(&c.Duration, cli.ParsePositiveDuration),
			Help: "run for this long instead, as in 30 or 2m"},
		{Long: "pin", Set: func(string) error { return nil }, Help: "no effect; accepted for compatibility with keybench; use taskset"},
	}}
}

func (c *Config) workloadOptions() cli.Group {
	return cli.Group{Title: "Workload options", Options: []cli.Option{
		{Long: "users", Arg: "NUM", Set: cli.Parsed(&c.Users, cli.IntIn(1, maxCount)), Help: "ctx.users (default: 10000)"},
		{Long: "items", Arg: "NUM|auto", Set: c.setItems,
			Help: "ctx.items, for most workloads the number of keys; auto loads four times the cache and the memtable (default: 100000)"},
		{Long: "seed", Arg: "NUM", Set: cli.Parsed(&c.Seed, cli.IntIn(-maxCount, maxCount)),
			Help: "thread t seeds math.random with this plus t; later repeats derive their own (default: 1)"},
		{Long: "define", Short: 'D', Arg: "NAME=VALUE", Set: c.define,
			Help: "set ctx.NAME, or list the values of a sweep over NAME (repeatable)"},
		{Long: "seed-threads", Arg: "NUM", Set: cli.Parsed(&c.SeedThreads, cli.IntIn(0, maxThreads)),
			Help: "threads that load a store (default: 0, for as many as measure it)"},
		{Long: "seed-once", Set: cli.Switch(&c.SeedOnce),
			Help: "load one store per engine and swept value, not one per measurement"},
	}}
}

func (c *Config) engineOptions() cli.Group {
	compressions := cli.OneOf(engine.CompressionNone, engine.CompressionSnappy, engine.CompressionZstd)
	return cli.Group{Title: "Engine options", Options: []cli.Option{
		{Long: "data-dir", Arg: "DIR", Set: cli.Text(&c.DataDir),
			Help: "where persistent engines keep their stores, each in a new folder that is removed afterwards"},
		{Long: "sync", Set: cli.Switch(&c.Tuning.Sync), Help: "make every write wait for stable storage"},
		{Long: "cache-size", Arg: "SIZE", Set: cli.Parsed(&c.Tuning.CacheSize, engine.SizeIn(1<<20, engine.MaxSize)),
			Help: "block cache of each engine (default: 256M)"},
		{Long: "memtable-size", Arg: "SIZE", Set: cli.Parsed(&c.Tuning.MemtableSize, engine.SizeIn(256<<10, 2<<30)),
			Help: "write buffer of each engine (default: 64M)"},
		{Long: "compression", Arg: "none|snappy|zstd", Set: cli.Parsed(&c.Tuning.Compression, compressions),
			Help: "block compression of each engine (default: snappy)"},
		{Long: "engine-option", Short: 'O', Arg: "ENGINE.KEY=VALUE", Set: c.addEngineOption,
			Help: "set a key of an engine's section, which overrides the four options above (repeatable)"},
	}}
}

func (c *Config) storeOptions() cli.Group {
	return cli.Group{Title: "Store options", Options: []cli.Option{
		{Long: "settle", Set: c.setSettle(true),
			Help: "wait for flushes and compactions after the load and after the run (the default)"},
		{Long: "no-settle", Set: c.setSettle(false),
			Help: "skip both waits, and leave out the figures that need them"},
		{Long: "settle-limit", Arg: "DURATION", Set: cli.Parsed(&c.SettleLimit, cli.ParsePositiveDuration),
			Help: "the longest that each such wait may take (default: 10m)"},
		{Long: "cold", Set: cli.Switch(&c.Cold), Help: "start each measurement with the store's files out of all caches"},
		{Long: "keep", Set: cli.Switch(&c.Keep), Help: "load each store once, leave it in the data directory, and measure copies"},
		{Long: "from", Arg: "DIR", Set: cli.Text(&c.From), Help: "instead of loading, copy this kept store, or one of those in this folder"},
	}}
}

// setSettle returns the Set of --settle or --no-settle. The later of them wins,
// and only that one is saved.
func (c *Config) setSettle(settle bool) func(string) error {
	return func(string) error {
		c.Settle = settle
		if settle {
			delete(c.chosen, "no-settle")
		} else {
			delete(c.chosen, "settle")
		}
		return nil
	}
}

func (c *Config) setItems(text string) error {
	c.AutoItems = text == "auto"
	if c.AutoItems {
		return nil
	}
	if err := cli.Parsed(&c.Items, cli.IntIn(1, maxCount))(text); err != nil {
		return fmt.Errorf("%w, or auto", err)
	}
	return nil
}

func (c *Config) reportOptions() cli.Group {
	return cli.Group{Title: "Report and configuration options", Options: []cli.Option{
		{Long: "report", Arg: "LIST", Set: cli.Parsed(&c.Reports, cli.List(parseReport)),
			Help: "any of console, tsv:PATH and timeline:PATH; without a path, to standard output (default: console)"},
		{Long: "timeline", Arg: "DURATION", Set: cli.Parsed(&c.Interval, parseInterval), Help: "time between samples (default: 1s)"},
		{Long: "probe", Arg: "LIST", Set: cli.Parsed(&c.Probes, parseProbes),
			Help: "what else to record: all, none, or any of host (or system) and build (default: all)"},
		{Long: "report-dir", Arg: "DIR", Set: cli.Text(&c.ReportDir),
			Help: "make a new folder here with all reports, the stream, and a configuration that replays the run"},
		{Long: "auto-plot", Set: cli.Switch(&c.AutoPlot), Help: "have bench-plot add report.html to that folder"},
		{Long: "config", Arg: "FILE", Set: cli.Text(&c.file), Help: "read settings from an INI file; options win"},
		{Long: "save-config", Arg: "FILE", Set: cli.Text(&c.SaveAs), Help: "write the settings to an INI file, then run"},
	}}
}

// distinct parses a list that is an axis of the grid.
func distinct[T any](parse func(string) (T, error)) func(string) ([]T, error) {
	return func(list string) ([]T, error) {
		seen := map[string]bool{}
		return cli.List(func(text string) (T, error) {
			item, err := parse(text)
			parsed := fmt.Sprint(item)
			if err == nil && seen[parsed] {
				err = fmt.Errorf("%s is there twice; use --repeat to measure it again", text)
			}
			seen[parsed] = true
			return item, err
		})(list)
	}
}

func parseRate(text string) (float64, error) {
	rate, err := strconv.ParseFloat(text, 64)
	if err != nil || !(rate > 0) || math.IsInf(rate, 0) {
		return 0, errors.New("want units a second, above zero")
	}
	return rate, nil
}

func parseInterval(text string) (time.Duration, error) {
	interval, err := cli.ParseDuration(text)
	if err == nil && interval < 10*time.Millisecond {
		err = errors.New("want at least 10ms, or sampling would disturb the run")
	}
	return interval, err
}

func parseReport(text string) (Report, error) {
	name, path, _ := strings.Cut(text, ":")
	if path == "-" {
		path = ""
	}
	kind, err := cli.OneOf(Console, Points, Timeline)(name)
	return Report{Kind: kind, Path: path}, err
}

func parseProbes(text string) (Probes, error) {
	names, err := cli.List(cli.OneOf("all", "none", "host", "system", "build"))(text)
	has := func(name string) bool { return slices.Contains(names, name) }
	return Probes{System: has("all") || has("host") || has("system"), Build: has("all") || has("build")}, err
}

var luaName = regexp.MustCompile(`^[A-Za-z_]\w*$`)

func (c *Config) define(text string) error {
	name, value, found := strings.Cut(text, "=")
	switch name = strings.TrimSpace(name); {
	case !found || !luaName.MatchString(name):
		return errors.New("want NAME=VALUE, with a name of letters, digits and underscores")
	case slices.Contains([]string{"users", "items", "ops", "seed", "batch", "threads"}, name):
		return fmt.Errorf("ctx.%s is set with --%s", name, name)
	case name == "thread" || name == "iter":
		return fmt.Errorf("ctx.%s is set by bench-kv", name)
	}
	c.Defines[name] = strings.TrimSpace(value)
	return nil
}
