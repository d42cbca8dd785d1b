package shape

import (
	"cmp"
	"fmt"
	"hash/maphash"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/benchpipe/benchpipe/cmd/bench-capture/internal/statement"
	"github.com/benchpipe/benchpipe/internal/dataset"
	"github.com/benchpipe/benchpipe/internal/trace"
)

// A Table is a data set: a row for each sampled transaction, or for each turn of a loop.
type Table struct {
	Name    string
	names   []string
	columns [][]statement.Value
	byHash  map[uint64]int
}

// A Script is a shape as bench-run takes it.
type Script struct {
	Text   string
	Tables []*Table // the data that it picks from
	// OmitsPlaceholders is set if a function call lacks arguments that were
	// always NULL, because they look like JDBC's placeholders for results.
	OmitsPlaceholders bool
}

// A Context is what all scripts of a suite share.
type Context struct {
	DataFolder string // where a script finds its data
	Schema     Schema
	// SetsPath makes each script set the search_path that its transaction had.
	SetsPath bool
}

// A writer makes one script.
type writer struct {
	schema   Schema
	setsPath bool
	steps    []*step

	script     Script
	keyQueries strings.Builder
	body       strings.Builder
	openIfs    int
	main       *Table
	loops      []*Table
	used       map[string]int    // how many variables have each hint
	asked      map[string]string // the data set that describes each key
	seed       maphash.Seed
}

// Script returns the shape's script. The name is that of its files.
func (s *Shape) Script(name string, context Context) Script {
	w := &writer{schema: context.Schema, setsPath: context.SetsPath, used: map[string]int{}, asked: map[string]string{}, seed: maphash.MakeSeed()}
	w.main = &Table{Name: name, byHash: map[uint64]int{}}
	sample := slices.Clone(s.sample)
	paths := make([]statement.Value, len(sample))
	for i := range sample {
		paths[i] = statement.Value(sample[i].next())
	}
	passes := readPasses(s.blocks, sample)
	w.carryValues(passes)

	if w.setsPath {
		w.body.WriteString(w.setPath(paths))
	}
	// A key may be looked for before it is inserted.
	for _, p := range passes {
		if !p.isLoop() {
			w.body.WriteString(w.makeKeys(p, w.main))
		}
	}
	for _, p := range passes {
		w.writePass(p)
	}
	w.closeIfs()
	w.script.Text = fmt.Sprintf("-- Seen %d times.\n", s.Transactions) + w.head(context.DataFolder) + w.body.String()
	return w.script
}

// carryValues decides which values do not come from the data.
func (w *writer) carryValues(passes []*pass) {
	// The searches compare each cell with all others.
	const mostCells = 2000
	cells := 0
	for _, p := range passes {
		for _, s := range p.steps {
			s.followVersions()
			s.findCells()
			w.steps = append(w.steps, s)
			cells += len(s.cells)
		}
	}
	if cells <= mostCells {
		w.linkResults()
		w.findFreshKeys()
	}
}

// head returns the commands that declare the data sets and pick from them.
func (w *writer) head(dataFolder string) string {
	var head strings.Builder
	for _, t := range append([]*Table{w.main}, w.loops...) {
		if t.columns != nil {
			w.script.Tables = append(w.script.Tables, t)
			fmt.Fprintf(&head, "\\dataset %s %s/%s.csv\n", t.set(), dataFolder, t.Name)
		}
	}
	if w.main.columns != nil {
		fmt.Fprintf(&head, "\\pick %s\n", w.main.set())
	}
	if len(w.asked) > 0 {
		head.WriteString("-- Asked once, before the run: a unique column without a foreign key gets fresh values.\n")
	}
	return head.String() + w.keyQueries.String()
}

// setName returns what a script calls the data set in a file of that name.
func setName(file string) string { return strings.NewReplacer("-", "_", ".", "_").Replace(file) }

func (t *Table) set() string { return setName(t.Name) }

func number(n int) statement.Value { return statement.Number(strconv.Itoa(n)) }

func (w *writer) makeKeys(p *pass, data *Table) string {
	var commands strings.Builder
	for _, s := range p.steps {
		for _, c := range s.cells {
			if c.fresh != nil {
				commands.WriteString(w.makeKey(c, data))
			}
		}
	}
	return commands.String()
}

func (w *writer) writePass(p *pass) {
	if !p.isLoop() {
		for _, s := range p.steps {
			if s.Kind.EndsBlock() {
				w.closeIfs()
			}
			w.body.WriteString(w.command(s, w.main))
			if s.prefix != "" && s.mayFindNothing() { // The application would not have gone on without a row.
				w.body.WriteString("\\if :ROW_COUNT > 0\n")
				w.openIfs++
			}
		}
		return
	}
	loop := &Table{Name: fmt.Sprintf("%s.loop%d", w.main.Name, len(w.loops)+1), byHash: map[uint64]int{}}
	w.loops = append(w.loops, loop)
	body := w.makeKeys(p, loop)
	for _, s := range p.steps {
		body += w.command(s, loop)
	}
	var firsts, lasts, counts []statement.Value
	for t := range p.transactions() {
		firsts = append(firsts, number(p.starts[t]+1))
		lasts = append(lasts, number(p.starts[t+1]))
		counts = append(counts, number(p.starts[t+1]-p.starts[t]))
	}
	if loop.columns == nil {
		fmt.Fprintf(&w.body, "\\for turn 1, :%s\n", w.variable(w.main, "turns", counts))
	} else {
		fmt.Fprintf(&w.body, "\\for turn :%s, :%s\n\\pick %s :turn\n", w.variable(w.main, "first", firsts), w.variable(w.main, "last", lasts), loop.set())
	}
	w.body.WriteString(body + "\\endfor\n")
}

func (w *writer) closeIfs() {
	w.body.WriteString(strings.Repeat("\\endif\n", w.openIfs))
	w.openIfs = 0
}

// command returns a step's SQL command, and puts the values that it needs into the data.
func (w *writer) command(s *step, data *Table) string {
	cells := s.cells
	nameCell := func(statement.Cell) string {
		c := cells[0]
		cells = cells[1:]
		switch {
		case c.InBatch:
			return c.batchColumn()
		case c.variable != "":
			return c.variable
		}
		return w.variable(data, c.Hint, c.Values)
	}
	var sql strings.Builder
	for i := range s.Slots {
		sql.WriteString(s.Text[i])
		if replacement := s.replacements[i]; replacement != "" {
			sql.WriteString(replacement)
			continue
		}
		sql.WriteString(s.Slots[i].Render(s.observed[i], nameCell))
		if s.Slots[i].OmitsPlaceholders(s.observed[i]) {
			w.script.OmitsPlaceholders = true
		}
	}
	sql.WriteString(s.Text[len(s.Slots)])
	if s.prefix != "" {
		return sql.String() + " \\aset " + s.prefix + "\n"
	}
	return sql.String() + ";\n"
}

// batchColumn returns the SQL for a column of a batch, or nothing if it keeps its logged values.
func (c *cell) batchColumn() string {
	switch {
	case c.variable == "":
		return ""
	case c.fresh == nil:
		return ":'" + c.variable + "'"
	}
	// The table's row type turns the text into whatever type the column has.
	column := statement.Identifier(c.Place.Column)
	return fmt.Sprintf("coalesce((json_populate_record(NULL::%s, json_build_object(%s, (:'%s'::text[])[row_number() OVER ()]))).%s, %[4]s)",
		c.step.insertedTable(c.Place.Table), statement.Text(c.Place.Column).Literal(), c.variable, column)
}

// insertedTable returns the SQL for a table that the step inserts into, with any schema.
func (s *step) insertedTable(name string) string {
	for _, access := range s.Accesses {
		if access.Mode == trace.Insert && access.Table == name && access.Schema != "" {
			return statement.Identifier(access.Schema) + "." + statement.Identifier(name)
		}
	}
	return statement.Identifier(name)
}

// newName returns a name for a variable. With its number, it is none of bench-run's own.
func (w *writer) newName(hint string) string {
	hint = cmp.Or(strings.TrimLeft(plainName(hint), "0123456789_"), "value")
	w.used[hint]++
	return fmt.Sprint(hint, "_", w.used[hint])
}

// variable returns the name of a column with these values. Values that always
// went together share one, so that an edit to a key reaches every use of it.
func (w *writer) variable(t *Table, hint string, values []statement.Value) string {
	var hash maphash.Hash
	hash.SetSeed(w.seed)
	for _, value := range values {
		hash.WriteString(string(value))
	}
	if i, seen := t.byHash[hash.Sum64()]; seen && varies(values) && slices.Equal(t.columns[i], values) {
		return t.names[i]
	}
	name := w.newName(hint)
	t.byHash[hash.Sum64()] = len(t.columns)
	t.names, t.columns = append(t.names, name), append(t.columns, values)
	return name
}

// WriteCSV writes the table. Its rows are numbered, since one that has only NULLs would look blank.
func (t *Table) WriteCSV(out io.Writer) error {
	line := []byte("row," + strings.Join(t.names, ",") + "\n")
	fields := make([][]byte, 1+len(t.columns))
	for row := range t.columns[0] {
		fields[0] = strconv.AppendInt(fields[0][:0], int64(row+1), 10)
		for i, column := range t.columns {
			if fields[i+1] = []byte(column[row].String()); column[row] == statement.Null {
				fields[i+1] = nil
			}
		}
		if _, err := out.Write(dataset.AppendCSV(line, fields)); err != nil {
			return err
		}
		line = line[:0]
	}
	return nil
}
