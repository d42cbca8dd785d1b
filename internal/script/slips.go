package script

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/benchpipe/benchpipe/internal/expr"
	"github.com/benchpipe/benchpipe/pkg/list"
)

// QuotingHint explains a failure of an SQL command by a variable that was
// substituted inside quotes. It is empty if none was.
func (c *Command) QuotingHint(mode Mode, env *expr.Env, symbols *expr.Symbols) string {
	for _, r := range c.references {
		if r.within == Quoted && (mode != Simple || env.IsSet(r.slot)) && !symbols.PgbenchOnly {
			return fmt.Sprintf(`:%s was substituted inside quotes; to send its value write :'%[1]s' outside them, `+
				`and to keep it as text part the colon from the name, as in '...:' || '%[1]s...'`, symbols.Name(r.slot))
		}
	}
	return ""
}

// Unset returns a warning for each variable that the scripts read and nothing
// can set: no command, no column of the loaded sets, and none of the given names.
// Where it cannot tell, it says nothing.
func Unset(scripts []*Script, mode Mode, symbols *expr.Symbols, sets []*Rows, given []string) (warnings []string) {
	k := findSetters(scripts, sets, given)
	told := map[expr.Slot]bool{}
	for _, s := range scripts {
		for _, c := range s.allCommands() {
			for _, slot := range c.reads(mode) {
				if name := symbols.Name(slot); !told[slot] && !k.maySet(name) {
					warnings = append(warnings, s.errorIn(c.Line, "nothing sets :"+name+k.suggestion(name)).Error())
				}
				if told[slot] = true; len(warnings) == mostWarnings {
					return warnings
				}
			}
		}
	}
	return warnings
}

// RefuseUnset returns an error if a variable that nothing can set would be sent
// as NULL, so that a run would measure statements that find no rows. A script in
// pgbench's own language is exempt, since pgbench runs it. The arguments are as
// for [Unset].
func RefuseUnset(scripts []*Script, mode Mode, symbols *expr.Symbols, sets []*Rows, given []string) error {
	if mode == Simple || symbols.PgbenchOnly {
		return nil
	}
	k := findSetters(scripts, sets, given)
	for _, s := range scripts {
		if !s.usesAdditions() {
			continue
		}
		for i := range s.Commands {
			c := &s.Commands[i]
			for _, r := range c.references {
				if name := symbols.Name(r.slot); c.parameterized && r.quote == 0 && !k.maySet(name) {
					return s.errorIn(c.Line, "nothing sets :"+name+", so it would be sent as NULL"+k.suggestion(name))
				}
			}
		}
	}
	return nil
}

// usesAdditions reports whether the script is a suite's, or has anything that pgbench lacks.
func (s *Script) usesAdditions() bool {
	if s.Folder != nil || s.isQuery || len(s.Datasets) > 0 {
		return true
	}
	for i := range s.Commands {
		c := &s.Commands[i]
		if c.Kind == For || c.Kind == Think || c.Kind == Assert || c.Kind == Pick || c.Kind == Metric || c.expression.UsesAdditions() {
			return true
		}
		if slices.ContainsFunc(c.references, func(r reference) bool { return r.quote != 0 }) {
			return true
		}
	}
	return false
}

func findSetters(scripts []*Script, sets []*Rows, given []string) *setters {
	k := &setters{names: map[string]bool{RowCount: true}, words: map[string]bool{}}
	k.add(given...)
	for _, rows := range sets {
		k.add(rows.variables...)
		k.add(rows.countName())
	}
	for _, s := range scripts {
		for i := range s.Commands {
			k.learn(&s.Commands[i])
		}
	}
	return k
}

const mostWarnings = 20

// allCommands includes the queries of data sets.
func (s *Script) allCommands() (all []*Command) {
	for _, d := range s.Datasets {
		if d.Query != nil {
			all = append(all, d.Query)
		}
	}
	for i := range s.Commands {
		all = append(all, &s.Commands[i])
	}
	return all
}

// metaReads lists the variables that a meta command reads.
func (c *Command) metaReads() []expr.Slot {
	slots := slices.Clone(c.expression.Reads())
	if c.Kind == For {
		slots = append(slots, c.loop.end.Reads()...)
	}
	for _, a := range c.arguments {
		if a.variable {
			slots = append(slots, a.slot)
		}
	}
	return slots
}

// reads lists the variables that a command means to read.
func (c *Command) reads(mode Mode) []expr.Slot {
	slots := c.metaReads()
	for _, r := range c.references {
		// In simple mode a comment, 'HH24:MI' and '{"a":true}' arrive as they are meant.
		harmless := r.within == Comment || r.within == Quoted && !strings.ContainsRune("' %", rune(r.before))
		if mode != Simple || !harmless {
			slots = append(slots, r.slot)
		}
	}
	return slots
}

// setters are what can set variables. Only the server knows the columns of a
// \gset, so any word of its query may be one.
type setters struct {
	names    map[string]bool
	words    map[string]bool // in lower case, behind their prefix
	prefixes []string        // of captures whose columns could be called anything
}

func (k *setters) add(names ...string) {
	for _, name := range names {
		k.names[name] = true
	}
}

var (
	spellsOutColumns = regexp.MustCompile(`(?i)^\W*(select|with|insert|update|delete|merge)\b`)
	hidesColumns     = regexp.MustCompile(`(?i)(\bselect|\bdistinct|\breturning|[.,)])\s*\*\s*(,|;|\bfrom\b|$)|\bas\s+:`)
	wordNotVariable  = regexp.MustCompile(`(?:::|:['"]?)?[\w\x{80}-\x{10FFFF}]+`)
)

func (k *setters) learn(c *Command) {
	switch {
	case c.target.variable:
		k.add(c.target.text)
	case c.Capture == Discard:
	case !spellsOutColumns.MatchString(c.Text) || hidesColumns.MatchString(c.Text):
		k.prefixes = list.AppendNew(k.prefixes, c.Prefix)
	default:
		for _, word := range wordNotVariable.FindAllString(c.Text, -1) {
			k.words[expr.Lower(c.Prefix+strings.TrimPrefix(word, "::"))] = true
		}
	}
}

func (k *setters) maySet(name string) bool {
	return k.names[name] || k.words[expr.Lower(name)] ||
		slices.ContainsFunc(k.prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

func (k *setters) suggestion(name string) string {
	var similar []string
	for known := range k.names {
		if strings.EqualFold(known, name) {
			similar = append(similar, known)
		}
	}
	if len(similar) == 0 {
		return ""
	}
	return "; names are case-sensitive, and there is a :" + slices.Min(similar)
}
