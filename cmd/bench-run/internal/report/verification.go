package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/benchpipe/benchpipe/internal/answer"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// Verifications says in a few lines what --verify found on the named sides, each
// against the first. Readers of the stream say more.
func Verifications(names []string, sides []*stream.Verification) string {
	var text strings.Builder
	for i, side := range sides[1:] {
		verified := &result.Verified{Old: sides[0], New: side}
		fmt.Fprintf(&text, "verify: %s against %s\n", names[i+1], names[0])
		fmt.Fprintf(&text, "  %s\n", answer.DescribeAnswers(verified.Answers()))
		fmt.Fprintf(&text, "  %s\n", answer.DescribePlans(verified))
	}
	if len(sides) > 1 {
		return text.String()
	}
	only := sides[0]
	statements := slices.DeleteFunc(slices.Clone(only.Statements), func(s stream.VerifiedStatement) bool { return s.Calls == 0 })
	fmt.Fprintf(&text, "verify: there is only one side, so no answers are compared; %d of %d statements ran\n", len(statements), len(only.Statements))
	for _, s := range statements {
		switch {
		case len(s.UnstableColumns) > 0:
			fmt.Fprintf(&text, "  unstable: %s, in %s\n", result.DescribeStatement(s.StatementID), result.DescribeColumns(s.UnstableColumns))
		case s.Unstable:
			fmt.Fprintf(&text, "  unstable: %s\n", result.DescribeStatement(s.StatementID))
		}
	}
	if finding, found := answer.IndexFinding("", only); found {
		fmt.Fprintf(&text, "  %s\n", finding)
		for _, line := range finding.Tables[0].Shown.Lines(0) {
			fmt.Fprintf(&text, "  %s\n", line)
		}
	}
	return text.String()
}
