package order

import (
	"slices"
	"strings"
)

// ddlVerbs begin the commands that may fire an event trigger.
var ddlVerbs = []string{"create", "alter", "drop", "comment", "grant", "revoke", "security", "refresh", "reindex", "import"}

// A command is the start of a command tag, such as CREATE TABLE, in lower case.
type command struct {
	verb string
	// object is what CREATE, ALTER or DROP acts on. It is empty after other verbs,
	// and if it is put together at run time.
	object string
}

// commandAt returns the command whose verb is at i.
func (t tokens) commandAt(i int) command {
	c := command{verb: t.at(i)}
	if !t.is(i, "create", "alter", "drop") {
		return c
	}
	i++
	for t.is(i, "or", "replace", "global", "local", "temp", "temporary", "unlogged", "unique", "recursive", "constraint", "default", "trusted", "procedural") {
		i++
	}
	if t.isName(i) {
		c.object = t[i]
	}
	return c
}

// startsDDL reports whether DDL begins at i. Some verbs are also usual names of
// columns, which can follow the THEN of a CASE, so their next word counts too.
func (t tokens) startsDDL(i int) bool {
	if !t.is(i, ddlVerbs...) || !t.mayStartStatement(i) {
		return false
	}
	switch t[i] {
	case "comment":
		return t.is(i+1, "on")
	case "security":
		return t.is(i+1, "label")
	case "refresh":
		return t.is(i+1, "materialized")
	case "import":
		return t.is(i+1, "foreign")
	default:
		return !t.is(i+1, "end", "else", "when", ":", "=")
	}
}

// An eventTrigger is code that DDL or a login sets off.
type eventTrigger struct {
	// Name says what it is, as in "event trigger audit".
	Name      string
	Source    string
	IsEnabled bool
	IsOnLogin bool
	// Tags are the commands that fire it. Without any, all do.
	Tags []string
}

// mayFireOn reports whether a command may fire the trigger.
func (e eventTrigger) mayFireOn(c command) bool {
	switch {
	case c.verb == "alter" && c.object == "event":
		return true // It may enable the trigger.
	case !e.IsEnabled:
		return false
	case len(e.Tags) == 0:
		return true
	case c.object == "extension" && c.verb != "drop":
		return true // An extension's script may run any command.
	}
	return slices.ContainsFunc(e.Tags, func(tag string) bool {
		tagged := tokens(strings.Fields(strings.ToLower(tag))).commandAt(0)
		return tagged.verb == c.verb && (tagged.object == c.object || c.object == "")
	})
}

// dropSignatures blanks the names of routines that DDL acts on and does not call,
// as in ALTER FUNCTION f(int) and GRANT EXECUTE ON FUNCTION f(int), g().
func (t tokens) dropSignatures() {
	for i := range t {
		if !t.startsDDL(i) {
			continue
		}
		kind := i + 1
		if t.is(i, "grant", "revoke", "comment", "security") {
			for kind < len(t) && !t.is(kind-1, "on", ";", quote) {
				kind++
			}
		}
		if !t.is(i, "create") && t.is(kind, "function", "procedure", "routine") && !t.is(kind-1, ";", quote) {
			t.dropSignatureList(kind + 1)
		}
	}
}

// dropSignatureList blanks the names in the list of signatures that begins at start.
func (t tokens) dropSignatureList(start int) {
	if t.is(start, "if") && t.is(start+1, "exists") {
		start += 2
	}
	for t.isName(start) {
		end := start + 1
		if t.is(end, ".") && t.isName(end+1) {
			end += 2
		}
		next := t.afterParentheses(end)
		if t.is(next, "rename") {
			return // It could be called by a name that the catalog lacks.
		}
		clear(t[start:end])
		if !t.is(next, ",") {
			return
		}
		start = next + 1
	}
}
