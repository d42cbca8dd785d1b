package output

import (
	"strings"

	"github.com/benchpipe/benchpipe/internal/answer"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// verifications writes the evidence from bench-run --verify. The answer has its conclusions.
func (t *textWriter) verifications(c *answer.Comparison) {
	for _, evidence := range c.VerifiedTables() {
		t.comment("%s, %s:", strings.ToLower(evidence.Title), evidence.Measure)
		t.commentTable(evidence.Narrow)
	}
}

func (m *markdownWriter) verifications(c *answer.Comparison) {
	for _, evidence := range c.VerifiedTables() {
		m.evidence(evidence)
	}
}

// verifiedMembers are null unless both sides of the comparison were verified.
func verifiedMembers(c *answer.Comparison) object {
	verified := c.Verified()
	if verified == nil {
		return object{{"answers", nil}, {"plans", nil}, {"indexes", nil}}
	}
	indexes := object{{"old", indexMembers(verified.Old)}, {"new", indexMembers(verified.New)}}
	return object{{"answers", verified.Answers()}, {"plans", verified.Plans()}, {"indexes", indexes}}
}

func indexMembers(verification *stream.Verification) object {
	used := []stream.IndexUse{}
	unused := []stream.IndexUse{}
	for _, index := range verification.Indexes {
		if len(index.Names) > 0 {
			used = append(used, index)
		} else {
			unused = append(unused, index)
		}
	}
	return object{{"used", used}, {"unused", unused}, {"left_out_percent", verification.LeftOutPercent}}
}

// A plannedCause is a cause with the change in its plan, if there is one.
type plannedCause struct {
	result.Cause
	Plan string `json:"plan,omitempty"`
}

func withPlans(c *answer.Comparison, causes []result.Cause) []plannedCause {
	planOf := c.PlanBeside()
	planned := []plannedCause{}
	for _, cause := range causes {
		planned = append(planned, plannedCause{cause, planOf(cause)})
	}
	return planned
}
