// Package options defines bench-run's command line: pgbench's options, refused
// in pgbench's words where pgbench refuses them, and our own.
package options

import (
	"errors"
	"slices"
	"time"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/client"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/txlog"
	"github.com/benchpipe/benchpipe/internal/autorepeat"
	"github.com/benchpipe/benchpipe/internal/script"
	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/load"
	"github.com/benchpipe/benchpipe/pkg/pgconnect"
)

const (
	defaultTransactions = 10
	defaultLogPrefix    = "pgbench_log"
)

// Options are the settings of one invocation.
type Options struct {
	// Advise prints a warning that the dialect may leave out.
	Advise func(format string, args ...any)

	client.Rules
	Experiment
	Load   load.Options
	Target pgconnect.Target
	Log    txlog.Options

	Clients      []int     // more than one is a sweep
	Rates        []float64 // likewise; empty for a closed loop
	Repeat       int
	Auto         autorepeat.Options
	Threads      int
	Transactions int // for each client; 0 if Duration is set
	Duration     time.Duration
	Scale        int
	ScaleGiven   bool
	Variables    []Variable
	Seed         uint64
	Suite        *ChosenSuite // may be nil
	ShardWait    time.Duration

	NoVacuum, VacuumAll bool
	Logging             bool
	Progress            time.Duration
	ProgressTimestamp   bool
	FailuresDetailed    bool
	Check               bool
	ProbeServer         bool
	ProbeHost           bool
	ProbeStatements     bool

	env         *cli.Env
	given       []string // the long names of the options on the command line
	dialect     Dialect
	scripts     []scriptChoice
	workloads   map[script.Mode]*client.Workload
	seeds       []string // each --random-seed
	initOptions bool     // some that only -i takes were given
	prefixGiven bool

	isBackground             bool     // these are the options of a Background
	queryPaths               []string // of --each
	suiteChoice              string
	modeGiven, maxTriesGiven bool   // and so not the suite's to choose
	sessionInit              string // a file
}

// A Dialect is what the command line offers beyond pgbench's, and its defaults.
type Dialect struct {
	Advise func(format string, args ...any)
	Detail load.Detail
	Grace  time.Duration
	// PgbenchScripts confines scripts to pgbench's language.
	PgbenchScripts bool
	// ConnectionTitle heads the last section of the help.
	ConnectionTitle string

	moreGroups      func(*Options) []cli.Group // may be nil
	lists           bool                       // -c, -R and -M take lists
	hideInitOptions bool                       // bench-init's help shows them
}

// FullDialect has everything.
func FullDialect(env *cli.Env) Dialect {
	return Dialect{Advise: env.Warnf, Grace: cli.Grace, ConnectionTitle: "Connection options",
		moreGroups: (*Options).ownGroups, lists: true, hideInitOptions: true}
}

// A Variable is one -D.
type Variable struct{ Name, Value string }

// New returns the defaults of a dialect.
func New(env *cli.Env, dialect Dialect) *Options {
	o := &Options{env: env, dialect: dialect, Advise: dialect.Advise, Clients: []int{1}, Threads: 1, Repeat: 1, Scale: 1}
	o.MaxTries, o.Grace, o.Load.Detail, o.Log.Prefix = 1, dialect.Grace, dialect.Detail, defaultLogPrefix
	o.Load.CanMeet, o.ShardWait = true, defaultShardWait
	return o
}

// Groups returns the command-line options that set o. initialize is what -i does.
func (o *Options) Groups(initialize func() error) []cli.Group {
	groups := []cli.Group{
		{Title: "Initialization options", Options: o.initializationOptions(initialize)},
		{Title: "Options to select what to run", Options: o.scriptOptions()},
		{Title: "Benchmarking options", Options: slices.Concat(o.loadOptions(), o.errorOptions(), o.outputOptions())},
	}
	if more := o.dialect.moreGroups; more != nil {
		groups = append(groups, more(o)...)
	}
	return o.noteGiven(append(groups, cli.Group{Title: o.dialect.ConnectionTitle, Options: o.Target.Options()}))
}

// initializationOptions are all bench-init's, to which -i hands the whole
// command line. They are known here so that they may come before it.
func (o *Options) initializationOptions(initialize func() error) []cli.Option {
	options := []cli.Option{
		{Long: "init-steps", Short: 'I', Arg: "STEPS", Help: `run these of the steps dtgGvpf, in order (default: "dtgvp")`},
		{Long: "fillfactor", Short: 'F', Arg: "NUM", Help: "set the fill factor"},
		{Long: "quiet", Short: 'q', Help: "report progress only every 5 seconds"},
		{Long: "foreign-keys", Help: "add foreign keys between the tables"},
		{Long: "index-tablespace", Arg: "TABLESPACE", Help: "put the indexes in this tablespace"},
		{Long: "partition-method", Arg: "range|hash", Help: "partition pgbench_accounts this way (default: range)"},
		{Long: "partitions", Arg: "NUM", Help: "split pgbench_accounts into this many partitions"},
		{Long: "tablespace", Arg: "TABLESPACE", Help: "put the tables in this tablespace"},
		{Long: "unlogged-tables", Help: "make the tables unlogged"},
	}
	for i := range options {
		options[i].Set, options[i].Hidden = cli.Switch(&o.initOptions), o.dialect.hideInitOptions
	}
	return slices.Insert(options, 0, cli.Option{Long: "initialize", Short: 'i', Set: func(string) error { return initialize() },
		Help: "create and fill the tables instead, by running bench-init with the same arguments"})
}

func (o *Options) scriptOptions() []cli.Option {
	builtin := func(name string) func(string) error { return func(string) error { return o.addBuiltin(name) } }
	return []cli.Option{
		{Long: "builtin", Short: 'b', Arg: "NAME[@W]", Set: o.addBuiltin,
			Help: `add a built-in script with weight W (default: 1); "-b list" lists them`},
		{Long: "file", Short: 'f', Arg: "FILENAME[@W]", Set: o.addFile, Help: "add a script file with weight W (default: 1)"},
		{Long: "skip-some-updates", Short: 'N', Set: builtin("simple-update"), Help: `same as "-b simple-update"`},
		{Long: "select-only", Short: 'S', Set: builtin("select-only"), Help: `same as "-b select-only"`},
		{Long: "show-script", Arg: "NAME", Set: o.showScript, Help: "print a built-in script, then exit"},
	}
}

func (o *Options) loadOptions() []cli.Option {
	var sweeps string
	if o.dialect.lists {
		sweeps = "; a list with commas is a sweep"
	}
	return []cli.Option{
		{Long: "client", Short: 'c', Arg: "NUM", Set: cli.Parsed(&o.Clients, sweep(o, positive("-c/--client"))),
			Help: "number of sessions (default: 1)" + sweeps},
		{Long: "jobs", Short: 'j', Arg: "NUM", Set: cli.Parsed(&o.Threads, positive("-j/--jobs")),
			Help: "number of threads that drive them (default: 1)"},
		{Long: "transactions", Short: 't', Arg: "NUM", Set: cli.Parsed(&o.Transactions, positive("-t/--transactions")),
			Help: "transactions for each client (default: 10)"},
		{Long: "time", Short: 'T', Arg: "NUM", Set: cli.Parsed(&o.Duration, seconds("-T/--time")), Help: "run for this many seconds instead"},
		{Long: "rate", Short: 'R', Arg: "NUM", Set: cli.Parsed(&o.Rates, sweep(o, o.parseRate)),
			Help: "start this many transactions a second, at random times" + sweeps},
		{Long: "latency-limit", Short: 'L', Arg: "NUM", Set: cli.Parsed(&o.LatencyLimit, o.parseLatencyLimit),
			Help: "count transactions over NUM ms as late; with -R, skip those that are late already"},
		{Long: "protocol", Short: 'M', Arg: "simple|extended|prepared", Set: o.setModes,
			Help: "how to send statements (default: " + script.Simple.String() + ")" + sweeps},
		{Long: "connect", Short: 'C', Set: cli.Switch(&o.ConnectEachTime), Help: "connect anew for each transaction"},
		{Long: "define", Short: 'D', Arg: "VARNAME=VALUE", Set: o.addVariable, Help: "set a variable for the scripts"},
		{Long: "scale", Short: 's', Arg: "NUM", Set: o.setScale, Help: "scale to give to script files; built-in scripts read it from the database"},
		{Long: "random-seed", Arg: "SEED", Set: o.addSeed, Help: `an integer, "time" (default) or "rand"`},
		{Long: "no-vacuum", Short: 'n', Set: cli.Switch(&o.NoVacuum), Help: "do not vacuum or empty pgbench_history first"},
		{Long: "vacuum-all", Short: 'v', Set: cli.Switch(&o.VacuumAll), Help: "also vacuum pgbench_accounts first"},
	}
}

func (o *Options) errorOptions() []cli.Option {
	return []cli.Option{
		{Long: "max-tries", Arg: "NUM", Set: o.setMaxTries,
			Help: "tries after serialization failures and deadlocks; 0 is unlimited (default: 1)"},
		{Long: "continue-on-error", Set: cli.Switch(&o.ContinueOnError), Help: "count other SQL errors as failures instead of aborting the client"},
		{Long: "exit-on-abort", Set: cli.Switch(&o.ExitOnAbort), Help: "stop as soon as any client aborts"},
		{Long: "failures-detailed", Set: cli.Switch(&o.FailuresDetailed), Help: "report failures by kind"},
		{Long: "verbose-errors", Set: cli.Switch(&o.VerboseErrors), Help: "print every error and retry"},
	}
}

func (o *Options) outputOptions() []cli.Option {
	return []cli.Option{
		{Long: "progress", Short: 'P', Arg: "NUM", Set: cli.Parsed(&o.Progress, seconds("-P/--progress")), Help: "report progress every NUM seconds"},
		{Long: "progress-timestamp", Set: cli.Switch(&o.ProgressTimestamp), Help: "mark progress with Unix time"},
		{Long: "report-per-command", Short: 'r', Set: cli.Switch(&o.TimeCommands), Help: "report latency, failures and retries of each command"},
		{Long: "log", Short: 'l', Set: cli.Switch(&o.Logging), Help: "write pgbench's log files"},
		{Long: "log-prefix", Arg: "PREFIX", Set: o.setLogPrefix, Help: `start their names with this (default: "` + defaultLogPrefix + `")`},
		{Long: "sampling-rate", Arg: "NUM", Set: cli.Parsed(&o.Log.SamplingRate, o.parseSamplingRate), Help: "log only this fraction of transactions, as in 0.01"},
		{Long: "aggregate-interval", Arg: "NUM", Set: cli.Parsed(&o.Log.Interval, seconds("--aggregate-interval")),
			Help: "log a summary every NUM seconds instead"},
		{Long: "debug", Set: cli.Switch(&o.Debug), Help: "trace what the clients do"},
	}
}

func (o *Options) ownGroups() []cli.Group {
	own := []cli.Option{
		o.suiteOption(),
		o.eachOption(),
		o.backgroundOption(),
		{Long: "repeat", Arg: "NUM|auto", Set: o.Auto.SetRepeat(&o.Repeat), Help: "run every configuration this many times, or until there is a verdict"},
		{Long: "session-init", Arg: "FILE", Set: cli.Text(&o.sessionInit), Help: "run this script on every new connection, outside the measurement"},
		{Long: "grace", Arg: "DURATION", Set: cli.Parsed(&o.Grace, cli.ParseDuration),
			Help: "cancel transactions that are still open this long after -T (default: 10s)"},
		{Long: "timeout", Arg: "DURATION", Set: cli.Parsed(&o.Timeout, cli.ParseDuration), Help: "cancel a transaction that has run this long"},
		{Long: "reconnect", Set: cli.Switch(&o.Reconnect), Help: "count a lost connection as a failure, and connect again"},
		{Long: "check", Set: cli.Switch(&o.Check), Help: "verify afterwards that the TPC-B-like balances add up and no commit was lost, or run a suite's checks"},
		{Long: "probe", Arg: "server|host|statements|all|none", Set: o.setProbes, Help: "record metrics of these in the stream; a list is allowed (default: none)"},
	}
	return append([]cli.Group{{Title: "Options that pgbench lacks", Options: own}, o.replayGroup(), o.group(), o.Auto.Group()}, o.loadGroups()...)
}

func (o *Options) setProbes(list string) error {
	names, err := cli.List(cli.OneOf("server", "host", "statements", "all", "none"))(list)
	if err != nil {
		return err
	}
	if len(names) > 1 && slices.Contains(names, "none") {
		return errors.New("none cannot be combined with a probe")
	}
	for _, name := range names {
		for probe, on := range map[string]*bool{"server": &o.ProbeServer, "host": &o.ProbeHost, "statements": &o.ProbeStatements} {
			*on = name != "none" && (*on || name == probe || name == "all")
		}
	}
	return nil
}
