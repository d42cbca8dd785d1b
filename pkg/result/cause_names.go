package result

import (
	"maps"
	"regexp"
	"slices"
	"strings"
)

// WaitNames give the wait events of some runs the names under which they are
// compared, so that one event has one name whatever the server's version.
type WaitNames map[string]string

// renamedWaits has, in lower case, the events whose names changed between
// PostgreSQL 13 and 18 in more than their case.
var renamedWaits = map[string]string{
	"lwlock/bufferio":             "ipc/bufferio",
	"client/walreceiverwaitstart": "ipc/walreceiverwaitstart",
	"io/relationmapsync":          "io/relationmapreplace",
	"ipc/hashgrowbatchesallocate": "ipc/hashgrowbatchesreallocate",
	"ipc/hashgrowbucketsallocate": "ipc/hashgrowbucketsreallocate",
	"io/aioiocompletion":          "io/datafileread", // From 18 a session waits for most reads there.
}

// NameWaits matches the wait events that runs recorded. An event keeps the
// spelling of the last run that has it.
func NameWaits(runs []*Run) WaitNames {
	versionsDiffer := slices.ContainsFunc(runs, func(run *Run) bool { return serverVersion(run) != serverVersion(runs[0]) })
	keyOf := func(event string) string {
		key := strings.ToLower(event)
		if renamed, was := renamedWaits[key]; was && versionsDiffer {
			return renamed
		}
		return key
	}
	spellings := map[string]string{}
	for _, run := range runs {
		for _, event := range slices.Sorted(maps.Keys(run.Details.Waits)) {
			if key := keyOf(event); spellings[key] == "" || strings.EqualFold(key, event) {
				spellings[key] = event
			}
		}
	}
	names := WaitNames{}
	for _, run := range runs {
		for event := range run.Details.Waits {
			names[event] = spellings[keyOf(event)]
		}
	}
	return names
}

// commandForms reduce the commands that some versions of pg_stat_statements
// count by their meaning, and others by their text, to what both have in common.
var commandForms = []struct {
	pattern *regexp.Regexp
	key     string
}{
	{regexp.MustCompile(`^(begin|start)( work| transaction)?\b`), "begin"},
	{regexp.MustCompile(`^(commit|end)( work| transaction)?$`), "commit"},
	{regexp.MustCompile(`^(rollback|abort)( work| transaction)?$`), "rollback"},
	{regexp.MustCompile(`^rollback( work| transaction)? to .*`), "rollback to"},
	{regexp.MustCompile(`^(savepoint|release|deallocate) .*`), "$1"},
	{regexp.MustCompile(`^set (?:session )?(local )?([\w.]+) ?(?:=|to ).*`), "set $1$2"},
}

// statementKey is equal for the texts that servers may give one statement. Each
// keeps the first spelling that it met, so case and spaces cannot count.
func statementKey(text string) string {
	key := strings.ToLower(text)
	for _, form := range commandForms {
		key = form.pattern.ReplaceAllString(key, form.key)
	}
	return strings.ReplaceAll(key, " ", "")
}

// causeNames give the statements and waits of the runs in a comparison one name each.
type causeNames struct {
	waits      WaitNames
	statements map[string]string // by a run's text
}

func newCauseNames(runs []*Run) causeNames {
	names := causeNames{waits: NameWaits(runs), statements: map[string]string{}}
	spellings := map[string]string{}
	for _, run := range runs {
		for _, statement := range run.Details.Statements {
			if _, isNamed := names.statements[statement.Query]; isNamed {
				continue
			}
			key := statementKey(statement.Query)
			if spellings[key] == "" {
				spellings[key] = statement.Query
			}
			names.statements[statement.Query] = spellings[key]
		}
	}
	return names
}
