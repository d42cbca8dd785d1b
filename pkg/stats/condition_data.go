package stats

import (
	"time"

	"github.com/benchpipe/benchpipe/pkg/stream"
)

// HasData reports whether the transactions that ended within elapsed yield the condition's figure.
func (c Condition) HasData(s *Summary, elapsed time.Duration) bool {
	_, known := c.figure.Read(s, elapsed)
	return known && (!c.share || s.Total() > 0) || c.CountsTimeouts(s, 0)
}

// HoldsBeyond reports whether the condition is sure to hold for transactions
// of which it is known only that each takes longer than a time.
func (c Condition) HoldsBeyond(least time.Duration) bool {
	if c.operator != ">" && c.operator != ">=" || !c.figure.IsDuration() {
		return false
	}
	var one Summary
	one.Add(&stream.Transaction{Status: stream.OK, Latency: least})
	holds, _ := c.Check(&one, least)
	return holds
}
