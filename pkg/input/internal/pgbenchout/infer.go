package pgbenchout

import (
	"fmt"
	"math"
	"time"

	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/input/internal/captured"
)

// This file works out what a summary does not say: that the run was aborted,
// which only standard error tells, and the rate that -R asked for.

// started returns the number of transactions, whatever became of them.
func (s *summary) started() float64 {
	return s.figures[figure.OK] + s.figures[figure.Failed] + s.figures[figure.Skipped]
}

// measuredSeconds returns the time by which pgbench divided its count. It is 0
// if nothing succeeded.
func (s *summary) measuredSeconds() float64 {
	if s.figures[figure.TPS] == 0 {
		return 0
	}
	return s.figures[figure.OK] / s.figures[figure.TPS]
}

// shortfall says how the run fell short of its -t or its -T. It is empty if the
// run may have been whole.
func (s *summary) shortfall() string {
	switch {
	case s.started() < s.planned:
		return fmt.Sprintf("made %.0f of its %.0f transactions", s.started(), s.planned)
	case s.started() == 0:
		return "made no transaction"
	case s.endedEarly():
		return fmt.Sprintf("lasted %.1f of its %.0f s", s.measuredSeconds(), s.setting(durationSetting))
	}
	return ""
}

// endedEarly reports whether the run was clearly shorter than its -T.
func (s *summary) endedEarly() bool {
	duration := s.setting(durationSetting)
	measured := s.measuredSeconds()
	if duration == 0 || measured == 0 {
		return false
	}
	// The timer of -T starts before the clients connect.
	expected := duration - s.connectSeconds
	slack := 0.1 + 0.01*duration
	switch {
	case s.tpsWithConnecting > 0:
		measured = s.figures[figure.OK] / s.tpsWithConnecting
	case !s.knowsConnectTime:
		slack = 1 + 0.1*duration
	}
	if measured >= expected-slack {
		return false
	}
	if !s.paced {
		return true
	}
	// Under -R, pgbench ends once no more transactions are due within -T. They are
	// due at random, so this is the chance that none fell into the missing time.
	const negligible = 1e-6
	return math.Pow(measured/expected, s.started()) < negligible
}

// offeredRate returns the range in which -R lay, or nil if it was not given. It
// counts the transactions that were due, so it holds if the server fell behind.
func (s *summary) offeredRate() *captured.Rate {
	measured := s.measuredSeconds()
	if !s.paced || measured == 0 {
		return nil
	}
	// The last transaction was due so much before the end as the run was behind
	// by then. That is at most the greatest lag, and nearly as much if the lag
	// grew steadily, which shows in a mean of about half the greatest.
	meanLag := s.figures[figure.LagMean] / float64(time.Second)
	mostBehind := min(s.figures[figure.LagMax]/float64(time.Second), 0.99*measured)
	var leastBehind, likelyBehind float64
	if meanLag >= 0.4*mostBehind {
		leastBehind = min(1.8*meanLag, mostBehind)
		likelyBehind = min(2*meanLag, mostBehind)
	}

	// The count of a Poisson process varies by its square root. Under -t each
	// thread has a count to reach, and the slowest decides.
	const deviations = 3
	sample := s.started()
	if s.setting(transactionsSetting) > 0 {
		sample /= max(s.setting(threadsSetting), 1)
	}
	margin := deviations / math.Sqrt(sample)

	return &captured.Rate{
		Low:      s.started() / (measured - leastBehind) * (1 - margin),
		Estimate: s.started() / (measured - likelyBehind),
		High:     s.started() / (measured - mostBehind) * (1 + margin),
	}
}
