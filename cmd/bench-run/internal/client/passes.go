package client

import (
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/sqlscan"
	"github.com/benchpipe/benchpipe/internal/script"
)

// nextScript returns the index of the script to run next.
func (c *Client) nextScript() int {
	if c.InPasses {
		return c.placeInPass()
	}
	return c.chooseScript(c.Workload)
}

func (c *Client) placeInPass() int { return int(c.recorded % int64(len(c.Workload.Scripts))) }

// mustFinishPass reports whether the client is in the middle of a pass, which the
// end of a timed run does not cut short: all queries then have equally many calls.
func (c *Client) mustFinishPass() bool {
	return c.InPasses && c.placeInPass() > 0 && c.worker.Context().Err() == nil && c.worker.Now() < c.finalDeadline()
}

// endQuery keeps what a query did to its session from the queries after it. The
// next one connects anew, before its clock starts.
func (c *Client) endQuery() {
	if !c.script.changesSession {
		return
	}
	// A query that overrides a varied setting must still be found out.
	if c.Inspector != nil && c.isIdle() && c.worker.Context().Err() == nil {
		c.task.SetDeadline(c.worker.Now() + inspectionLimit)
		c.Inspector(c.query)
	}
	c.disconnectTimed()
}

// changesSession reports whether a script may leave a setting, a temporary
// object, a cursor or a prepared statement behind.
func changesSession(s *script.Script) bool {
	for i := range s.Commands {
		if s.Commands[i].Kind != script.SQL {
			continue
		}
		for rest := s.Commands[i].Text; rest != ""; {
			var statement string
			statement, rest = sqlscan.CutStatement(rest, false)
			first, others := sqlscan.CutToken(statement)
			second, _ := sqlscan.CutToken(others)
			switch {
			case sqlscan.Is(first, "set") && !sqlscan.Is(second, "local", "transaction", "constraints"),
				sqlscan.Is(first, "reset", "discard", "prepare", "declare", "listen", "load"),
				sqlscan.Has(statement, "create", "into") && sqlscan.Has(statement, "temp", "temporary", "pg_temp"),
				sqlscan.Has(statement, "set_config"):
				return true
			}
		}
	}
	return false
}
