package session

import (
	"strconv"
	"strings"

	"github.com/benchpipe/benchpipe/cmd/bench-capture/internal/pglog"
)

// A samplingCheck looks for signs that the server logged only some transactions.
// It may find the setting's change in the log. And where entries have virtual
// transaction ids, which count a session's transactions, it finds the gaps.
type samplingCheck struct {
	rateIsPartial bool // log_transaction_sample_rate is above 0 and below 1
	logsDurations bool // log_min_duration_statement is 0
	sampled       int64

	// A database or a user can have a sample rate of its own.
	steps map[Identity]stepCount
}

// A stepCount counts the steps from one virtual transaction of a session to its next.
type stepCount struct {
	all  int64
	gaps int64 // those that skip some
}

// A transactionCounter follows one session's virtual transaction ids.
type transactionCounter struct {
	latest uint64
	// unnumbered counts the entries since then that were logged after their transaction had ended.
	unnumbered uint64
}

func (c *samplingCheck) reconfigure(event pglog.Event) {
	switch event.Setting {
	case "log_transaction_sample_rate":
		rate, _ := strconv.ParseFloat(event.Value, 64) // The default is 0.
		c.rateIsPartial = 0 < rate && rate < 1
	case "log_min_duration_statement":
		c.logsDurations = strings.TrimRight(event.Value, "ms ") == "0"
	}
}

// observe takes an entry about a query.
func (c *samplingCheck) observe(s *state, entry *pglog.Entry, event *pglog.Event) {
	const mostIdentities = 10_000
	counter := &s.transactions
	if event.Kind == pglog.Query && !event.Timed {
		*counter = transactionCounter{} // It comes from log_statement, which never samples.
		return
	}
	if event.Kind == pglog.Query && c.rateIsPartial && !c.logsDurations {
		c.sampled++
	}
	number := entry.TransactionNumber()
	if number == 0 {
		if !strings.EqualFold(strings.TrimSuffix(event.SQL, ";"), "commit") { // That ends a transaction that was counted.
			counter.unnumbered++
		}
		return
	}
	if counter.latest != 0 && number > counter.latest && len(c.steps) < mostIdentities {
		steps := c.steps[s.Identity]
		steps.all++
		if number-counter.latest > 1+counter.unnumbered {
			steps.gaps++
		}
		c.steps[s.Identity] = steps
	}
	*counter = transactionCounter{latest: number}
}

// SampledByTransaction reports whether the log shows that it has only some of the
// transactions of the sessions that matter.
func (f *Follower) SampledByTransaction(matters func(Identity) bool) bool {
	// A session also spends an id on a notification, or on catching up with the catalogs.
	const fewestGaps = 5
	const toleratedShare = 0.1
	c := &f.sampling
	var sum stepCount
	for who, steps := range c.steps {
		if matters(who) {
			sum.all += steps.all
			sum.gaps += steps.gaps
		}
	}
	return 2*c.sampled > f.queries || sum.gaps >= fewestGaps && float64(sum.gaps) > toleratedShare*float64(sum.all)
}
