package result_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// planned returns a side whose one statement had the plans, one for each call. A
// plan is nodes with commas between, each with a space for every level of depth.
func planned(id string, plans ...string) *stream.Verification {
	var statement stream.VerifiedStatement
	for call, text := range plans {
		plan := stream.Plan{Samples: []stream.PlanSample{{Call: call}}}
		for line := range strings.SplitSeq(text, ",") {
			node := stream.PlanNode{Depth: len(line) - len(strings.TrimLeft(line, " "))}
			line, node.Table, _ = strings.Cut(strings.TrimSpace(line), " on ")
			node.Operation, node.Index, _ = strings.Cut(line, " using ")
			plan.Nodes = append(plan.Nodes, node)
		}
		statement.Plans = append(statement.Plans, plan)
	}
	return &stream.Verification{ID: id, Statements: []stream.VerifiedStatement{statement}}
}

func TestWhatChangedInAPlan(t *testing.T) {
	const (
		byIndex = "Index Scan using i on a"
		whole   = "Seq Scan on a"
	)
	for _, test := range []struct {
		name     string
		old, new *stream.Verification
		want     string // the summary, and the nodes that are marked before and after
	}{
		{"a scan", planned("x", "Limit, "+byIndex), planned("x", "Limit, Sort,  "+whole),
			"a: Index Scan using i became Seq Scan [Index Scan using i on a] [Sort Seq Scan on a]"},
		{"a bitmap's index", planned("x", "Bitmap Heap Scan on a, Bitmap Index Scan using i"), planned("x", "Bitmap Heap Scan on a, Bitmap Index Scan using j"),
			"a: Bitmap Heap Scan using i became Bitmap Heap Scan using j [Bitmap Index Scan using i] [Bitmap Index Scan using j]"},
		{"a join", planned("x", "Hash Join, "+whole+", Hash,  Seq Scan on b"), planned("x", "Nested Loop, "+whole+", Seq Scan on b"),
			"Hash Join + Hash became Nested Loop [Hash Join Hash] [Nested Loop]"},
		{"the order of a join", planned("x", "Nested Loop, "+whole+", Seq Scan on b"), planned("x", "Nested Loop, Seq Scan on b, "+whole),
			"the same steps come in another order [Seq Scan on a] [Seq Scan on a]"},
		{"for some values", planned("x", whole, byIndex), planned("x", whole, whole),
			"a: Index Scan using i became Seq Scan [Index Scan using i on a] [Seq Scan on a]"},
		{"only where a value tips", planned("x", whole, byIndex, byIndex), planned("x", whole, whole, byIndex), ""},
		{"only the values, between invocations", planned("x", whole, byIndex), planned("y", whole, whole), ""},
	} {
		got := ""
		for _, change := range (&result.Verified{Old: test.old, New: test.new}).Plans() {
			got = fmt.Sprint(change.Summary, " ", marked(change.Before), marked(change.After))
		}
		if got != test.want {
			t.Errorf("%s:\n got %s\nwant %s", test.name, got, test.want)
		}
	}
}

func marked(nodes []result.MarkedNode) []string {
	var texts []string
	for _, node := range nodes {
		if node.Changed {
			texts = append(texts, node.String())
		}
	}
	return texts
}

func TestAPlanFindsItsCause(t *testing.T) {
	change := result.PlanChange{StatementID: stream.StatementID{Name: "pay", Command: 3}, Text: "select a from t1 where b = -$1 and c is null order by $2"}
	for cause, want := range map[[2]string]bool{
		{result.CauseStatement, "SELECT a FROM t1 WHERE b = $1 AND c IS NULL ORDER BY 1"}: true,
		{result.CauseStatement, "SELECT a FROM t2 WHERE b = $1 AND c IS NULL ORDER BY 1"}: false,
		{result.CauseStep, "pay: 03: select a"}:                                           true,
		{result.CauseStep, "3: select a"}:                                                 true,
		{result.CauseStep, "other: 3: select a"}:                                          false,
		{result.CauseScript, "pay"}:                                                       true,
	} {
		if got := change.Concerns(result.Cause{Kind: cause[0], Name: cause[1]}); got != want {
			t.Errorf("%v: got %v", cause, got)
		}
	}
}
