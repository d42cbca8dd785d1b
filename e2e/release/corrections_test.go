package release

import (
	"regexp"
	"slices"
)

// A correction excuses answers of a release that were wrong.
type correction struct {
	release, question string
	facts             string   // a regular expression for the wrong lines of the answer
	now               []string // right ones, which today's answer must have
	reason            string
}

func corrections() []correction {
	return []correction{
		{
			release: "631d56c", question: "replay.tsv", facts: `/(count|hit_rate) =>`,
			now:    []string{"mine/count => 164", "mixed/hit_rate => 86.18"},
			reason: "repeats used the same keys, and those after the first now have seeds of their own",
		},
	}
}

func correctionsOf(release, question string) []correction {
	return slices.DeleteFunc(corrections(), func(c correction) bool { return c.release != release || c.question != question })
}

func (c correction) covers(fact string) bool { return regexp.MustCompile(c.facts).MatchString(fact) }
