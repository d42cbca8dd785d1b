package replay

import (
	"slices"
	"strings"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/options"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/sqlscan"
	"github.com/benchpipe/benchpipe/internal/trace"
)

// variedSettings returns the server's settings that --vary names, in lower case.
func variedSettings(o *options.Options) []string {
	var names []string
	for _, variation := range o.Variations {
		if variation.Kind == options.OfSetting {
			names = append(names, strings.ToLower(variation.Name))
		}
	}
	return names
}

// keepVariedSettings undoes a query's change of a setting that is varied.
// Otherwise an experiment would compare runs that all had the log's value.
func (l *lane) keepVariedSettings(query *trace.Event) {
	for _, name := range l.varied {
		if l.conn != nil && sets(query, name) {
			l.tally.overridden[name] = true
			// A setting's default is the value with which the session connected.
			l.sendOwn(&trace.Event{SQL: `RESET "` + name + `"`, Protocol: trace.Simple})
		}
	}
}

// sets reports whether a query changes a setting, with SET or set_config.
func sets(query *trace.Event, name string) bool {
	isName := func(value *string) bool { return value != nil && strings.EqualFold(*value, name) }
	if !strings.Contains(strings.ToLower(query.SQL), name) && !slices.ContainsFunc(query.Values, isName) {
		return false
	}
	for statement := range sqlscan.Statements(query.SQL) {
		if assigned, _ := sqlscan.Assignment(statement); assigned == name || sqlscan.Has(statement, "set_config") {
			return true
		}
	}
	return false
}
