package suite

import (
	"bytes"
	"fmt"
	"hash/fnv"
	"slices"
	"strings"

	"github.com/benchpipe/benchpipe/internal/expr"
	"github.com/benchpipe/benchpipe/internal/random"
)

const maxParts = 1_000_000

// Rows is the compiled rows file of a table. A row depends only on the seed, the
// table's name and the row's number, so any rows can be made in any order.
type Rows struct {
	Columns []string

	instance        *Instance
	table           Table
	symbols         *expr.Symbols
	row, part, copy expr.Slot
	parts           *expr.Expr // may be nil
	fields          []field
}

// A field is one line of a rows file.
type field struct {
	formula
	value          expr.Expr
	slot           expr.Slot
	column, isRead bool
}

// Rows compiles the rows of a table that has some.
func (in *Instance) Rows(t Table) (*Rows, error) {
	symbols, err := in.symbols()
	if err != nil {
		return nil, err
	}
	r := &Rows{instance: in, table: t, symbols: symbols, row: symbols.Slot(rowName), part: symbols.Slot(partName), copy: symbols.Slot(copyName)}
	if setting := t.section.parts; setting.Key != "" {
		parts, bad := expr.Parse(setting.Value, symbols, 0)
		if bad != nil {
			return nil, syntaxError(setting.Origin, setting.Key, bad)
		}
		r.parts = &parts
	}
	formulas, err := in.formulas(t.section.rowsFile)
	if err != nil {
		return nil, err
	}
	if err := r.compile(formulas); err != nil {
		return nil, err
	}
	if r.Columns == nil {
		return nil, fmt.Errorf("%s: want a line COLUMN = EXPRESSION", in.Path(t.section.rowsFile))
	}
	return r, nil
}

// compile lets an expression read only what has a value by then. Anything else
// would be left over from whichever row was made before.
func (r *Rows) compile(formulas []formula) error {
	const given, ambiguous = -1, -2
	setBy := map[string]int{scaleName: given, seedName: given, rowName: given, copyName: given}
	for _, v := range r.instance.values {
		setBy[v.Name] = given
	}
	read := func(x *expr.Expr, origin string) error {
		for _, slot := range x.Reads() {
			if at, set := setBy[r.symbols.Name(slot)]; !set {
				return fmt.Errorf("%s: :%s is neither a variable nor set on an earlier line", origin, r.symbols.Name(slot))
			} else if at == ambiguous {
				return fmt.Errorf(`%s: :%s could be the variable or the column; write the column as "%[2]s"`, origin, r.symbols.Name(slot))
			} else if at != given {
				r.fields[at].isRead = true
			}
		}
		return nil
	}
	if r.parts != nil {
		if err := read(r.parts, r.table.section.parts.Origin); err != nil {
			return err
		}
		setBy[partName] = given
	}
	for i, f := range formulas {
		value, bad := expr.Parse(f.source, r.symbols, 0)
		if bad != nil {
			return syntaxError(f.origin, f.name, bad)
		}
		if err := read(&value, f.origin); err != nil {
			return err
		}
		if err := r.addField(f, value); err != nil {
			return fmt.Errorf("%s: %w", f.origin, err)
		}
		if _, taken := setBy[f.name]; taken {
			i = ambiguous
		}
		setBy[f.name] = i
	}
	return nil
}

func (r *Rows) addField(f formula, value expr.Expr) error {
	column, err := parseColumn(f.name)
	if err != nil {
		return err
	}
	isColumn := !strings.HasPrefix(f.name, "_")
	if isColumn && slices.Contains(r.Columns, column) {
		return fmt.Errorf("there is already a column %s", f.name)
	} else if isColumn {
		r.Columns = append(r.Columns, column)
	}
	r.fields = append(r.fields, field{formula: f, value: value, slot: r.symbols.Slot(f.name), column: isColumn})
	return nil
}

// HasParts reports whether a row may be other than one line.
func (r *Rows) HasParts() bool { return r.parts != nil }

// A Writer makes rows, for one goroutine.
type Writer struct {
	*Rows
	env  *expr.Env
	seed int64
	// The row that is being written, and its next part.
	number, next int64
}

// NewWriter returns a Writer that has no row yet.
func (r *Rows) NewWriter() *Writer {
	name := fnv.New64a()
	name.Write([]byte(r.table.Name.Table))
	w := &Writer{Rows: r, env: r.instance.env(r.symbols), seed: random.Murmur2(int64(name.Sum64()), int64(r.instance.seed)), next: 1}
	w.env.Set(r.copy, expr.Int(r.table.copy))
	return w
}

// Start turns to a row, from 1, and returns the number of its parts.
func (w *Writer) Start(row int64) (parts int64, err error) {
	w.env.Random = random.New(uint64(random.Murmur2(row, w.seed)))
	w.env.Sequence, w.env.Stride = row, w.table.Rows
	w.env.Begin()
	w.env.Set(w.row, expr.Int(row))
	if w.number, w.next, parts = row, 1, 1; w.parts != nil {
		if parts, err = integer(w.parts, w.env, 0, maxParts); err != nil {
			return 0, fmt.Errorf("%w, in row %d", settingError(w.table.section.parts, err), row)
		}
	}
	return parts, nil
}

// Append appends the row's next part, as a line of COPY's text format.
func (w *Writer) Append(line []byte) ([]byte, error) {
	w.env.Set(w.part, expr.Int(w.next))
	w.next++
	for i := range w.fields {
		f := &w.fields[i]
		value, err := f.value.Eval(w.env)
		if err != nil {
			return nil, fmt.Errorf("%s: %s: %w, in row %d", f.origin, f.name, err, w.number)
		}
		if f.column && value.IsNull() {
			line = append(line, "\\N\t"...)
		} else if f.column {
			line = append(escape(w.env.AppendValue(line, value), len(line)), '\t')
		}
		if f.isRead {
			w.env.Set(f.slot, value)
		}
	}
	line[len(line)-1] = '\n'
	return line, nil
}

// escape protects what follows start from being read as COPY's own syntax.
func escape(line []byte, start int) []byte {
	if !slices.ContainsFunc(line[start:], func(c byte) bool { return c <= '\r' || c == '\\' }) {
		return line
	}
	const special, letters = "\\\t\n\r", `\tnr`
	value := bytes.Clone(line[start:])
	line = line[:start]
	for _, c := range value {
		if at := strings.IndexByte(special, c); at >= 0 {
			line, c = append(line, '\\'), letters[at]
		}
		line = append(line, c)
	}
	return line
}
