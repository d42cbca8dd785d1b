package answer

import (
	"testing"

	"github.com/benchpipe/benchpipe/pkg/stream"
)

func TestTheShareOfALogIsGivenOnlyIfSomeWasLeftOut(t *testing.T) {
	for percent, detail := range map[float64]string{
		0:     "Other traffic may need them.",
		0.004: "Other traffic may need them, and 0.004% of the log's statements were left out.",
	} {
		finding, _ := IndexFinding("", &stream.Verification{Indexes: []stream.IndexUse{{Index: "unused"}}, LeftOutPercent: &percent})
		want(t, finding.Detail, detail)
	}
}
