package experiment

import (
	"context"
	"runtime"

	"github.com/benchpipe/benchpipe/pkg/load"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// A phase is a warm-up or a measurement whose clients are connected.
type phase struct {
	run  *Run
	load Load
	spec load.Spec
	// findings are set by the spec's Finish.
	findings Findings
}

// runPhase connects the clients, writes one run of the stream and prints its report.
func (r *Run) runPhase(ctx context.Context, demand Demand, labels map[string]string, record recorder) (*load.Result, Findings, error) {
	e := r.experiment
	p, err := r.connect(ctx, demand, labels, record)
	if err != nil {
		return nil, Findings{}, err
	}
	beside, err := r.connectBackground(ctx, demand, &p.spec)
	if err != nil {
		return nil, Findings{}, e.startError(r.target().wrapError(err))
	}
	r.setup.probes.attach(ctx, &p.spec)
	// This comes last, since the start follows at once.
	if err := e.agreeOnStart(ctx, r.setup.database, &p.spec); err != nil {
		return nil, Findings{}, e.startError(err)
	}
	e.tally.anyRunStarted = true
	drive := beside.start(e.producer, &p.spec, p.load.Drive)
	result := e.producer.Run(p.spec, drive)
	if err := beside.failure(); err != nil {
		return nil, Findings{}, r.target().wrapError(err)
	}
	if err := p.report(result); err != nil {
		return nil, Findings{}, err
	}
	return result, p.findings, nil
}

// connect connects the clients that a demand needs, and describes their run.
func (r *Run) connect(ctx context.Context, demand Demand, labels map[string]string, record recorder) (*phase, error) {
	e := r.experiment
	connected, err := r.setup.clients.Connect(ctx, demand)
	if err != nil {
		return nil, e.startError(r.target().wrapError(err))
	}
	p := &phase{run: r, load: connected, spec: r.completeSpec(connected.Spec(), demand, labels)}
	// A thread keeps its processor while it waits, so all else needs one more.
	runtime.GOMAXPROCS(max(runtime.GOMAXPROCS(0), p.spec.Workers+1))

	p.spec.Finish = func(run *load.Run, result *load.Result) {
		if demand.Phase == stream.PhaseRun {
			e.warnOfClockSkew(run, &result.Header)
			result.Details.Verification = e.verifications[sideOf(labels)]
		}
		p.findings = connected.Finish(ctx, run, result)
		e.tally.add(p.findings)
		result.MoreFollow = record(result, p.findings)
		result.Fatal = p.findings.violated()
	}
	return p, nil
}

// report prints what the work has to say of the phase, unless it could not be driven.
func (p *phase) report(result *load.Result) error {
	e := p.run.experiment
	if result.Err != nil {
		return result.Err
	}
	e.producer.Print(p.findings.Report)
	if inTable := p.spec.Phase == stream.PhaseRun && e.options.Sweeping(); !inTable {
		e.printFailures(p.findings.Failures)
	}
	return nil
}
