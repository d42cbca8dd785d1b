package traffic

import "github.com/benchpipe/benchpipe/cmd/bench-capture/internal/statement"

// A sessionContext decides which tables a session's statements mean, and which of their rows they see.
type sessionContext struct {
	// path is the search_path, or statement.Null for the default. It is empty if the log has not shown it.
	path             statement.Value
	hasRole          bool
	hasAuthorization bool
}

func (c *sessionContext) apply(change statement.ContextChange) {
	if change.SetsPath {
		c.path = change.Path
	}
	if change.SetsRole {
		c.hasRole = change.HasRole
	}
	if change.SetsAuthorization {
		c.hasAuthorization = change.HasAuthorization
	}
}

// followContext notes under what a statement of the open transaction ran, and
// then what it changed. A script has one search_path, and no role.
func (s *sessionState) followContext(next *statement.Statement) {
	t := s.open
	if next.Kind == statement.Work {
		switch {
		case next.Context.SetsPath, t.hasWork && t.SearchPath != s.context.path:
			t.leaveOut(ChangesPath)
		case s.context.hasRole || s.context.hasAuthorization:
			t.leaveOut(UnderRole)
		}
		t.hasWork = true
		t.SearchPath = s.context.path
	}
	s.context.apply(next.Context)
	if next.Kind == statement.Rollback {
		s.context = s.committedContext
	}
}
