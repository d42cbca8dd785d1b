package mix

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/client"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/experiment"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/server"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/sqlscan"
	"github.com/benchpipe/benchpipe/internal/expr"
	"github.com/benchpipe/benchpipe/internal/script"
	"github.com/benchpipe/benchpipe/pkg/load"
)

// mostCommands is how many commands a run records the work of. More could make
// its #end line too long to read.
const mostCommands = 5000

// An sqlCommand is one whose work is recorded.
type sqlCommand struct {
	script *client.Script
	index  int // in the script
	uses   sqlscan.Uses
}

// A survey is what is known of the scripts' work on a database before they run.
type survey struct {
	commands []sqlCommand
	census   server.Census // empty if none was taken
}

// survey finds what the commands do, and notes the rows of the tables that they
// read. Runs change those, so a target's first census stands for the whole
// experiment, unless --before-each prepares the data for each run.
func (w *Work) survey(ctx context.Context, db *experiment.Database, conn *pgconn.PgConn, scale int) survey {
	workload := w.options.Workload(db.Protocol)
	variables := w.startingVariables(db, scale)
	var s survey
	var allUses []sqlscan.Uses
	for _, owner := range workload.Scripts {
		for i := range owner.Commands {
			command := &owner.Commands[i]
			if command.Kind != script.SQL || len(s.commands) == mostCommands {
				continue
			}
			var uses sqlscan.Uses
			if owner.Weight > 0 {
				uses = sqlscan.FindUses(textToScan(command, variables))
			}
			s.commands = append(s.commands, sqlCommand{script: owner, index: i, uses: uses})
			allUses = append(allUses, uses)
		}
	}
	if !w.takesCensus() {
		return s
	}
	preamble := visibilityPreamble(workload.SessionInit, variables)
	key := fmt.Sprintf("%q %q %q %q %v", db.Target, db.Settings["search_path"], db.Settings["role"], preamble, allUses)
	if _, taken := w.censuses[key]; !taken || w.options.BeforeEach != "" {
		w.censuses[key] = server.TakeCensus(ctx, conn, preamble, allUses)
	}
	s.census = w.censuses[key]
	return s
}

// takesCensus reports whether the tables' rows are worth their queries. They go
// only into the stream, and one shard's are enough. A single run of the built-in
// scripts sends what pgbench sends; its scale says how large the tables are.
func (w *Work) takesCensus() bool {
	o := w.options
	anyOwnScript := slices.ContainsFunc(w.workload().Scripts, func(s *client.Script) bool { return !s.Builtin })
	return w.Streaming && o.Leads() && (anyOwnScript || o.Sweeping())
}

// textToScan returns a command's SQL with the values that its variables start
// with, since one may name a table.
func textToScan(command *script.Command, variables *expr.Env) string {
	if len(command.Params) > 0 && !command.Varies {
		return command.Text // A parameter cannot name a table.
	}
	return string(command.AppendSQL(nil, variables))
}

// visibilityPreamble returns the statements of a session's set-up that decide
// which tables it finds. The others may have effects, and must not run once more.
func visibilityPreamble(sessionInit *script.Script, variables *expr.Env) string {
	if sessionInit == nil {
		return ""
	}
	var preamble strings.Builder
	for i := range sessionInit.Commands {
		command := &sessionInit.Commands[i]
		if command.Kind != script.SQL {
			continue
		}
		for statement := range sqlscan.Statements(textToScan(command, variables)) {
			setting, _ := sqlscan.Assignment(statement)
			if slices.Contains([]string{"search_path", "schema", "role"}, setting) || sqlscan.Has(statement, "set_config") {
				preamble.WriteString(statement + "\n;") // It may end in a comment.
			}
		}
	}
	return preamble.String()
}

// recordWork adds to a run what each SQL command did, and the tables that they read.
func (l *scriptLoad) recordWork(result *load.Result) {
	census := l.survey.census
	resized := map[string]bool{}
	for _, table := range census.Tables {
		resized[table.Name] = table.Resized
	}
	result.Details.Tables = census.Tables
	for i, command := range l.survey.commands {
		work := l.measurement.State.Work(command.script, command.index)
		work.Write = command.uses.Writes
		if census.Reads != nil {
			work.Reads = slices.DeleteFunc(slices.Clone(census.Reads[i]), func(table string) bool { return !resized[table] })
			work.Reads = slices.Compact(slices.Sorted(slices.Values(work.Reads)))
		}
		result.Details.Work = append(result.Details.Work, work)
	}
}
