package answer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// indexFindings has a finding for each side that --verify saw, but for one that
// leaves the same indexes unused as an earlier side.
func (b *builder) indexFindings() []Finding {
	var findings []Finding
	var listed [][]stream.IndexUse
	isNamedAlike := func(a, b stream.IndexUse) bool { return a.Index == b.Index }
	for _, run := range b.judged {
		verification := run.Details.Verification
		if verification == nil {
			continue
		}
		unused := unusedIndexes(verification)
		if slices.ContainsFunc(listed, func(other []stream.IndexUse) bool { return slices.EqualFunc(other, unused, isNamedAlike) }) {
			continue
		}
		side := b.sideName(run.Labels)
		if finding, found := IndexFinding(side, verification); found {
			if side != "" {
				finding.Tables[0].Title += " with " + side
			}
			listed = append(listed, unused)
			findings = append(findings, finding)
		}
	}
	if len(findings) == 1 {
		findings[0].Subject = ""
	}
	return firstFew(findings, mostNamed+1, "side")
}

// IndexFinding says which indexes the work uses, unless its tables have none.
func IndexFinding(subject string, verification *stream.Verification) (finding Finding, found bool) {
	all := verification.Indexes
	if len(all) == 0 {
		return Finding{}, false
	}
	unused := unusedIndexes(verification)
	finding = Finding{Kind: KindIndexes, Subject: subject}
	if len(unused) == 0 {
		finding.Text = "The work uses every index of the tables that it touches."
	} else {
		names := nameFirst(unused, ", ", func(index stream.IndexUse) string {
			if index.Constraint {
				return index.Index + " (a constraint)"
			}
			return index.Index
		})
		finding.Text = fmt.Sprintf("Indexes of its tables that the work does not use: %s.", names)
		finding.Detail = "Other traffic may need them."
	}
	if share := verification.LeftOutPercent; share != nil && *share > 0 {
		leftOut := figure.Percent.Format(*share) + " of the log's statements were left out"
		finding.Detail = leftOut + "."
		if len(unused) > 0 {
			finding.Detail = "Other traffic may need them, and " + leftOut + "."
		}
	}
	finding.Tables = []Table{Tabulate("Indexes", all,
		TextColumn("index", func(index stream.IndexUse) string { return index.Index }),
		TextColumn("table", func(index stream.IndexUse) string { return index.Table }),
		TextColumn("used by", describeUsers),
	).withMeasure("with the scripts that use them")}
	return finding, true
}

// unusedIndexes lists first those that could be dropped.
func unusedIndexes(verification *stream.Verification) []stream.IndexUse {
	var plain, constraints []stream.IndexUse
	for _, index := range verification.Indexes {
		switch {
		case len(index.Names) > 0:
		case index.Constraint:
			constraints = append(constraints, index)
		default:
			plain = append(plain, index)
		}
	}
	return append(plain, constraints...)
}

func describeUsers(index stream.IndexUse) string {
	switch {
	case len(index.Names) > 0:
		return strings.Join(index.Names, ", ")
	case index.Constraint:
		return "none (a constraint)"
	}
	return "none"
}

// indexesTable says who uses each index on either side.
func (c *Comparison) indexesTable(verified *result.Verified) Table {
	find := func(side *stream.Verification, index stream.IndexUse) int {
		return slices.IndexFunc(side.Indexes, func(other stream.IndexUse) bool { return other.Index == index.Index })
	}
	usersOn := func(side *stream.Verification, index stream.IndexUse) string {
		if i := find(side, index); i >= 0 {
			return describeUsers(side.Indexes[i])
		}
		return "no such index"
	}
	all := slices.Clone(verified.Old.Indexes)
	for _, index := range verified.New.Indexes {
		if find(verified.Old, index) < 0 {
			all = append(all, index)
		}
	}
	return Tabulate("Indexes", all,
		TextColumn("used by", func(index stream.IndexUse) string {
			before := usersOn(verified.Old, index)
			if after := usersOn(verified.New, index); after != before {
				return before + " → " + after
			}
			return before
		}),
		TextColumn("table", func(index stream.IndexUse) string { return index.Table }),
		TextColumn("index", func(index stream.IndexUse) string { return index.Index }),
	).withMeasure("with the scripts that use them")
}
