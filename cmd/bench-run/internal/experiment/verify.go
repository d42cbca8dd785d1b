package experiment

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/report"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/verify"
	"github.com/benchpipe/benchpipe/internal/plan"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// Verifiable is implemented by the [Clients] of a work that supports --verify.
type Verifiable interface {
	// Verify sends the work's statements through a pass, on sessions that it opens
	// and closes itself. The clients have not connected, and never will.
	Verify(ctx context.Context, pass *verify.Pass) error
}

// loadLabels say only how hard a run drives its database, or which run it is.
var loadLabels = []string{"clients", result.RateLabel, "speed", "background", result.RepeatLabel, result.TrialLabel}

// sideOf names the side of --verify that a run with these labels belongs to.
func sideOf(labels map[string]string) string {
	labels = maps.Clone(labels)
	for _, label := range loadLabels {
		delete(labels, label)
	}
	return Describe(labels)
}

// verify makes the passes of --verify, and keeps what they find for the runs' #end lines.
func (e *Experiment) verify(ctx context.Context, configurations []plan.Configuration[Configuration]) error {
	if !e.options.Verify {
		return nil
	}
	var verifier verify.Verifier
	var names []string
	first := configurations[0]
	for _, configuration := range configurations {
		name := sideOf(configuration.Labels)
		if slices.Contains(names, name) {
			continue
		}
		names = append(names, name)
		pass := verifier.Add(verify.Side{
			Name:       name,
			Disposable: e.options.Copy,
			OwnValues:  !slices.Equal(configuration.Values.Variables, first.Values.Variables),
			Timeout:    e.options.Timeout,
			Warn:       configuration.Values.Target.Warn,
		})
		if err := e.makePass(ctx, configuration, pass); err != nil {
			return err
		}
	}
	if err := e.makePass(ctx, first, verifier.Repeat()); err != nil {
		return err
	}

	verifications := verifier.Conclude()
	e.verifications = map[string]*stream.Verification{}
	for i, name := range names {
		e.verifications[name] = verifications[i]
	}
	e.env.Printf("%s%s", verifier.Differences(), report.Verifications(names, verifications))
	return nil
}

// makePass sets a database up as for a run, and takes the work through it once.
func (e *Experiment) makePass(ctx context.Context, configuration plan.Configuration[Configuration], pass *verify.Pass) error {
	environment := configuration.Values.Environment
	setup, err := e.openSetup(ctx, environment, configuration.Labels)
	if err != nil {
		return err
	}
	if clients, isVerifiable := setup.clients.(Verifiable); isVerifiable {
		err = clients.Verify(ctx, pass)
	} else {
		err = errors.New("this kind of work cannot be verified")
	}
	closeErr := setup.close()
	if err != nil {
		return environment.Target.wrapError(asFailure(fmt.Errorf("--verify: %w", err)))
	}
	return closeErr
}
