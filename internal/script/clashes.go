package script

import (
	"fmt"

	"github.com/benchpipe/benchpipe/internal/expr"
)

// ClashingPicks returns a warning for each variable that one \pick sets and a
// \pick of another data set replaces before anything has read it. That happens
// when two sets have a column of one name, and gives a statement the wrong
// table's key. The sets are in the order of [LinkDatasets].
func ClashingPicks(scripts []*Script, mode Mode, sets []*Rows) []string {
	var warnings []string
	for _, s := range scripts {
		warnings = append(warnings, s.clashingPicks(mode, sets)...)
	}
	return warnings[:min(len(warnings), mostWarnings)]
}

func (s *Script) clashingPicks(mode Mode, sets []*Rows) []string {
	var warnings []string
	unread := map[expr.Slot]*Rows{}   // the set whose value nothing has read yet
	clashes := map[expr.Slot]string{} // each counts only if the script goes on to read the variable
	for i := range s.Commands {
		c := &s.Commands[i]
		for _, slot := range c.reads(mode) {
			if text, clashed := clashes[slot]; clashed {
				warnings = append(warnings, text)
			}
			delete(clashes, slot)
			delete(unread, slot)
		}
		switch c.Kind {
		case If, Elif, Else, Endif, For, EndFor:
			clear(unread) // Picks in different branches may be alternatives.
		case Pick:
			rows := sets[c.pick.set]
			for column, slot := range rows.slots {
				if slot == unused {
					continue
				}
				if earlier := unread[slot]; earlier != nil && earlier != rows {
					text := fmt.Sprintf(`\pick %s replaces the :%s of \pick %s before it is used; give one of the columns another name`,
						rows.name, rows.variables[column], earlier.name)
					clashes[slot] = s.errorIn(c.Line, text).Error()
				}
				unread[slot] = rows
			}
		}
	}
	return warnings
}
