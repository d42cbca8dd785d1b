package verify

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"hash/maphash"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/sqlscan"
	"github.com/benchpipe/benchpipe/pkg/list"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

const (
	// firstExplained is for how many different values a statement is explained at
	// first. After those, it is at ever longer intervals, since tables may grow.
	firstExplained = 8
	// mostNodes of a plan are kept.
	mostNodes = 400
)

// IsSampled picks ever fewer from a sequence that is numbered from 0: the first and the powers of two.
func IsSampled(number int) bool { return number&(number-1) == 0 }

// A planNode is what is taken from EXPLAIN. The rest holds costs and literals.
type planNode struct {
	Type        string   `json:"Node Type"`
	Parallel    bool     `json:"Parallel Aware"`
	JoinType    string   `json:"Join Type"`
	Strategy    string   `json:"Strategy"`
	PartialMode string   `json:"Partial Mode"`
	Operation   string   `json:"Operation"`
	Direction   string   `json:"Scan Direction"`
	Role        string   `json:"Parent Relationship"`
	Schema      string   `json:"Schema"`
	Relation    string   `json:"Relation Name"`
	Index       string   `json:"Index Name"`
	Arbiters    []string `json:"Conflict Arbiter Indexes"`

	SharedHit  int64 `json:"Shared Hit Blocks"`
	SharedRead int64 `json:"Shared Read Blocks"`
	LocalHit   int64 `json:"Local Hit Blocks"`
	LocalRead  int64 `json:"Local Read Blocks"`
	TempRead   int64 `json:"Temp Read Blocks"`

	Children []*planNode `json:"Plans"`
}

// explain records the plans of a statement that is about to run, if its values are new.
func (s *Session) explain(ctx context.Context, id stream.StatementID, r request, parsed *syntax) error {
	record := s.pass.record(id)
	if len(record.explained) >= firstExplained && !IsSampled(len(record.calls)) {
		return nil
	}
	values := maphash.String(hashSeed, r.withValues())
	if slices.Contains(record.explained, values) {
		return nil
	}
	record.explained = append(record.explained, values)

	kinds := []bool{false} // whether the plan is generic
	switch {
	case !r.prepared || len(r.values) == 0 || s.planCacheMode == "force_custom_plan":
	case s.planCacheMode == "force_generic_plan":
		kinds = []bool{true}
	case len(record.explained) == 1:
		kinds = []bool{false, true}
	}
	for _, generic := range kinds {
		if err := s.explainAs(ctx, id, r, parsed, generic); err != nil && refusal(s.conn, err) == nil {
			return err
		}
	}
	return nil
}

// explainAs records one plan. The server refuses that if the statement itself is going to fail.
func (s *Session) explainAs(ctx context.Context, id stream.StatementID, r request, parsed *syntax, generic bool) error {
	record := s.pass.record(id)
	root, err := s.askForPlan(ctx, r, generic, "", "")
	if err != nil {
		return err
	}
	shape := shaper{indexes: &s.pass.indexes, record: record, name: id.Name}
	nodes := shape.nodes(root, 0, "")
	nodes = nodes[:min(len(nodes), mostNodes)]
	if record.readsCatalog && len(record.tables) == 0 {
		return nil // No two servers have the same catalogs, and no user tunes them.
	}

	sample := stream.PlanSample{Call: len(record.calls)}
	// An INSERT's blocks say little, and running it twice would use up its sequence's
	// numbers. The second pass over the first side needs no blocks, but must write alike.
	changesRows := sqlscan.Is(r.firstWord(), "update", "delete")
	if len(record.tables) > 0 && !parsed.takesAdvisory && (changesRows || !parsed.writes && !s.pass.isRepeat) {
		settings := "SET LOCAL transaction_read_only = on;"
		if changesRows || parsed.locks {
			settings = ""
		}
		root, err = s.askForPlan(ctx, r, generic, "ANALYZE, BUFFERS, TIMING OFF,", settings)
		if err == nil {
			sample.Blocks = new(root.SharedHit + root.SharedRead + root.LocalHit + root.LocalRead + root.TempRead)
		}
	}

	i := slices.IndexFunc(record.plans, func(p stream.Plan) bool { return p.Generic == generic && slices.Equal(p.Nodes, nodes) })
	if i < 0 {
		i = len(record.plans)
		record.plans = append(record.plans, stream.Plan{Generic: generic, Nodes: nodes})
	}
	record.plans[i].Samples = append(record.plans[i].Samples, sample)
	return err
}

// askForPlan runs EXPLAIN with further options, under settings of its own.
func (s *Session) askForPlan(ctx context.Context, r request, generic bool, options, settings string) (*planNode, error) {
	const name = "benchpipe_verify"
	explain := "EXPLAIN (" + options + " VERBOSE, COSTS OFF, FORMAT JSON) "
	var result *pgconn.Result
	isPrepared := false
	err := aside(ctx, s.conn, settings, func() error {
		if !generic {
			result = r.send(ctx, s.conn, explain+r.sql).Read()
			return result.Err
		}
		if _, err := s.conn.Prepare(ctx, name, r.sql, r.types); err != nil {
			return err
		}
		isPrepared = true
		if err := exec(ctx, s.conn, "SET LOCAL plan_cache_mode = force_generic_plan"); err != nil {
			return err
		}
		literals := make([]string, len(r.values))
		for i := range literals {
			literals[i] = r.literal(i)
		}
		result = s.conn.ExecParams(ctx, explain+"EXECUTE "+name+"("+strings.Join(literals, ", ")+")", nil, nil, nil, nil).Read()
		return result.Err
	})
	if isPrepared && !s.conn.IsClosed() {
		err = cmp.Or(err, s.conn.Deallocate(ctx, name))
	}
	if err != nil {
		return nil, err
	}
	// A rule can turn a statement into several, or into none. Those without a plan are strings.
	var statements []json.RawMessage
	if len(result.Rows) != 1 || json.Unmarshal(result.Rows[0][0], &statements) != nil {
		return nil, fmt.Errorf("the server's answer to %s is not PostgreSQL's", explain)
	}
	for _, statement := range statements {
		var explained struct{ Plan *planNode }
		if json.Unmarshal(statement, &explained) == nil && explained.Plan != nil {
			return explained.Plan, nil
		}
	}
	return &planNode{Type: "Result"}, nil
}

// A shaper reduces a plan to what versions of the server have in common, and notes
// what the plan says of its statement.
type shaper struct {
	indexes *indexUsage
	record  *statement
	name    string // of the script
}

// nodes returns the shape of a node and its children. A bitmap scan's index is in its parent's schema.
func (sh shaper) nodes(n *planNode, depth int, schema string) []stream.PlanNode {
	schema = cmp.Or(n.Schema, schema)
	node := stream.PlanNode{Depth: depth, Operation: n.operation()}
	switch {
	case n.Relation == "":
	case schema == "pg_catalog" || schema == "information_schema":
		node.Table = n.Relation
		sh.record.readsCatalog = true
	default:
		node.Table = sh.indexes.use(schema, n.Relation, sh.name)
		sh.record.tables = list.AppendNew(sh.record.tables, node.Table)
	}
	if n.Index != "" {
		node.Index = sh.indexes.use(schema, n.Index, sh.name)
	}
	for _, arbiter := range n.Arbiters {
		sh.indexes.use(schema, arbiter, sh.name)
	}
	sh.record.aggregates = sh.record.aggregates || n.Type == "Aggregate" || n.Type == "WindowAgg"
	// The planner puts a limit of its own below min() and max().
	sh.record.limits = sh.record.limits || n.Type == "Limit" && n.Role != "InitPlan"

	// A node that only passes rows on comes and goes between versions. So does the
	// place where a subquery that runs once is attached, and those go to the end.
	isAppend := n.Type == "Append" || n.Type == "Merge Append"
	hasInput := slices.ContainsFunc(n.Children, func(child *planNode) bool { return !child.isSubquery() })
	var nodes []stream.PlanNode
	if isIdle := hasInput && (n.Type == "Result" || n.Type == "Subquery Scan"); !isIdle {
		nodes = append(nodes, node)
		depth++
	}
	var branches [][]stream.PlanNode
	for _, subqueries := range []bool{false, true} {
		for _, child := range n.Children {
			if child.isSubquery() != subqueries {
				continue
			}
			branch := sh.nodes(child, depth, schema)
			// Partitions that are read alike count once, however many the values select.
			if !isAppend || !slices.ContainsFunc(branches, func(b []stream.PlanNode) bool { return slices.Equal(b, branch) }) {
				branches = append(branches, branch)
			}
		}
	}
	return append(nodes, slices.Concat(branches...)...)
}

func (n *planNode) isSubquery() bool { return n.Role == "InitPlan" || n.Role == "SubPlan" }

// operation names the node as EXPLAIN's text does.
func (n *planNode) operation() string {
	name := n.Type
	switch {
	case n.Type == "ModifyTable":
		name = n.Operation
	case n.Type == "Aggregate" || n.Type == "SetOp":
		name = map[string]string{"Sorted": "Group", "Hashed": "Hash", "Mixed": "Mixed"}[n.Strategy] + n.Type
	case n.JoinType != "" && n.JoinType != "Inner":
		name = strings.TrimSuffix(n.Type, " Join") + " " + n.JoinType + " Join"
	case n.Direction == "Backward":
		name += " Backward"
	}
	if n.PartialMode == "Partial" || n.PartialMode == "Finalize" {
		name = n.PartialMode + " " + name
	}
	if n.Parallel {
		name = "Parallel " + name
	}
	return name
}
