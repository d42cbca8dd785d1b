package script

import (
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
