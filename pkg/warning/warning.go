// Package warning holds the reasons to distrust figures, as values that
// programs can test. Generators write them to the stream, and readers add
// their own.
package warning

import (
	"fmt"

	"github.com/benchpipe/benchpipe/pkg/stream"
)

// A Warning is one reason to distrust figures.
type Warning struct {
	// Kind says what is wrong. Programs look at this, and never at Text.
	Kind Kind
	// Subject tells warnings of one kind apart: it is the figure, script, table,
	// setting or file that this one concerns. It is empty if the kind says all.
	Subject string
	// Text says what is wrong, and what to do about it, to people.
	Text string
	// Run names where the warning arose as the reader knows it, such as
	// "run 3f2a". It is empty in a warning about the input as a whole.
	Run string
}

// New returns a warning with a formatted text.
func New(kind Kind, subject, format string, args ...any) Warning {
	return Warning{Kind: kind, Subject: subject, Text: fmt.Sprintf(format, args...)}
}

// FromEvent returns the warning that an event of the kind "warning" carries.
// In an older stream, its kind is Unknown.
func FromEvent(event *stream.Event) Warning {
	if event.Warning == nil {
		return Warning{Text: event.Message}
	}
	return Warning{Kind: Kind(event.Warning.Kind), Subject: event.Warning.Subject, Text: event.Message}
}

// Event returns the event that carries the warning, without its run and time.
func (w Warning) Event() stream.Event {
	return stream.Event{
		Kind:    stream.EventWarning,
		Message: w.Text,
		Warning: &stream.Warning{Kind: string(w.Kind), Subject: w.Subject},
	}
}

// A Key is equal in warnings that say the same thing, even with other numbers
// or of other runs.
type Key struct {
	kind    Kind
	subject string
}

// Key returns what identifies the warning. One of an unknown kind has only its
// text to go by.
func (w Warning) Key() Key {
	if w.Kind == Unknown {
		return Key{subject: w.Text}
	}
	return Key{kind: w.Kind, subject: w.Subject}
}

// String returns the warning as it is printed.
func (w Warning) String() string {
	if w.Run == "" {
		return w.Text
	}
	return w.Run + ": " + w.Text
}

// A Group is one thing that the warnings of several runs say.
type Group struct {
	First Warning
	Runs  []string // that have it, each once and in order
}

// Groups puts the runs' warnings that have one key together, in order of first
// appearance. A warning about the input as a whole is a group without runs.
func Groups(all []Warning) []Group {
	type keyInRun struct {
		key Key
		run string
	}
	var groups []Group
	places := map[Key]int{}
	seen := map[keyInRun]bool{}
	for _, w := range all {
		if w.Run == "" {
			groups = append(groups, Group{First: w})
			continue
		}
		key := w.Key()
		place, isKnown := places[key]
		if !isKnown {
			place = len(groups)
			places[key] = place
			groups = append(groups, Group{First: w})
		}
		if !seen[keyInRun{key, w.Run}] {
			seen[keyInRun{key, w.Run}] = true
			groups[place].Runs = append(groups[place].Runs, w.Run)
		}
	}
	return groups
}

// Gather says once what several runs share. Of the runs' warnings with one key
// it keeps the first, which then says how many other runs have it.
func Gather(all []Warning) []Warning {
	var gathered []Warning
	for _, group := range Groups(all) {
		w := group.First
		switch others := len(group.Runs) - 1; {
		case others == 1:
			w.Run += " and 1 other run"
		case others > 1:
			w.Run += fmt.Sprintf(" and %d other runs", others)
		}
		gathered = append(gathered, w)
	}
	return gathered
}

// Strings returns the warnings as they are printed.
func Strings(all []Warning) []string {
	var texts []string
	for _, w := range all {
		texts = append(texts, w.String())
	}
	return texts
}
