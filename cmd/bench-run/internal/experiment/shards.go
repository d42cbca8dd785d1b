package experiment

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/options"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/server"
	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/load"
	"github.com/benchpipe/benchpipe/pkg/stream"
	"github.com/benchpipe/benchpipe/pkg/warning"
)

// fingerprint sums up what all shards must be given alike. Their connections,
// threads, seeds, probes and output may differ.
func fingerprint(o *options.Options, work Work) *stream.Fingerprint {
	variables := map[string]string{}
	for _, variable := range o.Variables {
		variables[variable.Name] = variable.Value
	}
	var targetNames []string
	for _, target := range o.Targets {
		targetNames = append(targetNames, target.Name)
	}
	varied := map[options.VariationKind][][]string{}
	for _, variation := range o.Variations {
		words := []string{variation.Name}
		for _, value := range variation.Values {
			words = append(words, cli.HideSecret(variation.Name, value))
		}
		varied[variation.Kind] = append(varied[variation.Kind], words)
	}
	rules := o.Rules
	rules.Debug = false
	rules.VerboseErrors = false
	rules.TimeCommands = false
	rules.Grace = 0
	return &stream.Fingerprint{
		Scripts:   work.Digest(),
		Variables: load.Digest(withoutSecrets(variables), o.Scale, varied[options.OfVariable]),
		Targets:   load.Digest(targetNames, withoutSecrets(o.Settings), varied[options.OfSetting], varied[options.OfLabel]),
		Load: load.Digest(o.Clients, o.Rates, o.Modes, o.Duration, o.Transactions, o.Repeat,
			o.Load.Warmup, o.Load.Shape, o.BeforeEach != "", o.Copy, rules),
	}
}

// agreeOnStart gives a run the start that the shards agree on, if they meet.
func (e *Experiment) agreeOnStart(ctx context.Context, db *Database, spec *load.Spec) error {
	if e.meetings == nil {
		return nil
	}
	var err error
	spec.Start, spec.Clock, err = e.meetings.AgreeOnStart(ctx, db.ForSetup)
	return err
}

// compareClock returns how the clock of a shard that keeps to a timetable
// differs from the server's, or nil. Such a shard can do without the answer.
func (e *Experiment) compareClock(ctx context.Context, db *Database, conn *pgconn.PgConn) *stream.Clock {
	if e.options.Load.Shard.Count == 0 || e.meetings != nil {
		return nil
	}
	clock, err := server.CompareClock(ctx, conn)
	if err != nil && ctx.Err() == nil {
		db.Target.Warn(warning.New(warning.ClockUnknown, "", "%s", err))
	}
	return clock
}

// warnOfClockSkew warns if a shard may be out of step by over a tenth of a
// one-second window. Shards that meet allow for their offsets, as far as they know them.
func (e *Experiment) warnOfClockSkew(run *load.Run, header *stream.Run) {
	const tolerable = 100 * time.Millisecond
	if header.Clock == nil || header.Shard.Count == 1 {
		return
	}
	offset := time.Duration(header.Clock.OffsetMicros) * time.Microsecond
	uncertainty := time.Duration(header.Clock.UncertaintyMicros) * time.Microsecond
	if e.meetings != nil {
		if uncertainty > tolerable {
			run.Warn(warning.New(warning.ClockSkew, header.ShardName(),
				"%s knows the server's clock only to within %.1f s, which may blur the windows", header.ShardName(), uncertainty.Seconds()))
		}
		return
	}
	if offset.Abs()-uncertainty <= tolerable {
		return
	}
	direction := "ahead of"
	if offset < 0 {
		direction = "behind"
	}
	run.Warn(warning.New(warning.ClockSkew, header.ShardName(),
		"the clock of %s is %.1f s %s the server's, which blurs the windows unless all shards' clocks are; "+
			"set the clocks, or leave out --start-at, and the shards allow for it", header.ShardName(), offset.Abs().Seconds(), direction))
}
