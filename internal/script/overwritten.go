package script

import (
	"fmt"
	"slices"

	"github.com/benchpipe/benchpipe/internal/expr"
)

// Overwritten reports whether no script can read the value that a variable
// starts with, because each that reads it has set it before.
func Overwritten(scripts []*Script, slot expr.Slot) bool {
	return !slices.ContainsFunc(scripts, func(s *Script) bool { return s.readsBeforeSetting(slot) })
}

func (s *Script) readsBeforeSetting(slot expr.Slot) bool {
	depth := 0
	for _, c := range s.allCommands() {
		if slices.Contains(c.reads(Extended), slot) {
			return true
		}
		if depth == 0 && c.target.variable && c.target.slot == slot {
			return false
		}
		switch c.Kind {
		case If, For:
			depth++
		case Endif, EndFor:
			depth--
		}
	}
	return false
}

// Derived reports whether some command may work a variable out from its own
// value, as "\set n :n + 1" does. Its starting value then still counts.
func Derived(scripts []*Script, slot expr.Slot) bool {
	return slices.ContainsFunc(scripts, func(s *Script) bool {
		return slices.ContainsFunc(s.allCommands(), func(c *Command) bool {
			isTarget := c.target.variable && c.target.slot == slot
			return (isTarget || c.Capture != Discard) && slices.Contains(c.reads(Extended), slot)
		})
	})
}

// RefusePickInto returns an error for the first \pick that sets a variable,
// given the rows of each set from [LinkDatasets].
func RefusePickInto(scripts []*Script, sets []*Rows, slot expr.Slot) error {
	for _, s := range scripts {
		for _, c := range s.Commands {
			if c.Kind == Pick && slices.Contains(sets[c.pick.set].slots, slot) {
				return fmt.Errorf(`%s:%d: \pick sets it from a column of the data set "%s"`, s.Name, c.Line, c.target.text)
			}
		}
	}
	return nil
}
