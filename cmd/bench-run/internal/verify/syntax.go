package verify

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/sqlscan"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// A kind is what a statement is to the pass.
type kind uint8

const (
	blank     kind = iota // only space and comments
	plannable             // EXPLAIN takes it
	utility
	copying
	setting    // SET, SAVEPOINT and others that have no answer
	setsMode   // SET TRANSACTION
	opensBlock // BEGIN
	commits    // COMMIT, or PREPARE TRANSACTION
	rollsBack  // ROLLBACK, but not to a savepoint
)

func (k kind) isControl() bool { return k == blank || k >= setting }

func kindOf(sql string) kind {
	first, rest := sqlscan.CutToken(sql)
	second, _ := sqlscan.CutToken(rest)
	switch {
	case first == "":
		return blank
	case sqlscan.Is(first, "select", "insert", "update", "delete", "merge", "with", "values", "table", "execute", "declare", "("):
		return plannable
	case sqlscan.Is(first, "copy"):
		return copying
	case sqlscan.Is(first, "begin", "start"):
		return opensBlock
	case sqlscan.Is(first, "commit", "rollback") && sqlscan.Is(second, "prepared"):
		return utility
	case sqlscan.Is(first, "commit", "end"), sqlscan.Is(first, "prepare") && sqlscan.Is(second, "transaction"):
		return commits
	case sqlscan.Is(first, "rollback", "abort") && !sqlscan.Has(rest, "to"):
		return rollsBack
	case sqlscan.Is(first, "set") && sqlscan.Has(rest, "transaction", "transaction_isolation"):
		return setsMode
	case sqlscan.Is(first, "set", "reset", "savepoint", "release", "rollback", "abort", "deallocate", "prepare", "close"):
		return setting
	}
	return utility
}

// traits are what a statement's text says of how far its answer is determined.
type traits struct {
	// ordered means that the statement asks for its rows in an order.
	ordered bool
	// choice is CauseTies or CauseLimit if the server may choose among rows, or
	// among their orders.
	choice stream.MismatchCause
	// selects means that the choice is of rows, and not only of their order.
	selects bool
	// innerChoice means that it is within a subquery or a window, where it can
	// change even the number of rows.
	innerChoice bool

	writes        bool
	locks         bool // rows, by FOR UPDATE and its kin
	takesAdvisory bool
	gathers       bool // it has an aggregate that lists its input, such as string_agg
	sums          bool
	drawsRandom   bool
	readsCatalog  bool // or something else that no two servers share
	asksIdentity  bool // as current_user does, which an application's query may do too
	// variesByRow means that it calls a function, such as clock_timestamp, that gives each row a new value.
	variesByRow bool
	// randomColumns has the result's column for each random draw, or noColumn.
	randomColumns []int
}

// noColumn stands for a place outside the select list, or one that a * makes unknown.
const noColumn = -1

// A scope is the whole statement, or what stands between two parentheses.
type scope struct {
	isQuery    bool
	ordered    bool
	limited    bool
	distinctOn bool
	// orderEnd is where further sort keys would go, or 0 until that is known.
	orderEnd int

	inSelectList bool
	columns      int
	hasStar      bool
}

// A syntax is a statement with its traits.
type syntax struct {
	traits
	sql string
	top scope
	// choosers are the subqueries that take only some of their rows.
	choosers []scope
	// breakable is unset if further sort keys cannot remove every choice.
	breakable bool
}

var (
	gatherers       = []string{"array_agg", "string_agg", "json_agg", "jsonb_agg", "json_object_agg", "jsonb_object_agg", "xmlagg", "json_arrayagg", "json_objectagg", "array"}
	rankers         = []string{"row_number", "ntile", "lag", "lead", "first_value", "last_value", "nth_value", "any_value", "mode"}
	summers         = []string{"sum", "avg", "stddev", "stddev_pop", "stddev_samp", "variance", "var_pop", "var_samp", "corr", "covar_pop", "covar_samp"}
	randomFunctions = []string{"random", "random_normal", "array_shuffle", "array_sample"}
	perRowFunctions = []string{"clock_timestamp", "timeofday", "nextval", "gen_random_uuid", "uuidv4", "uuidv7", "uuid_generate_v1", "uuid_generate_v4"}
	// Unlike other functions whose names begin with "pg_", these say nothing about the server.
	innocentPrefixes = []string{"pg_sleep", "pg_advisory", "pg_try_advisory", "pg_notify", "pg_typeof", "pg_input_", "pg_size_pretty"}
	systemWords      = []string{"information_schema", "ctid", "xmin", "xmax", "tableoid", "current_database", "current_catalog",
		"inet_server_addr", "inet_server_port", "inet_client_addr", "inet_client_port", "txid_current"}
	identityWords = []string{"current_schema", "current_schemas", "current_setting", "current_user", "session_user", "current_role",
		"user", "system_user", "oid", "regclass", "regtype", "regproc", "to_regclass", "to_regtype", "obj_description", "col_description"}
)

// parse reads as much of one statement as its keywords and parentheses show.
func parse(sql string) *syntax {
	s := &syntax{sql: sql, breakable: true}
	first, _ := sqlscan.CutToken(sql)
	s.readsCatalog = sqlscan.Is(first, "show", "explain")
	open := []scope{{isQuery: sqlscan.Is(first, "select", "with", "values", "table", "(")}}
	previous := ""
	end := 0 // of the previous token
	for token, rest := sqlscan.CutToken(sql); token != ""; token, rest = sqlscan.CutToken(rest) {
		word := strings.ToLower(token)
		next, _ := sqlscan.CutToken(rest)
		s.noteWord(previous, word, strings.ToLower(next), open[0].column())
		switch {
		case word == "(" || word == "[":
			open = append(open, scope{})
		case (word == ")" || word == "]") && len(open) > 1:
			s.closeInner(open[len(open)-1], end)
			open = open[:len(open)-1]
		case previous != "." && previous != "as":
			open[len(open)-1].follow(previous, word, strings.ToLower(next), end)
		case word == "*":
			open[len(open)-1].hasStar = true
		case word == "select": // As in DECLARE ... AS SELECT.
			open[len(open)-1].follow(previous, word, "", end)
		}
		previous = word
		end = len(sql) - len(rest)
	}
	s.top = open[0]
	s.top.orderEnd = cmp.Or(s.top.orderEnd, end)
	s.ordered = s.top.ordered && !s.writes
	s.selects = s.top.limited || s.top.distinctOn
	if s.top.ordered || s.selects {
		s.choice = cmp.Or(s.choice, s.top.choice())
	}
	if sqlscan.Is(first, "fetch") {
		// Which rows a cursor gives next is up to a query that this statement does not show.
		s.choice = stream.CauseLimit
		s.selects = true
	}
	s.breakable = s.breakable && s.choice != "" && !s.writes && !s.takesAdvisory && sqlscan.Is(first, "select", "with", "values", "table", "(")
	return s
}

// noteWord notes what a word means wherever it stands. column is the result's column that it is part of.
func (s *syntax) noteWord(previous, word, next string, column int) {
	isCall := next == "("
	startsWith := func(prefix string) bool { return strings.HasPrefix(word, prefix) }
	switch {
	case previous == "for" && (word == "update" || word == "share" || word == "no" || word == "key"):
		s.locks = true
	case word == "update" && previous != "key", word == "insert", word == "delete", word == "merge":
		s.writes = true
	case isCall && slices.Contains(gatherers, word):
		s.gathers = true
	case isCall && slices.Contains(rankers, word):
		s.choice = stream.CauseTies
		s.innerChoice = true
		s.breakable = false
	case isCall && (slices.Contains(summers, word) || startsWith("regr_")):
		s.sums = true
	case isCall && slices.Contains(randomFunctions, word), word == "tablesample":
		s.drawsRandom = true
		s.randomColumns = append(s.randomColumns, column)
	case isCall && slices.Contains(perRowFunctions, word):
		s.variesByRow = true
	case startsWith("pg_") && word != "pg_catalog" && !slices.ContainsFunc(innocentPrefixes, startsWith), slices.Contains(systemWords, word),
		isCall && word == "version":
		s.readsCatalog = true
	case slices.Contains(identityWords, word):
		s.asksIdentity = true
	}
	s.takesAdvisory = s.takesAdvisory || isCall && strings.Contains(word, "advisory")
}

// follow takes a token that stands in the scope itself. end is that of the token before it.
func (sc *scope) follow(previous, word, next string, end int) {
	switch word {
	case "select":
		sc.isQuery = true
		sc.inSelectList = true
		sc.columns = 1
		sc.orderEnd = 0
	case "distinct":
		sc.distinctOn = sc.distinctOn || next == "on"
	case "from", "where", "union", "except", "intersect":
		sc.inSelectList = sc.inSelectList && previous == "distinct" // IS DISTINCT FROM
	case "order":
		sc.ordered = sc.ordered || next == "by"
		sc.inSelectList = false
	case ",":
		if sc.inSelectList {
			sc.columns++
		}
	case "*":
		sc.hasStar = sc.hasStar || sc.inSelectList && (next == "from" || next == ",")
	case "limit", "offset", "fetch", "for":
		if sc.isQuery {
			isIdle := next == "all" || word == "offset" && next == "0"
			sc.limited = sc.limited || word != "for" && !isIdle
			sc.orderEnd = cmp.Or(sc.orderEnd, end)
		}
	}
}

// column returns the number, from 0, of the column that is being read, or noColumn.
func (sc *scope) column() int {
	if !sc.inSelectList || sc.hasStar {
		return noColumn
	}
	return sc.columns - 1
}

func (sc *scope) choice() stream.MismatchCause {
	if sc.ordered || sc.distinctOn {
		return stream.CauseTies
	}
	return stream.CauseLimit
}

// closeInner notes a scope that has ended. A subquery's order matters only if it selects rows.
func (s *syntax) closeInner(inner scope, end int) {
	if !inner.isQuery || !inner.limited && !inner.distinctOn {
		return
	}
	inner.orderEnd = cmp.Or(inner.orderEnd, end)
	s.choosers = append(s.choosers, inner)
	s.choice = cmp.Or(s.choice, inner.choice())
	s.innerChoice = true
	s.breakable = s.breakable && !inner.hasStar
}

// withTiesBroken returns a breakable statement with its own columns as further
// sort keys, so that only rows that look alike can tie. topColumns are the numbers
// of the result's columns to sort by.
func (s *syntax) withTiesBroken(topColumns []int) string {
	var rewritten strings.Builder
	done := 0
	insert := func(sc scope, columns []int) {
		var keys []string
		for _, column := range columns {
			keys = append(keys, strconv.Itoa(column))
		}
		lead := " ORDER BY "
		if sc.ordered {
			lead = ", "
		}
		fmt.Fprintf(&rewritten, "%s%s%s ", s.sql[done:sc.orderEnd], lead, strings.Join(keys, ", "))
		done = sc.orderEnd
	}
	scopes := slices.Clone(s.choosers)
	if s.top.ordered || s.selects {
		top := s.top
		top.columns = -1
		scopes = append(scopes, top)
	}
	slices.SortFunc(scopes, func(a, b scope) int { return a.orderEnd - b.orderEnd })
	for _, sc := range scopes {
		columns := topColumns
		if sc.columns >= 0 {
			columns = nil
			for column := range sc.columns {
				columns = append(columns, column+1)
			}
		}
		insert(sc, columns)
	}
	return rewritten.String() + s.sql[done:]
}
