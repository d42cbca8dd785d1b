package load

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stats"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

const (
	redrawInterval = 500 * time.Millisecond
	// shortestForPace is how long a run must have gone for its rate to mean anything.
	shortestForPace = 100 * time.Millisecond
)

// An Agenda is what lies ahead of a producer, for its progress line.
type Agenda struct {
	// Runs is the number of measured runs, or 0 if their results decide it.
	Runs int
	// Each is the least that one of them takes, with its own warm-up, or 0 if that is not known.
	Each time.Duration
	// WarmsEach means that Each includes a warm-up.
	WarmsEach bool
	// Deadline, unless it is zero, is when the runs will have ended at the latest.
	Deadline time.Time
	// Unit names the rate, such as "tps".
	Unit string
	// Observe, if set, gets each measured run that is complete.
	Observe func(*Result)
	// Estimate, if set, returns the change that the runs so far suggest, or nil.
	Estimate func() *result.Change
}

// ShowProgress keeps a line on standard error up to date during the runs from
// now on. It does nothing unless that is a terminal, or if the stream goes there.
func (p *Producer) ShowProgress(agenda Agenda) {
	if p.env.StatusWidth() > 0 && (!p.Streaming() || !cli.IsTerminal(p.env.Stdout)) {
		p.progress = &progress{env: p.env, agenda: agenda}
	}
}

// ShowActivity puts into the progress line what takes time outside a run's
// transactions, such as "settling". It stays until a run starts or ends.
func (p *Producer) ShowActivity(text string) {
	if shown := p.progress; shown != nil {
		shown.lock.Lock()
		defer shown.lock.Unlock()
		shown.activity = text
		p.env.ShowStatus(text)
	}
}

// A progress draws the progress line while runs are open, and erases it after
// the last. What a generator prints between runs thus needs no care.
type progress struct {
	env    *cli.Env
	agenda Agenda

	lock      sync.Mutex
	open      []*shownRun // several if they take turns
	activity  string
	redraw    *time.Timer
	draws     int
	begun     int           // measured runs
	ended     int           // likewise
	firstRun  time.Time     // when the first of them began
	wallClock time.Duration // that a run has taken on average, with all around it
}

// A shownRun is an open run.
type shownRun struct {
	run    *Run
	number int // among the measured runs; for another phase, that of the next
	// latest is nil until the run has had a whole second. The collector never
	// takes the progress's lock, since a terminal can keep its holder waiting.
	latest atomic.Pointer[pace]
}

// A pace is how fast a run is going.
type pace struct {
	perSecond float64
	p99       time.Duration // 0 if nothing succeeded
}

func paceOf(span *stats.Summary, length time.Duration) *pace {
	current := &pace{perSecond: float64(span.OK()) / length.Seconds()}
	if span.Latency.HasPercentiles() {
		current.p99 = span.Latency.Percentile(99)
	}
	return current
}

func (p *progress) follow(r *Run) {
	shown := &shownRun{run: r}
	r.spec.alsoOnSecond(func(_ time.Duration, second *stats.Summary) { shown.latest.Store(paceOf(second, time.Second)) })
	r.spec.afterFinish(func(measured *Result) { p.end(shown, measured) })

	p.lock.Lock()
	defer p.lock.Unlock()
	shown.number = p.begun + 1
	if shown.isMeasured() {
		if p.begun == 0 {
			p.firstRun = time.Now()
		}
		p.begun++
	}
	p.activity = ""
	p.open = append(p.open, shown)
	if p.redraw == nil {
		p.redraw = time.AfterFunc(0, p.draw)
	} else {
		p.redraw.Reset(0)
	}
}

func (p *progress) end(shown *shownRun, measured *Result) {
	if shown.isMeasured() && measured.Outcome == stream.Complete && p.agenda.Observe != nil {
		p.agenda.Observe(measured)
	}
	p.lock.Lock()
	defer p.lock.Unlock()
	p.open = slices.DeleteFunc(p.open, func(other *shownRun) bool { return other == shown })
	p.activity = ""
	if shown.isMeasured() {
		p.ended++
		p.wallClock = time.Duration(float64(time.Since(p.firstRun)) / p.runsDone())
	}
	p.env.ClearStatus()
}

// draw draws the line, and comes again for as long as a run is open.
func (p *progress) draw() {
	const drawsForEach = 4 // Runs that take turns are shown one after another.
	p.lock.Lock()
	defer p.lock.Unlock()
	if len(p.open) == 0 {
		return
	}
	shown := p.open[p.draws/drawsForEach%len(p.open)]
	if shown.run.Now() < shortestForPace {
		p.redraw.Reset(shortestForPace) // The line still lacks its figures.
	} else {
		p.redraw.Reset(redrawInterval)
		p.draws++
	}
	if p.activity == "" {
		p.env.ShowStatus(p.describe(shown).fit(p.env.StatusWidth()))
	}
}

// runsDone counts the measured runs that have ended, and the parts of the open ones.
func (p *progress) runsDone() float64 {
	done := float64(p.ended)
	for _, shown := range p.open {
		if shown.isMeasured() {
			done += shown.share()
		}
	}
	return done
}

// timeLeft estimates the rest of all runs. It returns false if there is nothing to go by.
func (p *progress) timeLeft(shown *shownRun) (time.Duration, bool) {
	each := max(p.wallClock, p.agenda.Each, shown.measuredDuration())
	if done := p.runsDone(); each == 0 && done > 0 {
		each = time.Duration(min(float64(time.Since(p.firstRun))/done, longestWait))
	}
	if each == 0 {
		return 0, false
	}
	left := float64(p.agenda.Runs-p.begun) * float64(each)
	for _, open := range p.open {
		length := open.run.spec.Duration
		switch {
		case open.isMeasured():
			left += float64(cmp.Or(length, each)) * (1 - open.share())
		case p.agenda.WarmsEach: // It is part of the next run's time.
			left -= float64(length) * open.share()
		default:
			left += float64(length) * (1 - open.share())
		}
	}
	return time.Duration(min(max(left, 0), longestWait)), true
}

// longestWait keeps an estimate within a Duration.
const longestWait = 1e18

func (s *shownRun) isMeasured() bool { return s.run.spec.Phase == stream.PhaseRun }

func (s *shownRun) measuredDuration() time.Duration {
	if !s.isMeasured() {
		return 0
	}
	return s.run.spec.Duration
}

// share returns how much of the run is done, from 0 to 1. It is 0 for a run of unknown length.
func (s *shownRun) share() float64 {
	spec := s.run.spec
	switch {
	case spec.Duration > 0:
		return min(float64(s.run.Now())/float64(spec.Duration), 1)
	case spec.Transactions > 0:
		succeeded, _ := s.run.Progress()
		return min(float64(succeeded)/float64(spec.Transactions), 1)
	}
	return 0
}

// pace returns that of the latest whole second. Before there is one it looks at
// the workers' tallies, so that runs of a second have figures too.
func (s *shownRun) pace() *pace {
	elapsed := s.run.Now()
	if latest := s.latest.Load(); latest != nil || elapsed < shortestForPace || elapsed >= time.Second {
		return latest
	}
	var soFar stats.Summary
	for _, worker := range s.run.workers {
		worker.lock.Lock()
		for name := range worker.current.written {
			soFar.Merge(&worker.current.written[name])
			soFar.Merge(&worker.current.folded[name])
		}
		worker.lock.Unlock()
	}
	return paceOf(&soFar, elapsed)
}
