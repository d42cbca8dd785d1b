package collect

import (
	"fmt"

	"github.com/benchpipe/benchpipe/pkg/result"
)

// outages returns the subject's outages, as far as they lie within its slices,
// and whether any was shortened for that.
func (s *Subject) outages() (outages []result.Outage, anyShortened bool) {
	var runs []*result.Run
	var limits []span
	for _, m := range s.members {
		runs = append(runs, &result.Run{EndMicros: m.run.EndMicros(), Events: m.connectionEvents})
		limits = append(limits, m.slice.span())
	}
	limits = union(limits)
	for _, whole := range result.Outages(runs...) {
		for _, limit := range limits {
			part := whole
			part.StartMicros = max(whole.StartMicros, limit.from)
			part.EndMicros = min(whole.EndMicros, limit.to)
			isShortened := part != whole
			if isShortened && part.EndMicros <= part.StartMicros {
				continue
			}
			outages = append(outages, part)
			anyShortened = anyShortened || isShortened
		}
	}
	return outages, anyShortened
}

// DescribeOutage says when, in the run of the subject, an outage began and how long it was.
func (s *Subject) DescribeOutage(o result.Outage) string {
	began := float64(o.StartMicros-s.StartMicros) / 1e6
	lasted := float64(o.EndMicros-o.StartMicros) / 1e6
	text := fmt.Sprintf("outage: began at %.3f s (%s) and lasted %.3f s", began, Timestamp(o.StartMicros), lasted)
	if !o.Recovered {
		text += ", and the run ended in it"
	}
	return text
}
