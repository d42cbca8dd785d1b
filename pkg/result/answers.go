package result

import (
	"fmt"
	"strings"

	"github.com/benchpipe/benchpipe/pkg/stream"
)

// FlawAnswer is the kind of a flaw whose subject, a statement, gave different answers.
const FlawAnswer = "different_answer"

// Verification returns what bench-run --verify found for the configuration, or
// nil. Of several invocations it is the latest.
func (c *Configuration) Verification() *stream.Verification {
	var latest *Run
	for _, run := range c.Runs {
		if run.Details.Verification != nil && (latest == nil || run.StartMicros > latest.StartMicros) {
			latest = run
		}
	}
	if latest == nil {
		return nil
	}
	return latest.Details.Verification
}

// Verified holds the verifications of a comparison's sides.
type Verified struct {
	Old, New *stream.Verification
	// Name confines it to one script, unless it is empty.
	Name string
}

// Verified returns nil unless both sides were verified, each by a pass of its own.
func (c *Comparison) Verified() *Verified {
	before := c.Old.Verification()
	after := c.New.Verification()
	if before == nil || after == nil || before.ID == after.ID && before.Side == after.Side {
		return nil
	}
	return &Verified{Old: before, New: after, Name: c.Part.Name}
}

// A statementPair is one statement on both sides.
type statementPair struct{ old, new *stream.VerifiedStatement }

// pairs returns the statements that both sides list.
func (v *Verified) pairs() []statementPair {
	olds := map[stream.StatementID]*stream.VerifiedStatement{}
	for i := range v.Old.Statements {
		olds[v.Old.Statements[i].StatementID] = &v.Old.Statements[i]
	}
	var pairs []statementPair
	for i := range v.New.Statements {
		after := &v.New.Statements[i]
		if before := olds[after.StatementID]; before != nil && (v.Name == "" || v.Name == after.Name) {
			pairs = append(pairs, statementPair{before, after})
		}
	}
	return pairs
}

// text returns the statement's SQL, which a side lacks if it never succeeded there.
func (p statementPair) text() string {
	if p.old.Text != "" {
		return p.old.Text
	}
	return p.new.Text
}

// Answers say whether two sides answered the same statements alike.
type Answers struct {
	Equal     int           `json:"equal"`
	Different []AnswerEntry `json:"different"`
	Unstable  []AnswerEntry `json:"unstable"`
	// NotCounted may differ for a reason that is no fault, or could not be compared.
	NotCounted []AnswerEntry `json:"not_counted"`
	// FailedAlike are those of the equal statements that always failed.
	FailedAlike []AnswerEntry `json:"failed_alike"`
}

// An AnswerEntry is a statement, and what is to be said of its answers.
type AnswerEntry struct {
	stream.StatementID
	Text   string               `json:"text"`
	Cause  stream.MismatchCause `json:"cause,omitempty"`
	Reason string               `json:"reason"` // for people
	// UnstableColumns were left out, and the statement's other columns compared.
	UnstableColumns []string `json:"unstable_columns,omitempty"`
}

// PartlyEqual returns those unstable statements whose stable columns are equal.
func (a *Answers) PartlyEqual() []AnswerEntry {
	var entries []AnswerEntry
	for _, entry := range a.Unstable {
		if len(entry.UnstableColumns) > 0 {
			entries = append(entries, entry)
		}
	}
	return entries
}

// DescribeColumns names columns of a result within a sentence.
func DescribeColumns(names []string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = Quote(name)
	}
	if len(names) == 1 {
		return "column " + quoted[0]
	}
	return "columns " + strings.Join(quoted, ", ")
}

// DescribeStatement names a statement within a sentence.
func DescribeStatement(id stream.StatementID) string {
	text := fmt.Sprintf("command %d of %s", id.Command, Quote(id.Name))
	if id.Part > 0 {
		return fmt.Sprintf("statement %d in %s", id.Part+1, text)
	}
	return text
}

// Answers returns nil if the sides come from different invocations, which
// neither ran the same values nor saw each other's rows.
func (v *Verified) Answers() *Answers {
	if v.Old.ID != v.New.ID {
		return nil
	}
	answers := &Answers{Different: []AnswerEntry{}, Unstable: []AnswerEntry{}, NotCounted: []AnswerEntry{}, FailedAlike: []AnswerEntry{}}
	for _, pair := range v.pairs() {
		entry := AnswerEntry{StatementID: pair.new.StatementID, Text: pair.text(), UnstableColumns: pair.new.UnstableColumns}
		mismatch, found := v.mismatch(pair)
		if found {
			entry.Cause = mismatch.Cause
			entry.Reason = describeMismatch(mismatch, min(pair.old.Calls, pair.new.Calls))
		}
		isPartial := len(entry.UnstableColumns) > 0
		if found && isPartial {
			entry.Reason += ", apart from the unstable " + DescribeColumns(entry.UnstableColumns)
		}
		switch {
		case mismatch.Cause.Counts():
			answers.Different = append(answers.Different, entry)
		case isPartial && !found:
			entry.Reason = "equal, apart from the unstable " + DescribeColumns(entry.UnstableColumns)
			answers.Unstable = append(answers.Unstable, entry)
		case pair.new.Unstable && !isPartial:
			entry.Cause = ""
			entry.Reason = "its answer changes by itself"
			answers.Unstable = append(answers.Unstable, entry)
		case found:
			answers.NotCounted = append(answers.NotCounted, entry)
		default:
			answers.Equal++
			if pair.new.SQLState != "" {
				entry.Reason = "it always fails on both sides, with error " + pair.new.SQLState
				answers.FailedAlike = append(answers.FailedAlike, entry)
			}
		}
	}
	return answers
}

// mismatch finds the record that the later side has of the earlier. In the
// result, Theirs is of the old side and Ours of the new.
func (v *Verified) mismatch(pair statementPair) (stream.Mismatch, bool) {
	for _, mismatch := range pair.new.Mismatches {
		if mismatch.Side == v.Old.Side {
			return mismatch, true
		}
	}
	for _, mismatch := range pair.old.Mismatches {
		if mismatch.Side == v.New.Side {
			swapped := mismatch
			swapped.Theirs = mismatch.Ours
			swapped.Ours = mismatch.Theirs
			return swapped, true
		}
	}
	return stream.Mismatch{}, false
}

var causeWords = map[stream.MismatchCause]string{
	stream.CauseRowCount:  "another number of rows",
	stream.CauseRows:      "other values",
	stream.CauseOrder:     "the same rows in another order",
	stream.CauseTies:      "the difference may come only from ties in its order",
	stream.CauseLimit:     "the difference may come only from LIMIT without ORDER BY",
	stream.CauseAggregate: "the difference may come only from the order within an aggregate",
	stream.CauseRounding:  "only the last digits of a floating-point sum differ",
	stream.CauseCatalog:   "it reads the catalogs or the server's identity",
	stream.CauseRandom:    "it draws random numbers",
	stream.CauseFollows:   "the difference may follow from an earlier write that had a choice of rows",
	stream.CauseTimeout:   "it timed out, so it was not compared",
	stream.CauseCommits:   "it cannot be rolled back, so only --copy compares it",
	stream.CauseNotRun:    "the pass did not reach it on both sides",
}

func describeMismatch(m stream.Mismatch, calls int) string {
	words, known := causeWords[m.Cause]
	switch {
	case m.Cause == stream.CauseSQLState:
		words = describeOutcome(m.Theirs) + " became " + describeOutcome(m.Ours)
	case !known:
		words = string(m.Cause)
	}
	if m.Cause.Counts() && calls > 1 {
		words += fmt.Sprintf(" in %d of %d calls", m.Calls, calls)
	}
	return words
}

func describeOutcome(sqlState string) string {
	if sqlState == "" {
		return "success"
	}
	return "error " + sqlState
}

// differentAnswers returns a flaw for each statement whose answers differ, unless they are meant to.
func (c *Comparison) differentAnswers() []stream.Flaw {
	verified := c.Verified()
	if verified == nil || c.WorkMayDiffer {
		return nil
	}
	answers := verified.Answers()
	if answers == nil {
		return nil
	}
	var flaws []stream.Flaw
	for _, entry := range answers.Different {
		subject := DescribeStatement(entry.StatementID)
		reason := fmt.Sprintf("%s gives a different answer (%s)", subject, entry.Reason)
		flaws = append(flaws, stream.Flaw{Kind: FlawAnswer, Subject: subject, Reason: reason})
	}
	return flaws
}
