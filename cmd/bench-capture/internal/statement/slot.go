package statement

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A form is how a slot's value reaches the server with the type that it had.
type form uint8

const (
	inferred   form = iota // the server infers the type from the place
	typed                  // a cast follows
	structural             // inferred, but it stays in the script if it never changes: a key, a unit, a format
	summand                // a parameter that is added or subtracted, whose client may have given its type
	bound                  // a number that limits a column, which may be an integer where it is not
	count                  // of rows
	addend                 // a number that a column is raised or lowered by
	number                 // one that needs its own type
	table
	inList
	array
	rowList       // that is inserted
	rowTable      // that is read
	jdbcArguments // of a function that JDBC calls
)

// A Slot is the place of a value, or of a list of them.
type Slot struct {
	form          form
	place         *Place // nil if it is not known
	hint          string // for the name of its variable
	lead          string // the SQL that it replaces begins with this
	cast          string
	detail        string // what else tells it from others of its form
	afterOperator bool   // which a minus sign would become part of
	typedByPlace  bool   // of an array
	rows          *rows
}

type rows struct {
	table   string  // as the statement has it
	name    string  // of the table, without its schema and quotes
	names   []token // nil if the statement has none
	columns []column
	fixed   bool
}

type column struct {
	cast, expression string
	boolean          bool
}

// Place says where the slot's values stand.
func (s *Slot) Place() Place {
	if s.place == nil {
		return Place{}
	}
	return *s.place
}

// IsTable reports whether the slot's values are names of tables.
func (s *Slot) IsTable() bool { return s.form == table }

// A Cell is one value of a statement, as it was in each observation.
type Cell struct {
	Hint   string // for the name of its variable
	Place  Place
	Values []Value
	// InBatch is set for a column of rows that vary in number. Each of its Values is a list.
	InBatch bool
}

// A Variable returns the name that a cell has in the script. For a cell InBatch,
// it returns SQL to stand for the logged values, or nothing.
type Variable func(Cell) string

func (s *Slot) cell(values []Value) Cell { return Cell{Hint: s.hint, Place: s.Place(), Values: values} }

// longestSpelt is the most values that a list of constant length is written out with.
const longestSpelt = 100

// Render returns the SQL for the slot, given the values that it had.
func (s *Slot) Render(observed []Value, variable Variable) string {
	length := observed[0].length()
	even := !slices.ContainsFunc(observed, func(v Value) bool { return v.length() != length })
	switch s.form {
	case rowList:
		return s.renderRows(observed, even, variable)
	case jdbcArguments:
		return s.renderJDBCArguments(observed, variable)
	case rowTable:
		return s.renderTable(observed, even, variable)
	case inList, array:
		if !even || length > longestSpelt {
			return s.renderArray(observed, variable)
		}
		items, item := make([]string, length), Slot{hint: s.hint, cast: s.cast, place: s.place}
		for i, values := range transpose(observed) {
			if s.form == array && s.cast == "" && values[0].isNumber() {
				item.form = number
			}
			items[i] = item.Render(values, variable)
		}
		if s.form == array {
			return s.lead + "[" + strings.Join(items, ", ") + "]"
		}
		return s.lead + "(" + strings.Join(items, ", ") + ")"
	default:
		return s.renderValue(observed, variable)
	}
}

func (s *Slot) renderValue(observed []Value, variable Variable) string {
	const small = 4 // characters of a number that is taken for part of the statement, such as the 1 of n + 1
	first, gap, cast := observed[0], "", s.cast
	constant := !slices.ContainsFunc(observed, func(v Value) bool { return v != first })
	if s.afterOperator {
		gap = " "
	}
	switch {
	case s.form == table && constant:
		return s.lead
	case s.form == table:
		return `:"` + variable(s.cell(observed)) + `"`
	case s.form == structural && constant:
		return s.lead + first.Literal()
	case s.form >= count && constant && len(first.String()) <= small:
		if strings.HasPrefix(first.String(), "-") {
			return gap + first.Literal()
		}
		return first.Literal()
	case s.form == addend && numberType(observed) != "numeric":
		return gap + ":" + variable(s.cell(observed))
	case s.form >= addend, s.form == bound && numberType(observed) == "numeric":
		cast = "::" + numberType(observed)
	case s.form == summand && every(observed, func(v Value) bool { return v != Text("") && interval.MatchString(v.String()) }):
		cast = "::interval"
	case cast == "" && s.form != typed:
		cast = wideCast(observed)
	}
	return ":'" + variable(s.cell(observed)) + "'" + cast
}

// interval is how the server logs one.
var interval = regexp.MustCompile(`^([+-]?\d+ (years?|mons?|days?)( |$))*([+-]?\d+:\d\d:\d\d(\.\d+)?)?$`)

// every reports whether there are values other than NULL, and each of them passes.
func every(lists []Value, passes func(Value) bool) (some bool) {
	for _, list := range lists {
		for v := range list.All() {
			if v != Null && !passes(v) {
				return false
			}
			some = some || v != Null
		}
	}
	return some
}

// wideCast keeps the type of numbers that an integer column would not take as its own. A
// mixture of 1 and 1.5 gets none, since that would keep the whole ones from an index.
func wideCast(observed []Value) string {
	if !every(observed, Value.isNumber) {
		return ""
	}
	if kind := numberType(observed); kind == "bigint" || every(observed, func(v Value) bool { return numberType([]Value{v}) == "numeric" }) {
		return "::" + kind
	}
	return ""
}

// numberType returns the type that the server gives the widest of some literals.
func numberType(values []Value) string {
	widest := "int"
	for _, list := range values {
		for v := range list.All() {
			n, err := strconv.ParseInt(v.String(), 10, 64)
			if err != nil {
				n, err = strconv.ParseInt(v.String(), 0, 64) // as 0x1F or 1_000
			}
			if err != nil && v != Null {
				return "numeric"
			} else if n != int64(int32(n)) {
				widest = "bigint"
			}
		}
	}
	return widest
}

// transpose turns lists of one length into the values of each position.
func transpose(lists []Value) [][]Value {
	positions := make([][]Value, lists[0].length())
	for _, list := range lists {
		for i, item := range list.Items() {
			positions[i] = append(positions[i], item)
		}
	}
	return positions
}

// composite writes values as the text of an array or a row.
func composite(items []Value, brackets, null string) string {
	escaper := strings.NewReplacer(`\`, `\\`, `"`, `\"`)
	texts := make([]string, len(items))
	for i, item := range items {
		if texts[i] = item.String(); item == Null {
			texts[i] = null
		} else if !item.isNumber() {
			texts[i] = `"` + escaper.Replace(texts[i]) + `"`
		}
	}
	return brackets[:1] + strings.Join(texts, ",") + brackets[1:]
}

// renderArray passes lists of any length as one array.
func (s *Slot) renderArray(observed []Value, variable Variable) string {
	arrays := make([]Value, len(observed))
	for i, list := range observed {
		arrays[i] = Text(composite(list.Items(), "{}", "NULL"))
	}
	sql := ":'" + variable(Cell{Hint: s.hint, Values: arrays}) + "'"
	switch {
	case s.cast != "":
		sql += s.cast + "[]"
	case s.form == inList:
		if cast := wideCast(observed); cast != "" {
			sql += cast + "[]"
		}
	case s.typedByPlace:
	case every(observed, Value.isNumber):
		sql += "::" + numberType(observed) + "[]"
	default:
		sql += "::text[]"
	}
	return map[string]string{"in": "= ANY(", "not": "<> ALL(", "array": "("}[s.detail] + sql + ")"
}

func (s *Slot) renderRows(observed []Value, even bool, variable Variable) string {
	r := s.rows
	var valued []int // the columns that have values
	for i, c := range r.columns {
		if c.expression == "" {
			valued = append(valued, i)
		}
	}
	if length := observed[0].length(); !even || length > max(longestSpelt, len(valued)) {
		return r.selection(observed, valued, variable)
	}
	var all []string
	for positions := range slices.Chunk(transpose(observed), len(valued)) {
		row := make([]string, len(r.columns))
		for i, c := range r.columns {
			if row[i] = c.expression; c.expression == "" {
				item := r.slotOf(i)
				row[i], positions = item.renderValue(positions[0], variable), positions[1:]
			}
		}
		all = append(all, "("+strings.Join(row, ", ")+")")
	}
	return s.lead + strings.Join(all, ", ")
}

// slotOf returns a slot for the values of an inserted column.
func (r *rows) slotOf(i int) Slot {
	place := &Place{Use: Inserted, Table: r.name, Position: i + 1}
	slot := Slot{hint: "column" + strconv.Itoa(i+1), cast: r.columns[i].cast, place: place}
	if r.names != nil {
		place.Column = r.names[i].unquoted()
		slot.hint = place.Column
	}
	return slot
}

// renderTable passes any number of rows as an array for each column.
func (s *Slot) renderTable(observed []Value, even bool, variable Variable) string {
	columns := s.rows.columns
	if even && observed[0].length() <= max(longestSpelt, len(columns)) {
		var rows []string
		for positions := range slices.Chunk(transpose(observed), len(columns)) {
			row := make([]string, len(columns))
			for i, values := range positions {
				item := Slot{hint: "value", cast: columns[i].cast}
				if item.cast == "" && every(values, Value.isNumber) {
					item.form = number
				}
				row[i] = item.renderValue(values, variable)
			}
			rows = append(rows, "("+strings.Join(row, ", ")+")")
		}
		return s.lead + strings.Join(rows, ", ")
	}
	arrays, names := make([]string, len(columns)), make([]string, len(columns))
	for i, c := range columns {
		column := Slot{form: array, hint: "column", cast: c.cast, detail: "array"}
		arrays[i], names[i] = column.renderArray(columnOf(observed, i, len(columns)), variable), "column"+strconv.Itoa(i+1)
	}
	return "SELECT * FROM unnest(" + strings.Join(arrays, ", ") + ") AS v (" + strings.Join(names, ", ") + ")"
}

// selection passes any number of rows as one value, which the table's own row type takes apart.
func (r *rows) selection(observed []Value, valued []int, variable Variable) string {
	packed := make([]Value, len(observed))
	for i, list := range observed {
		var rows []Value
		var objects []string
		for row := range slices.Chunk(list.Items(), len(valued)) {
			if r.names == nil {
				rows = append(rows, Text(composite(row, "()", "")))
			} else {
				objects = append(objects, r.object(row, valued))
			}
		}
		if packed[i] = Text("[" + strings.Join(objects, ",") + "]"); r.names == nil {
			packed[i] = Text(composite(rows, "{}", ""))
		}
	}
	parameter := ":'" + variable(Cell{Hint: "rows", Values: packed}) + "'"
	selected := make([]string, len(r.columns))
	logged := make([]string, len(r.columns))
	for i, c := range r.columns {
		logged[i] = "column" + strconv.Itoa(i+1)
		if r.names != nil {
			logged[i] = r.names[i].text
		}
		selected[i] = cmp.Or(c.expression, logged[i])
	}
	for position, i := range valued {
		slot := r.slotOf(i)
		cell := slot.cell(columnOf(observed, position, len(valued)))
		cell.InBatch = true
		selected[i] = cmp.Or(variable(cell), selected[i])
	}
	switch {
	case r.names != nil:
		return "SELECT " + strings.Join(selected, ", ") + " FROM json_populate_recordset(NULL::" + r.table + ", " + parameter + ")"
	case slices.Equal(selected, logged):
		return "SELECT * FROM unnest(" + parameter + "::" + r.table + "[])"
	}
	return "SELECT " + strings.Join(selected, ", ") + " FROM unnest(" + parameter + "::" + r.table + "[]) AS v (" + strings.Join(logged, ", ") + ")"
}

// columnOf returns one column of each observation's rows, which have so many values each.
func columnOf(observed []Value, position, width int) []Value {
	lists := make([]Value, len(observed))
	for n, rows := range observed {
		var items []Value
		for row := range slices.Chunk(rows.Items(), width) {
			items = append(items, row[position])
		}
		lists[n] = list(items)
	}
	return lists
}

func (r *rows) object(row []Value, valued []int) string {
	members := make([]string, len(row))
	for i, value := range row {
		key, _ := json.Marshal(r.names[valued[i]].unquoted()) // a string always can be
		text, _ := json.Marshal(value.String())
		cast := strings.ToLower(r.columns[valued[i]].cast)
		if raw := value.String(); value == Null {
			text = []byte("null")
		} else if (oneOf(cast, " ::json ::jsonb ") && raw != "null" || raw != "{}" && (strings.HasPrefix(raw, "{") || strings.HasPrefix(raw, "["))) && json.Valid([]byte(raw)) {
			text = []byte(raw) // as a string, a json column would get a string
		}
		members[i] = string(key) + ":" + string(text)
	}
	return "{" + strings.Join(members, ",") + "}"
}
