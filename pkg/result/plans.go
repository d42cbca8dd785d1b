package result

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/benchpipe/benchpipe/pkg/list"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// A PlanChange is a statement whose plan has another shape on the new side.
type PlanChange struct {
	stream.StatementID
	Text    string `json:"text"`
	Summary string `json:"summary"` // one line, for people
	// Generic means that only a prepared statement's plan for any values is concerned.
	Generic bool `json:"generic"`
	// The blocks are those of one call with the same values. They are nil if unknown.
	BlocksBefore *int64       `json:"blocks_before"`
	BlocksAfter  *int64       `json:"blocks_after"`
	Before       []MarkedNode `json:"before"`
	After        []MarkedNode `json:"after"`
}

// A MarkedNode is a node of a plan, which the other side's plan may lack.
type MarkedNode struct {
	stream.PlanNode
	Changed bool `json:"changed"`
}

// Explained returns how many statements have a plan on both sides.
func (v *Verified) Explained() int {
	count := 0
	for _, pair := range v.pairs() {
		if len(pair.old.Plans) > 0 && len(pair.new.Plans) > 0 {
			count++
		}
	}
	return count
}

// Plans returns the plans that changed, by the blocks that they added.
func (v *Verified) Plans() []PlanChange {
	changes := []PlanChange{}
	for _, pair := range v.pairs() {
		if change, changed := v.planChange(pair); changed {
			changes = append(changes, change)
		}
	}
	slices.SortStableFunc(changes, func(a, b PlanChange) int { return int(b.addedBlocks() - a.addedBlocks()) })
	return changes
}

func (c PlanChange) addedBlocks() int64 {
	if c.BlocksBefore == nil || c.BlocksAfter == nil {
		return 0
	}
	return *c.BlocksAfter - *c.BlocksBefore
}

// planChange compares the plans for real values, and then the generic ones. A
// side that does not prepare the statement has only the former to offer.
func (v *Verified) planChange(pair statementPair) (PlanChange, bool) {
	sameValues := v.Old.ID == v.New.ID
	for _, generic := range []bool{false, true} {
		olds := plansOfKind(pair.old.Plans, generic)
		news := plansOfKind(pair.new.Plans, generic)
		if !shapesDiffer(olds, news, sameValues && !pair.new.UnstablePlan) {
			continue
		}
		before, after := greatestChange(olds, news, sameValues)
		change := PlanChange{
			StatementID:  pair.new.StatementID,
			Text:         pair.text(),
			Summary:      summarize(before.nodes, after.nodes),
			Generic:      generic,
			BlocksBefore: before.Blocks,
			BlocksAfter:  after.Blocks,
		}
		if generic {
			change.Summary += " (generic plan)"
		}
		change.Before, change.After = markChanges(before.nodes, after.nodes)
		return change, true
	}
	return PlanChange{}, false
}

// A sampledPlan is the plan of one call.
type sampledPlan struct {
	stream.PlanSample
	nodes []stream.PlanNode
}

// plansOfKind returns the generic plans or the others, or else all that there are.
func plansOfKind(plans []stream.Plan, generic bool) []sampledPlan {
	hasKind := slices.ContainsFunc(plans, func(p stream.Plan) bool { return p.Generic == generic })
	var sampled []sampledPlan
	for _, plan := range plans {
		if plan.Generic != generic && hasKind {
			continue
		}
		for _, sample := range plan.Samples {
			sampled = append(sampled, sampledPlan{sample, plan.Nodes})
		}
	}
	return sampled
}

func hasShape(plans []sampledPlan, nodes []stream.PlanNode) bool {
	return slices.ContainsFunc(plans, func(p sampledPlan) bool { return slices.Equal(p.nodes, nodes) })
}

// shapesDiffer reports whether a statement's plans have changed. If its calls can
// be matched, one of them must have a shape that the other side never uses, since
// equal databases differ in where a value tips from one plan to another. Otherwise
// the sides must have no shape in common.
func shapesDiffer(olds, news []sampledPlan, byCall bool) bool {
	if len(olds) == 0 || len(news) == 0 {
		return false
	}
	if !byCall {
		return !slices.ContainsFunc(news, func(p sampledPlan) bool { return hasShape(olds, p.nodes) })
	}
	for _, before := range olds {
		for _, after := range news {
			if before.Call == after.Call && (!hasShape(olds, after.nodes) || !hasShape(news, before.nodes)) {
				return true
			}
		}
	}
	return false
}

// greatestChange returns the call whose plans differ most in their blocks. Without
// calls in common it returns each side's first, whose blocks are then for other values.
func greatestChange(olds, news []sampledPlan, sameValues bool) (before, after sampledPlan) {
	before = olds[0]
	after = news[0]
	greatest := int64(-1)
	for _, old := range olds {
		for _, current := range news {
			if !sameValues || old.Call != current.Call || slices.Equal(old.nodes, current.nodes) {
				continue
			}
			added := PlanChange{BlocksBefore: old.Blocks, BlocksAfter: current.Blocks}.addedBlocks()
			if size := max(added, -added); size > greatest {
				greatest = size
				before = old
				after = current
			}
		}
	}
	return before, after
}

// summarize says in one line what is most telling: how tables are read, or else
// which other steps came or went.
func summarize(before, after []stream.PlanNode) string {
	const mostTables = 3
	var tables []string
	for _, node := range slices.Concat(before, after) {
		if node.Table != "" && !slices.Contains(tables, node.Table) {
			tables = append(tables, node.Table)
		}
	}
	var changes []string
	for _, table := range tables {
		if change := describeSwap(stepsOn(before, table), stepsOn(after, table)); change != "" {
			changes = append(changes, table+": "+change)
		}
	}
	if more := len(changes) - mostTables; more > 0 {
		changes = append(changes[:mostTables], fmt.Sprintf("and %d more", more))
	}
	if len(changes) > 0 {
		return strings.Join(changes, "; ")
	}
	if change := describeSwap(stepsOn(before, ""), stepsOn(after, "")); change != "" {
		return change
	}
	return "the same steps come in another order"
}

// stepsOn describes the nodes that act on a table, or those that act on none. A
// bitmap scan is described by the indexes below it.
func stepsOn(nodes []stream.PlanNode, table string) []string {
	var steps []string
	for i, node := range nodes {
		if node.Table != table || node.Table == "" && strings.HasPrefix(node.Operation, "Bitmap") {
			continue
		}
		var indexes []string
		if node.Index != "" {
			indexes = append(indexes, node.Index)
		}
		for _, below := range nodes[i+1:] {
			if below.Depth <= node.Depth || !strings.HasSuffix(node.Operation, "Bitmap Heap Scan") {
				break
			}
			if below.Table == "" && below.Index != "" && !slices.Contains(indexes, below.Index) {
				indexes = append(indexes, below.Index)
			}
		}
		step := node.Operation
		if len(indexes) > 0 {
			step += " using " + strings.Join(indexes, " and ")
		}
		steps = append(steps, step)
	}
	return steps
}

// describeSwap says which steps went and which came. It is empty if none did.
func describeSwap(before, after []string) string {
	gone := listSteps(without(before, after))
	come := listSteps(without(after, before))
	switch {
	case gone != "" && come != "":
		return gone + " became " + come
	case gone != "":
		return gone + " was dropped"
	case come != "":
		return come + " was added"
	}
	return ""
}

// without takes one of the steps away for each that others has.
func without(steps, others []string) []string {
	rest := slices.Clone(steps)
	for _, other := range others {
		if i := slices.Index(rest, other); i >= 0 {
			rest = slices.Delete(rest, i, i+1)
		}
	}
	return rest
}

func listSteps(steps []string) string {
	const mostSteps = 3
	var distinct []string
	for _, step := range steps {
		distinct = list.AppendNew(distinct, step)
	}
	if len(distinct) > mostSteps {
		distinct = append(distinct[:mostSteps], "more")
	}
	return strings.Join(distinct, " + ")
}

// markChanges marks the nodes that are not in the longest sequence that both
// plans have. A node that only moved deeper, below a new one, is not marked.
func markChanges(before, after []stream.PlanNode) (olds, news []MarkedNode) {
	alike := func(i, j int) bool {
		node := before[i]
		node.Depth = after[j].Depth
		return node == after[j]
	}
	// common[i][j] is the length of that sequence in before[i:] and after[j:].
	common := make([][]int, len(before)+1)
	for i := len(before); i >= 0; i-- {
		common[i] = make([]int, len(after)+1)
		for j := len(after) - 1; j >= 0 && i < len(before); j-- {
			common[i][j] = max(common[i+1][j], common[i][j+1])
			if alike(i, j) {
				common[i][j] = common[i+1][j+1] + 1
			}
		}
	}
	onlyDepthsDiffer := common[0][0] == len(before) && len(before) == len(after)
	for i, j := 0, 0; i < len(before) || j < len(after); {
		switch {
		case i < len(before) && j < len(after) && alike(i, j):
			moved := onlyDepthsDiffer && before[i].Depth != after[j].Depth
			olds = append(olds, MarkedNode{before[i], moved})
			news = append(news, MarkedNode{after[j], moved})
			i++
			j++
		case j == len(after) || i < len(before) && common[i+1][j] >= common[i][j+1]:
			olds = append(olds, MarkedNode{before[i], true})
			i++
		default:
			news = append(news, MarkedNode{after[j], true})
			j++
		}
	}
	return olds, news
}

// Concerns reports whether a cause is the changed statement, or its step or script.
func (c PlanChange) Concerns(cause Cause) bool {
	switch cause.Kind {
	case CauseStatement:
		return c.Text != "" && skeleton(c.Text) == skeleton(cause.Name)
	case CauseStep:
		// The name is "SCRIPT: NUMBER: TEXT", or lacks the script if that is the only one.
		number, _, _ := strings.Cut(strings.TrimPrefix(cause.Name, c.Name+": "), ":")
		return strings.TrimLeft(number, "0") == fmt.Sprint(c.Command)
	case CauseScript:
		return cause.Name == c.Name
	}
	return false
}

// notInSkeleton matches values, and the punctuation that may go with them.
var notInSkeleton = regexp.MustCompile(`\$\d+|\b(\d+|true|false|null)\b|[\s,;.+-]`)

// skeleton is equal for a statement's text in a verification and in the server's
// statistics, which differ in what they take for a value.
func skeleton(sql string) string { return notInSkeleton.ReplaceAllString(strings.ToLower(sql), "") }
