package server

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/redact"
)

const (
	longestQuery = 2000 // characters

	// ownMark tells the probes' queries from the load's, in every process that shares a run.
	ownMark = "/* bench-run probe */"
)

// Marked keeps a query of our own out of what the probes report. It puts the mark
// behind the first word, because pg_stat_statements may drop a comment that comes before it.
func Marked(sql string) string { return strings.Replace(sql, " ", " "+ownMark+" ", 1) }

// placeholder stands for a value until the parameters are numbered. No query holds it.
const placeholder = "\x00"

// listedValue is a member of a list. PostgreSQL 18 drops its cast when it shortens the list.
const listedValue = `\x00(?: ?:: ?\w+)?`

var (
	valueList  = regexp.MustCompile(`(?i)(\bin ?\(|\barray ?\[) ?` + listedValue + `(?: ?, ?` + listedValue + `)* ?([)\]])`)
	valuePlace = regexp.MustCompile(placeholder)
)

// portableText spells a statement alike whatever the server's version and the
// protocol, which differ in the comments that they keep, in the numbers of
// parameters and in how they shorten lists. Strings become parameters too, since
// commands such as ALTER ROLE and DO keep theirs, and one may be a password.
func portableText(query string) string {
	query = redact.ReplaceValues(query, placeholder)
	query = strings.Join(strings.Fields(query), " ")
	query = valueList.ReplaceAllString(query, "$1...$2")
	count := 0
	query = valuePlace.ReplaceAllStringFunc(query, func(string) string {
		count++
		return "$" + strconv.Itoa(count)
	})
	return fmt.Sprintf("%.*s", longestQuery, strings.TrimRight(query, "; "))
}
