package input

import (
	"fmt"
	"slices"

	"github.com/benchpipe/benchpipe/pkg/stream"
	"github.com/benchpipe/benchpipe/pkg/warning"
)

// problems says why the run is incomplete, once the input has been read.
func (r *Run) problems() []warning.Warning {
	var problems []warning.Warning
	report := func(kind warning.Kind, subject, format string, args ...any) {
		problems = append(problems, warning.New(kind, subject, "run %s %s", r.ID, fmt.Sprintf(format, args...)))
	}
	if missing := r.missingShards(); missing != "" {
		report(warning.MissingShard, r.ID, "lacks shard %s of its %d shards, numbered from 0", missing, r.shardCount())
	}
	for _, shard := range r.shards {
		if shard.LateMicros > 0 {
			name := shard.ShardName()
			report(warning.LateShard, r.ID+" "+name, "began without %s, which was %.1f s late", name, float64(shard.LateMicros)/1e6)
		}
	}
	var claimed int64
	var reported []stream.Outcome
	for _, end := range r.ends {
		claimed += end.Transactions
		if end.Outcome != stream.Complete && !slices.Contains(reported, end.Outcome) {
			reported = append(reported, end.Outcome)
			report(warning.Unfinished, r.ID+" "+string(end.Outcome), "was %s%s", end.Outcome, r.shardsThatEnded(end.Outcome))
		}
	}
	switch {
	case r.lacksEnd():
		report(warning.MissingEnd, r.ID, "lacks an #end line%s: its producer died or the input is cut off", r.shardsThatEnded(""))
	case claimed != r.seen:
		report(warning.WrongCount, r.ID, "has %d transactions, but its #end says %d", r.seen, claimed)
	}
	return problems
}

// missingRuns finds the invocations whose last run the input lacks: every one of
// their runs says that more follow. The runs that are there stay complete.
func missingRuns(runs []*Run) []warning.Warning {
	latest := map[string]*Run{}
	finished := map[string]bool{"": true} // Older streams name no invocation.
	for _, run := range runs {
		for _, end := range run.ends {
			if known := latest[end.Invocation]; known == nil || known.StartMicros <= run.StartMicros {
				latest[end.Invocation] = run
			}
			if !end.MoreFollow {
				finished[end.Invocation] = true
			}
		}
	}
	var problems []warning.Warning
	for _, run := range runs {
		if slices.ContainsFunc(run.ends, func(end stream.End) bool { return !finished[end.Invocation] && latest[end.Invocation] == run }) {
			problems = append(problems, warning.New(warning.MissingRuns, run.ID,
				"more runs were to follow run %s, and none of them ended: its producer was stopped or the input is cut off", run.ID))
		}
	}
	return problems
}
