package script

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/benchpipe/benchpipe/internal/dataset"
	"github.com/benchpipe/benchpipe/internal/expr"
)

// A Dataset is what a \dataset declares: rows from a query or from a file.
type Dataset struct {
	Name  string
	Line  int
	Query *Command // to be sent in simple mode; or else:
	File  string   // as written

	// These are set once it is linked.
	script *Script
	// readBare holds the variables that any script reads other than as :'name' or :"name".
	readBare map[expr.Slot]bool
}

// pick is what \pick knows beyond its set's name and its expression.
type pick struct {
	set      int // index in the list from [LinkDatasets]
	numbered bool
}

func (p *parser) declareDataset(m *metaLine, line int) error {
	if len(m.words) < 2 || !expr.ValidName(m.words[1].text) {
		return m.quotingError("expected the name of a data set")
	}
	d := Dataset{Name: m.words[1].text, Line: line}
	last := len(p.Commands) - 1
	switch {
	case len(m.words) > 2:
		d.File = strings.TrimSpace(m.source[m.words[2].start:])
		if n := len(d.File); n > 2 && (d.File[0] == '\'' || d.File[0] == '"') && d.File[n-1] == d.File[0] {
			d.File = d.File[1 : n-1]
		}
	case last < 0 || p.Commands[last].Kind != SQL || p.Commands[last].Capture != Discard || p.settled > last:
		return m.quotingError(`\dataset must follow a query, or name a file`)
	default:
		query := p.Commands[last]
		if err := p.findVariables(&query, Simple, p.symbols); err != nil {
			return err
		}
		d.Query, p.Commands = &query, p.Commands[:last]
	}
	p.Datasets, p.settled = append(p.Datasets, d), len(p.Commands)
	return nil
}

func (p *parser) parsePick(m *metaLine, c *Command) error {
	if len(m.words) < 2 {
		return m.quotingError("expected the name of a data set")
	}
	if c.target.text, c.pick.numbered = m.words[1].text, len(m.words) > 2; c.pick.numbered {
		return p.parseExpression(m, c, 2)
	}
	return nil
}

// LinkDatasets returns the data sets of a run, and points each \pick at its
// own. Any script may pick from any set, and several may declare the same one.
func LinkDatasets(scripts []*Script) ([]*Dataset, error) {
	var all []*Dataset
	index := map[string]int{}
	readBare := bareReads(scripts)
	for _, s := range scripts {
		for i := range s.Datasets {
			d := &s.Datasets[i]
			d.script = s
			d.readBare = readBare
			if known, declared := index[d.Name]; !declared {
				index[d.Name], all = len(all), append(all, d)
			} else if first := all[known]; first.origin() != d.origin() {
				return nil, d.Errorf("%s:%d declares it differently", first.script.Name, first.Line)
			}
		}
	}
	for _, s := range scripts {
		for i := range s.Commands {
			if c := &s.Commands[i]; c.Kind == Pick {
				var declared bool
				if c.pick.set, declared = index[c.target.text]; !declared {
					return nil, s.errorIn(c.Line, fmt.Sprintf(`no \dataset declares "%s"`, c.target.text))
				}
			}
		}
	}
	return all, nil
}

func bareReads(scripts []*Script) map[expr.Slot]bool {
	slots := map[expr.Slot]bool{}
	for _, s := range scripts {
		for _, c := range s.allCommands() {
			for _, slot := range c.metaReads() {
				slots[slot] = true
			}
			for _, r := range c.references {
				if r.quote == 0 && r.within != Comment {
					slots[r.slot] = true
				}
			}
		}
	}
	return slots
}

func (d *Dataset) origin() string {
	if d.Query != nil {
		return strings.TrimRight(d.Query.Text, "; \t\n")
	}
	return d.Path()
}

// Path returns where the file of a linked set is.
func (d *Dataset) Path() string {
	switch {
	case filepath.IsAbs(d.File):
		return d.File
	case d.script.Folder != nil:
		return path.Join(path.Dir(d.script.Path), d.File)
	}
	return filepath.Join(filepath.Dir(d.script.Name), d.File)
}

// Open opens the file of a linked set.
func (d *Dataset) Open() (fs.File, error) {
	if d.script.Folder != nil {
		return d.script.Folder.Open(d.Path())
	}
	return os.Open(d.Path())
}

// Errorf words an error in a linked set.
func (d *Dataset) Errorf(format string, args ...any) error {
	return fmt.Errorf(`%s:%d: data set "%s": %w`, d.script.Name, d.Line, d.Name, fmt.Errorf(format, args...))
}

// Rows are a data set that has been loaded.
type Rows struct {
	name      string
	table     *dataset.Table
	variables []string    // by column
	slots     []expr.Slot // likewise; unused if no script mentions it
}

const unused expr.Slot = -1

// Fill checks the table that was loaded for a linked set. A column sets the
// variable of its name, with _ for each character that no name may have.
func (d *Dataset) Fill(table *dataset.Table, symbols *expr.Symbols) (*Rows, error) {
	if table.Len() == 0 {
		return nil, d.Errorf("it is empty, so there are no rows to pick from")
	}
	r, seen := &Rows{name: d.Name, table: table}, map[string]bool{}
	for i, column := range table.Columns {
		name := strings.Map(func(c rune) rune {
			if c < 0x80 && !expr.IsNameByte(byte(c)) {
				return '_'
			}
			return c
		}, column)
		slot, mentioned := symbols.Find(name)
		if mentioned && seen[name] {
			return nil, d.Errorf(`two columns are called "%s"`, name)
		}
		if seen[name] = true; !mentioned || name == "" {
			slot = unused
		} else if err := table.CheckColumn(i, !d.readBare[slot]); err != nil {
			return nil, d.Errorf("%w", err)
		}
		r.variables, r.slots = append(r.variables, name), append(r.slots, slot)
	}
	return r, nil
}

// Announce sets :NAME_rows.
func (r *Rows) Announce(env *expr.Env) { env.SetInt(r.countName(), int64(r.table.Len())) }

func (r *Rows) countName() string { return r.name + "_rows" }

// Pick runs \pick, given the rows of each set from [LinkDatasets].
func (c *Command) Pick(env *expr.Env, sets []*Rows) (err error) {
	rows := sets[c.pick.set]
	count := int64(rows.table.Len())
	var number int64
	if !c.pick.numbered {
		number = env.Random.Uniform(1, count)
	} else if number, err = c.integer(&c.expression, env); err != nil {
		return err
	} else if number < 1 || number > count {
		return c.executionError(`data set "%s" has rows 1 to %d (not %d)`, rows.name, count, number)
	}
	row := rows.table.Row(int(number - 1))
	for _, slot := range rows.slots {
		if field := row.Next(); slot != unused {
			env.SetField(slot, field)
		}
	}
	return nil
}
