package shape

import (
	"fmt"
	"slices"

	"github.com/benchpipe/benchpipe/cmd/bench-capture/internal/statement"
)

// PathSetup belongs in the session's set-up if the scripts set the search_path.
const PathSetup = `\set current_search_path 'unknown'`

// PathsDiffer reports whether one search_path for all clients would change what
// some transactions mean. That one is the sessions' commonest, or else the default.
func PathsDiffer(shapes []*Shape, setsCommonest bool) bool {
	var common statement.Value
	if !setsCommonest {
		common = statement.Null
	}
	for _, s := range shapes {
		for _, observed := range s.sample {
			switch path := statement.Value(observed.next()); {
			case path == unknownPath:
			case common == "":
				common = path
			case path != common:
				return true
			}
		}
	}
	return false
}

// unknownPath stands in an observation if the log does not show the session's search_path.
const unknownPath statement.Value = "?"

// setPath returns the commands that give a client the search_path of its
// transaction. They send nothing if it has that already. NULL is the default.
func (w *writer) setPath(paths []statement.Value) string {
	// A session that began before the log most likely had the path of the others, if they agree.
	presumed := statement.Null
	isSet := func(path statement.Value) bool { return path != unknownPath && path != statement.Null }
	if first := slices.IndexFunc(paths, isSet); first >= 0 {
		presumed = paths[first]
	}
	if slices.ContainsFunc(paths, func(path statement.Value) bool { return isSet(path) && path != presumed }) {
		presumed = statement.Null
	}
	for i, path := range paths {
		if path == unknownPath {
			paths[i] = presumed
		}
	}
	return fmt.Sprintf(`\if coalesce('=' || :%[1]s, 'default') <> :current_search_path
SELECT set_config('search_path', :'%[1]s', false);
\set current_search_path coalesce('=' || :%[1]s, 'default')
\endif
`, w.variable(w.main, "search_path", paths))
}
