package shape

import (
	"fmt"
	"hash/maphash"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/benchpipe/benchpipe/cmd/bench-capture/internal/statement"
	"github.com/benchpipe/benchpipe/internal/dataset"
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

// A writer makes one script.
type writer struct {
	script Script
	body   strings.Builder
	main   *Table
	loops  []*Table
	used   map[string]int // how many variables have each hint
	seed   maphash.Seed
}

// Script returns the shape's script. The name is that of its files, and the
// folder is where it finds the data.
func (s *Shape) Script(name, dataFolder string) Script {
	w := &writer{used: map[string]int{}, seed: maphash.MakeSeed()}
	w.main = &Table{Name: name, byHash: map[uint64]int{}}
	sample := slices.Clone(s.sample)
	for _, b := range s.blocks {
		w.block(b, sample)
	}
	var head strings.Builder
	fmt.Fprintf(&head, "-- Seen %d times.\n", s.Transactions)
	for _, t := range append([]*Table{w.main}, w.loops...) {
		if t.columns != nil {
			w.script.Tables = append(w.script.Tables, t)
			fmt.Fprintf(&head, "\\dataset %s %s/%s.csv\n", t.set(), dataFolder, t.Name)
		}
	}
	if w.main.columns != nil {
		fmt.Fprintf(&head, "\\pick %s\n", w.main.set())
	}
	w.script.Text = head.String() + w.body.String()
	return w.script
}

// setName returns what a script calls the data set in a file of that name.
func setName(file string) string { return strings.NewReplacer("-", "_", ".", "_").Replace(file) }

func (t *Table) set() string { return setName(t.Name) }

// block writes a block, and takes its values off each observation.
func (w *writer) block(b block, sample []observation) {
	slots := 0
	for _, s := range b {
		slots += len(s.Slots)
	}
	observed, total := make([][]statement.Value, slots), 0
	var firsts, lasts, counts []statement.Value
	for i := range sample {
		turns, _ := strconv.Atoi(sample[i].next())
		for range turns {
			for slot := range observed {
				observed[slot] = append(observed[slot], statement.Value(sample[i].next()))
			}
		}
		firsts, lasts = append(firsts, statement.Number(strconv.Itoa(total+1))), append(lasts, statement.Number(strconv.Itoa(total+turns)))
		counts, total = append(counts, statement.Number(strconv.Itoa(turns))), total+turns
	}
	if total == len(sample) {
		w.body.WriteString(w.statements(b, observed, w.main))
		return
	}
	loop := &Table{Name: fmt.Sprintf("%s.loop%d", w.main.Name, len(w.loops)+1), byHash: map[uint64]int{}}
	w.loops = append(w.loops, loop)
	if body := w.statements(b, observed, loop); loop.columns == nil {
		fmt.Fprintf(&w.body, "\\for turn 1, :%s\n%s\\endfor\n", w.variable(w.main, "turns", counts), body)
	} else {
		fmt.Fprintf(&w.body, "\\for turn :%s, :%s\n\\pick %s :turn\n%s\\endfor\n", w.variable(w.main, "first", firsts), w.variable(w.main, "last", lasts), loop.set(), body)
	}
}

func (w *writer) statements(b block, observed [][]statement.Value, data *Table) string {
	var sql strings.Builder
	for _, s := range b {
		for i := range s.Slots {
			sql.WriteString(s.Text[i])
			sql.WriteString(s.Slots[i].Render(observed[0], func(hint string, values []statement.Value) string { return w.variable(data, hint, values) }))
			if s.Slots[i].OmitsPlaceholders(observed[0]) {
				w.script.OmitsPlaceholders = true
			}
			observed = observed[1:]
		}
		sql.WriteString(s.Text[len(s.Slots)] + ";\n")
	}
	return sql.String()
}

// variable returns the name of a column with these values. Values that always
// went together share one, so that an edit to a key reaches every use of it.
func (w *writer) variable(t *Table, hint string, values []statement.Value) string {
	var hash maphash.Hash
	hash.SetSeed(w.seed)
	for _, value := range values {
		hash.WriteString(string(value))
	}
	varies := slices.ContainsFunc(values, func(v statement.Value) bool { return v != values[0] })
	if i, seen := t.byHash[hash.Sum64()]; seen && varies && slices.Equal(t.columns[i], values) {
		return t.names[i]
	}
	if hint = strings.TrimLeft(plainName(hint), "0123456789_"); hint == "" {
		hint = "value"
	}
	// With its number, no name is one of bench-run's own.
	w.used[hint]++
	name := fmt.Sprint(hint, "_", w.used[hint])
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
