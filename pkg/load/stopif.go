package load

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"sync"
	"time"

	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/input"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stats"
	"github.com/benchpipe/benchpipe/pkg/stream"
	"github.com/benchpipe/benchpipe/pkg/warning"
)

// A StopRule is one --stop-if, such as "p99>50ms for 30s".
type StopRule struct {
	Condition stats.Condition
	// For is how long the condition must hold, second after second. With 0, once is enough.
	For time.Duration

	text string
}

var stopRuleSyntax = regexp.MustCompile(`(?is)^\s*(.*?)(?:\s+(for)\b\s*(.*?))?\s*$`)

// ParseStopRule reads a condition, and optionally "for" and a duration.
func ParseStopRule(text string) (StopRule, error) {
	parts := stopRuleSyntax.FindStringSubmatch(text)
	condition, err := stats.ParseCondition(parts[1])
	if err != nil {
		return StopRule{}, err
	}
	rule := StopRule{Condition: condition, text: condition.String()}
	if parts[2] == "" {
		return rule, nil
	}
	if rule.For, err = cli.ParsePositiveDuration(parts[3]); err != nil {
		return StopRule{}, errors.New(`want a duration after "for", as in 'p99>50ms for 30s'`)
	}
	if rule.needsWholeRun() {
		return StopRule{}, fmt.Errorf(`%s is known only when a run ends, so it takes no "for"`, condition.Figure())
	}
	rule.text += " for " + parts[3]
	return rule, nil
}

// String returns the rule as the user wrote it.
func (r StopRule) String() string { return r.text }

func (r StopRule) needsWholeRun() bool {
	return figure.Of(r.Condition.Figure()).Source != figure.Transactions
}

func (o *Options) addStopRules(text string) error {
	rules, err := cli.List(ParseStopRule)(text)
	o.StopIf = append(o.StopIf, rules...)
	return err
}

// A stopError says that a rule has ended the runs. Whatever cleans up after a
// signal takes it for one.
type stopError struct{ reason string }

func (e stopError) Error() string { return "stopped by " + e.reason }

func (stopError) Is(target error) bool { return target == cli.ErrInterrupted }

// A guard applies the rules of --stop-if to the measured runs of one producer.
type guard struct {
	rules []StopRule

	lock sync.Mutex // Runs that take turns are open together.
	// streaks say for how long each rule has held. They are kept by configuration,
	// so that a rule can outlast the short runs of an experiment.
	streaks map[string][]time.Duration
}

func newGuard(rules []StopRule) *guard {
	if len(rules) == 0 {
		return nil
	}
	return &guard{rules: rules, streaks: map[string][]time.Duration{}}
}

// A guardedRun is a run under a guard.
type guardedRun struct {
	run      *Run
	header   *stream.Run
	rules    []StopRule
	streaks  []time.Duration // by rule
	silence  time.Duration   // for which no transaction has ended
	readings result.Figures  // the engine's latest
}

func (g *guard) follow(r *Run, header *stream.Run) {
	guarded := &guardedRun{run: r, header: header, rules: g.rules, streaks: g.streaksOf(header.Labels), readings: result.Figures{}}
	r.spec.alsoOnSecond(func(elapsed time.Duration, second *stats.Summary) {
		// After its duration a run only waits for what is in flight.
		if r.spec.Duration == 0 || elapsed <= r.spec.Duration {
			guarded.judgeSpan(second, elapsed, time.Second)
		}
	})
	r.spec.alsoOnSample(func(sample *stream.Sample) {
		if sample.Source == stream.SourceEngine {
			maps.Copy(guarded.readings, sample.Metrics)
		}
	})
	r.spec.afterFinish(guarded.judgeResult)
}

func (g *guard) streaksOf(labels map[string]string) []time.Duration {
	labels = maps.Clone(labels)
	delete(labels, result.RepeatLabel)
	configuration := result.Describe(labels, input.Key{})
	g.lock.Lock()
	defer g.lock.Unlock()
	if g.streaks[configuration] == nil {
		g.streaks[configuration] = make([]time.Duration, len(g.rules))
	}
	return g.streaks[configuration]
}

// judgeSpan applies the rules to the transactions of a span that ends at elapsed.
func (g *guardedRun) judgeSpan(span *stats.Summary, elapsed, length time.Duration) {
	g.silence += length
	if span.Total() > 0 {
		g.silence = 0
	}
	for i, rule := range g.rules {
		if rule.needsWholeRun() {
			continue
		}
		holds, finding := rule.Condition.CheckWithTimeouts(span, length, 0)
		if !rule.Condition.HasData(span, length) && g.isStalled(elapsed) && rule.Condition.HoldsBeyond(g.silence) {
			holds = true
			finding = fmt.Sprintf("no transaction has ended for %s", g.silence)
		}
		switch {
		case holds:
			g.streaks[i] += length
			if g.streaks[i] >= rule.For {
				g.stop(rule, finding)
			}
		case rule.Condition.HasData(span, length):
			g.streaks[i] = 0
		case g.streaks[i] > 0:
			g.streaks[i] += length // A span without data does not end a streak.
		}
	}
}

// isStalled reports whether transactions have been waiting throughout the
// silence, as against none having been due.
func (g *guardedRun) isStalled(elapsed time.Duration) bool {
	// At random arrivals, the chance that none of so many comes is below one in 100 million.
	const surelySome = 20
	if g.silence == 0 || !g.run.spec.NeverRests {
		return false
	}
	rate := g.run.spec.Rate
	if shape := g.run.spec.shape; shape != nil {
		offered, _ := result.OfferedRate(g.header, g.run.UnixMicros(elapsed-g.silence), g.silence.Microseconds())
		rate = offered / float64(max(g.run.producer.options.Shard.Count, 1))
	} else if rate == 0 {
		return true
	}
	return rate*g.silence.Seconds() >= surelySome
}

// judgeResult applies the rules that need a whole run, and all rules to a run
// that had no whole second.
func (g *guardedRun) judgeResult(measured *Result) {
	producer := g.run.producer
	if measured.Outcome != stream.Complete {
		return
	}
	if measured.Elapsed < time.Second {
		g.judgeSpan(&measured.Total, measured.Elapsed, measured.Elapsed)
	}
	for _, rule := range g.rules {
		if !rule.needsWholeRun() {
			continue
		}
		figures := g.wholeRunFigures(measured)
		if name := rule.Condition.Figure(); !figures.Has(name) {
			producer.warnings.Warn(warning.New(warning.OptionIgnored, "--stop-if "+rule.text,
				"--stop-if '%s' cannot be judged: the run has no %s", rule, name))
		} else if holds, finding := figures.Check(rule.Condition); holds {
			g.stop(rule, finding)
		}
	}
	if producer.ctx.Err() != nil {
		measured.Fatal = true
	}
}

// wholeRunFigures returns the figures that a reader of the stream would find in the run's total.
func (g *guardedRun) wholeRunFigures(measured *Result) result.Figures {
	run := result.NewRun(measured.Header, measured.Outcome, &measured.Total, measured.Elapsed)
	byName := measured.ByName()
	run.AddQueries(byName)
	figures := run.Total()
	if counted := run.PerMinute; counted != nil && byName[counted.Name] != nil {
		figures[figure.PerMinute] = float64(byName[counted.Name].OK()) / measured.Elapsed.Minutes()
	}
	maps.Copy(figures, g.readings)
	figures.AddDetails(&measured.Details)
	return figures
}

// stop ends this run and all others, unless something else already has.
func (g *guardedRun) stop(rule StopRule, finding string) {
	producer := g.run.producer
	if producer.ctx.Err() != nil {
		return
	}
	reason := fmt.Sprintf("--stop-if '%s': %s", rule, finding)
	g.run.Event(stream.EventStopped, reason, 0)
	producer.stop(&cli.Error{Status: cli.ExitFailed, Err: stopError{reason}})
}
