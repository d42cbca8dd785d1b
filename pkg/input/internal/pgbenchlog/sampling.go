package pgbenchlog

import (
	"fmt"
	"math"

	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/warning"
)

// A log does not say that it was written with --sampling-rate, but its numbers
// show it. Each client numbers its transactions 1, 2, 3, the skipped and the
// failed ones included, so a whole log has no gap between a client's lowest
// number and its highest. That holds in any order of the lines, and when the
// log's beginning or end has been cut away.

const (
	// A log that lacks fewer transactions than either of these was edited by
	// hand, and its rates still hold.
	minMissing      = 10
	minMissingShare = 0.01
	// maxTrackedClients bounds the memory. Further clients add no evidence.
	maxTrackedClients = 1 << 16
)

// A numberRange sums up the transaction numbers of one client.
type numberRange struct {
	count, sum      int64
	lowest, highest int64
}

func (r *numberRange) merge(other numberRange) {
	switch {
	case other.count == 0:
	case r.count == 0:
		*r = other
	default:
		r.count += other.count
		r.sum += other.sum
		r.lowest = min(r.lowest, other.lowest)
		r.highest = max(r.highest, other.highest)
	}
}

// A numbering holds the range of each client.
type numbering []numberRange

// addKnown adds a number if there is room for its client, and reports whether
// there was. It is small enough to be inlined into the fast path.
func (n numbering) addKnown(client, number int64) bool {
	if uint64(client) >= uint64(len(n)) {
		return client >= maxTrackedClients
	}
	r := &n[client]
	r.count++
	r.sum += number
	r.lowest = min(r.lowest, number)
	r.highest = max(r.highest, number)
	return true
}

func (n *numbering) add(client, number int64) {
	for !n.addKnown(client, number) {
		*n = append(*n, numberRange{lowest: math.MaxInt64})
	}
}

// coverage compares the lines of a log with the transactions that its numbers
// count. Each client's first line is left out of both, as it follows no other.
type coverage struct {
	logged, numbered float64
	all              numberRange // of all clients together
	badLines         int64
}

func (c *coverage) merge(other coverage) {
	c.logged += other.logged
	c.numbered += other.numbered
	c.all.merge(other.all)
	c.badLines += other.badLines
}

// allowForLineNumbers closes the gaps if each number in the whole range was used
// once. Programs that imitate pgbench may number the lines, and not each client's.
func (c *coverage) allowForLineNumbers() {
	unused := c.all.highest - c.all.lowest + 1 - c.all.count
	isConsecutive := unused == 0 && 2*c.all.sum == c.all.count*(c.all.lowest+c.all.highest)
	if isConsecutive || unused > 0 && unused <= c.badLines {
		c.numbered = c.logged
	}
}

func (c *coverage) share() float64 { return c.logged / c.numbered }

func (c *coverage) hasGaps() bool {
	return c.numbered-c.logged >= max(minMissing, minMissingShare*c.numbered)
}

// contradicts reports whether a sampling rate is too far from the share of lines
// to be chance.
func (c *coverage) contradicts(rate float64) bool {
	const minLines, maxDeviations = 100, 5
	expected := rate * c.numbered
	// Few lines for each client overstate the share, by up to this factor.
	const maxBias = 1.5
	chance := maxDeviations * math.Sqrt(expected)
	return c.logged >= minLines && (c.logged > maxBias*expected+chance || c.logged < (1-minMissingShare)*expected-chance)
}

func (t *thread) coverage() coverage {
	var found coverage
	var clients numbering
	for _, parser := range t.parsers {
		for client, numbers := range parser.numbers {
			if client == len(clients) {
				clients = append(clients, numberRange{})
			}
			clients[client].merge(numbers)
		}
		found.badLines += parser.badLines
	}
	found.logged = float64(found.badLines) // They leave gaps, but were logged.
	for _, numbers := range clients {
		if numbers.count > 0 {
			found.merge(coverage{logged: float64(numbers.count - 1), numbered: float64(numbers.highest - numbers.lowest), all: numbers})
		}
	}
	found.allowForLineNumbers()
	return found
}

// verifySampling refuses a log with gaps that --sampling-rate does not explain,
// and warns of a rate that does not fit the log.
func (p *process) verifySampling() ([]warning.Warning, error) {
	var found coverage
	for _, t := range p.threads {
		found.merge(t.coverage())
		t.parsers = nil
	}
	found.allowForLineNumbers()
	found.numbered = max(found.numbered, found.logged) // Numbers may repeat, as in joined logs.
	evidence := fmt.Sprintf("by its transaction numbers, it holds about %.2g of the transactions", found.share())
	switch rate := p.options.SamplingRate; {
	case rate == 0 && found.hasGaps():
		return nil, &cli.Error{
			Err:  fmt.Errorf("%s is sampled or lacks lines, so its rates would be too low: %s", p.name, evidence),
			Hint: "Give the --sampling-rate that pgbench was given. --sampling-rate 1 counts the lines as they are.",
		}
	case rate > 0 && rate < 1 && found.contradicts(rate):
		return []warning.Warning{warning.New(warning.SamplingRate, p.name,
			"--sampling-rate %g does not fit %s, so its counts and rates are wrong: %s", rate, p.name, evidence)}, nil
	}
	return nil, nil
}
