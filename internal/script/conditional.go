package script

import (
	"fmt"

	"github.com/benchpipe/benchpipe/internal/expr"
)

// jumps holds the command numbers at which a conditional can go on.
type jumps struct {
	body      int  // the next command
	otherwise int  // after a false condition: the next \elif, or past the \else or \endif
	toElif    bool // otherwise is an \elif
	exit      int  // past the \endif
}

// Branch runs \if, \elif, \else, \endif, \for or \endfor and returns the number
// of the command to run next. An \elif is tested only while no branch has been taken, so the
// caller hands each call the seeking result of the one before, false at first.
func (c *Command) Branch(env *expr.Env, seeking bool) (next int, stillSeeking bool, err error) {
	if c.loop != nil {
		next, err = c.iterate(env)
		return next, false, err
	}
	if c.Kind != If && !seeking {
		return c.jumps.exit, false, nil
	}
	holds, err := c.expression.Test(env)
	switch {
	case err != nil:
		return 0, false, c.evaluationError(err)
	case holds:
		return c.jumps.body, false, nil
	default:
		return c.jumps.otherwise, c.jumps.toElif, nil
	}
}

// linkBlocks checks that conditionals and loops nest, and works out their jumps.
func (s *Script) linkBlocks() error {
	var open [][]int // for each unclosed \if, its clauses so far; or a \for
	inLoop := func() bool { return len(open) > 0 && s.Commands[open[len(open)-1][0]].Kind == For }
	for i := range s.Commands {
		switch kind := s.Commands[i].Kind; kind {
		case If, For:
			open = append(open, []int{i})
		case EndFor:
			if !inLoop() {
				return s.errorIn(s.Commands[i].Line, `\endfor without matching \for, or inside an \if that is still open`)
			}
			s.linkLoop(open[len(open)-1][0], i)
			open = open[:len(open)-1]
		case Elif, Else, Endif:
			name := expr.Lower(s.Commands[i].name)
			if len(open) == 0 {
				return s.conditionError(i, `\`+name+` without matching \if`)
			}
			if inLoop() {
				return s.errorIn(s.Commands[i].Line, `\`+name+` inside a \for that is still open`)
			}
			clauses := &open[len(open)-1]
			if last := (*clauses)[len(*clauses)-1]; kind != Endif && s.Commands[last].Kind == Else {
				return s.conditionError(i, `\`+name+` after \else`)
			}
			if *clauses = append(*clauses, i); kind == Endif {
				s.link(*clauses)
				open = open[:len(open)-1]
			}
		default:
		}
	}
	if inLoop() {
		return s.errorIn(s.Commands[open[len(open)-1][0]].Line, `\for without matching \endfor`)
	}
	if len(open) > 0 {
		return s.conditionError(len(s.Commands), `\if without matching \endif`)
	}
	return nil
}

// link sets the jumps of one conditional's clauses, from \if to \endif.
func (s *Script) link(clauses []int) {
	last := len(clauses) - 1
	for n, i := range clauses {
		following := clauses[min(n+1, last)]
		j := jumps{body: i + 1, otherwise: following + 1, exit: clauses[last] + 1}
		if s.Commands[following].Kind == Elif {
			j.otherwise, j.toElif = following, true
		}
		s.Commands[i].jumps = j
	}
}

func (s *Script) conditionError(command int, message string) error {
	return fmt.Errorf(`condition error in script "%s" command %d: %s`, s.Name, command+1, message)
}
