package options

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/client"
)

// Resolve completes the options once all have been read, refuses those that
// do not go together, and loads the scripts.
func (o *Options) Resolve(operands []string) (*client.Workload, error) {
	if err := o.chooseSeed(); err != nil {
		return nil, err
	}
	operands, err := o.openQuerySet(operands)
	if err != nil {
		return nil, err
	}
	if err := o.openBackground(); err != nil {
		return nil, err
	}
	if err := o.openReplay(); err != nil {
		return nil, err
	}
	workload, err := o.loadWorkload()
	if err != nil {
		return nil, err
	}
	if extra := o.Target.TakeOperand(operands); len(extra) > 0 {
		return nil, o.env.Usagef("too many command-line arguments (first is \"%s\")", extra[0])
	}
	if o.Load.Shape != nil {
		if len(o.Rates) > 0 || o.Duration > 0 || o.Transactions > 0 {
			return nil, errors.New("--shape gives the rate and the length of a run, so it cannot be used with -R, -T or -t")
		}
		o.Duration = o.Load.ShapeDuration()
	}
	if err := o.Auto.Check(o.Load.Shard.Count > 0); err != nil {
		return nil, err
	}
	for _, rule := range slices.Concat(o.pgbenchRules(), o.ownRules(workload), o.shardRules(), o.copyRules(), o.backgroundRules(), o.replayRules(), o.experimentRules(workload)) {
		if rule.broken {
			return nil, errors.New(rule.message)
		}
	}
	if o.Duration == 0 && o.Transactions == 0 && o.Replay == nil {
		o.Transactions = defaultTransactions
	}
	o.Log.Lag, o.Log.Retries = len(o.Rates) > 0 || o.Load.Shape != nil, o.MaxTries != 1
	o.Log.FailuresDetailed, o.Log.OtherFailures = o.FailuresDetailed, o.ContinueOnError || o.RetryOn != nil
	return workload, o.Load.Validate()
}

// Sweeping reports whether there is more than one measured run, or may be.
func (o *Options) Sweeping() bool {
	return len(o.Clients) > 1 || len(o.Rates) > 1 || o.Repeat > 1 || o.Load.Objective != nil || slices.Max(o.sizes()) > 1
}

type rule struct {
	broken  bool
	message string
}

func (o *Options) pgbenchRules() []rule {
	interval, duration := o.Log.Interval/time.Second, o.Duration/time.Second
	sampling, aggregating := o.Log.SamplingRate > 0, interval > 0
	return []rule{
		{o.initOptions, "some of the specified options cannot be used in benchmarking mode"},
		{o.Transactions > 0 && duration > 0, "specify either a number of transactions (-t) or a duration (-T), not both"},
		{sampling && !o.Logging, "log sampling (--sampling-rate) is allowed only when logging transactions (-l)"},
		{sampling && aggregating, "log sampling (--sampling-rate) and aggregation (--aggregate-interval) cannot be used at the same time"},
		{aggregating && !o.Logging, "log aggregation is allowed only when actually logging transactions"},
		{o.prefixGiven && !o.Logging, "log file prefix (--log-prefix) is allowed only when logging transactions (-l)"},
		{duration > 0 && interval > duration,
			fmt.Sprintf("number of seconds for aggregation (%d) must not be higher than test duration (%d)", interval, duration)},
		{aggregating && duration%interval != 0,
			fmt.Sprintf("duration (%d) must be a multiple of aggregation interval (%d)", duration, interval)},
		{o.ProgressTimestamp && o.Progress == 0, "--progress-timestamp is allowed only under --progress"},
		{o.MaxTries == 0 && o.LatencyLimit == 0 && o.Duration == 0,
			"an unlimited number of transaction tries can only be used with --latency-limit or a duration (-T)"},
	}
}

func (o *Options) ownRules(workload *client.Workload) []rule {
	searching := o.Load.Objective != nil
	checkable := slices.ContainsFunc(workload.Scripts, IsTPCB) &&
		!slices.ContainsFunc(workload.Scripts, func(s *client.Script) bool { return !IsTPCB(s) && !s.ReadOnly })
	return []rule{
		{searching && o.Duration == 0 && o.Replay == nil, "--find-rate needs -T, the length of each trial"},
		{searching && (len(o.Clients) > 1 || len(o.Rates) > 1 || o.Repeat > 1),
			"--find-rate cannot be combined with a sweep or --repeat; a single -R is the rate that it starts from"},
		{(len(o.Clients) > 1 || len(o.Rates) > 1) && o.Duration == 0 && o.Transactions == 0, "a sweep needs -T or -t, the length of each run"},
		{o.Sweeping() && o.Logging, "pgbench's log files (-l) cannot tell several runs apart; keep the stream instead"},
		{o.Check && o.Suite == nil && !checkable, "--check needs the built-in tpcb-like script, alone or with select-only"},
		{o.Check && o.Suite != nil && !o.Suite.HasChecks(), "--check needs a suite with files in checks/, and this one has none"},
	}
}

// IsTPCB reports whether s is the built-in TPC-B-like script.
func IsTPCB(s *client.Script) bool { return s.Builtin && s.Label == TPCB }

// Defines reports whether -D or --vary sets the named variable.
func (o *Options) Defines(name string) bool {
	return slices.ContainsFunc(o.Variables, func(v Variable) bool { return v.Name == name }) || o.varies(OfVariable, name)
}
