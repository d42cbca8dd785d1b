package verify

import (
	"fmt"
	"strings"

	"github.com/benchpipe/benchpipe/internal/table"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

const (
	mostShownStatements = 10
	mostShownRows       = 3
)

// Differences shows each side's different answers beside the first side's, with
// the statements that give them. It quotes data, so it is not for the stream.
func (v *Verifier) Differences() string {
	var text strings.Builder
	count := 0
	for side := 1; side < len(v.sides); side++ {
		for _, id := range v.statementIDs() {
			found := v.compare(id, 0, side)
			if !found.Cause.Counts() {
				continue
			}
			if count++; count <= mostShownStatements {
				v.showDifference(&text, id, side, found)
			}
		}
	}
	if count > mostShownStatements {
		fmt.Fprintf(&text, "and %d more different answers\n", count-mostShownStatements)
	}
	return text.String()
}

func (v *Verifier) showDifference(text *strings.Builder, id stream.StatementID, side int, found finding) {
	fmt.Fprintf(text, "different answer to %s:\n", result.DescribeStatement(id))
	if found.theirs.sql != "" {
		fmt.Fprintf(text, "    %s;\n", table.PrintableLines(strings.TrimSuffix(found.theirs.sql, ";")))
	}
	theirs := found.theirs.answer
	ours := found.ours.answer
	if mask := v.drift(id).mask; mask != nil {
		record := v.sides[0].find(id)
		if differing := mask.differingColumns(&theirs, &ours); found.Cause == stream.CauseRows && len(differing) > 0 {
			fmt.Fprintf(text, "  differs in %s\n", result.DescribeColumns(record.nameColumns(differing)))
		}
		fmt.Fprintf(text, "  left out as unstable: %s\n", result.DescribeColumns(record.nameColumns(mask.hiddenColumns())))
		// Every row differs in those columns, so a few rows of many would show nothing.
		if max(theirs.rows, ours.rows) > mostShownRows {
			theirs.evidence = nil
			ours.evidence = nil
		}
	}
	showAnswer(text, v.sides[0].side.Name, &theirs, &ours)
	if v.sides[side].side.OwnValues && found.ours.sql != "" && found.ours.sql != found.theirs.sql {
		fmt.Fprintf(text, "    %s;\n", table.PrintableLines(strings.TrimSuffix(found.ours.sql, ";")))
	}
	showAnswer(text, v.sides[side].side.Name, &ours, &theirs)
}

// showAnswer shows what an answer has that the other lacks.
func showAnswer(text *strings.Builder, side string, ours, other *answer) {
	if ours.sqlState != "" {
		fmt.Fprintf(text, "  %s: %s\n", side, table.PrintableLines(strings.TrimSpace(ours.message)))
		return
	}
	heading := fmt.Sprintf("%d rows", ours.rows)
	if ours.rows == 1 {
		heading = "1 row"
	}
	var rows []string
	if ours.evidence != nil && other.evidence != nil {
		rows = ours.evidence.rowsNotIn(other.evidence)
		switch {
		case len(rows) > 0 && ours.rows > 1:
			heading += ", of which the other side lacks"
		case len(rows) == 0 && len(other.evidence.rowsNotIn(ours.evidence)) == 0:
			var skipped int
			if skipped, rows = ours.evidence.firstFrom(other.evidence); len(rows) > 0 {
				heading += fmt.Sprintf(", from row %d", skipped+1)
			}
		}
	}
	fmt.Fprintf(text, "  %s: %s\n", side, heading)
	for _, row := range rows[:min(len(rows), mostShownRows)] {
		fmt.Fprintf(text, "    %s\n", table.Printable(row))
	}
}
