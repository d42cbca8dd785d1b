package traffic

import (
	"maps"
	"slices"

	"github.com/benchpipe/benchpipe/cmd/bench-capture/internal/statement"
)

// Settings counts each SET statement, by the name of its setting and its text.
type Settings map[string]map[string]int64

func (s Settings) add(set *statement.Statement) {
	const most, longest = 200, 2000 // names, and values of each; bytes
	text := set.Text[0]
	if s[set.Subject] == nil && len(s) < most {
		s[set.Subject] = map[string]int64{}
	}
	if counts := s[set.Subject]; counts != nil && len(text) <= longest && (counts[text] > 0 || len(counts) < most) {
		counts[text]++
	}
}

// Commonest returns the statement that was sent most often for each setting,
// and the settings that had others too.
func (s Settings) Commonest() (statements, disputed []string) {
	for _, name := range slices.Sorted(maps.Keys(s)) {
		counts, best := s[name], ""
		for _, text := range slices.Sorted(maps.Keys(counts)) {
			if counts[text] > counts[best] {
				best = text
			}
		}
		if best != "" {
			statements = append(statements, best)
		}
		if len(counts) > 1 {
			disputed = append(disputed, name)
		}
	}
	return statements, disputed
}
