package shape

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/benchpipe/benchpipe/cmd/bench-capture/internal/statement"
	"github.com/benchpipe/benchpipe/internal/trace"
)

// A value that was inserted and never repeats may be a key, which would collide
// when the script inserts it again. Only the database knows whether it is one. So
// the script asks before the run, and makes up values of the same form if the
// column is unique and has no foreign key.

// A keyForm is what all of a key's values look like.
type keyForm int

const (
	noKey keyForm = iota
	integerKey
	uuid4Key
	uuid7Key
	timeKey
	textKey
)

// A freshKey is a cell whose values the script makes up.
type freshKey struct {
	form     keyForm
	values   []statement.Value // all that were logged
	variable string
}

var (
	uuidValue = regexp.MustCompile(`^(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)
	timeValue = regexp.MustCompile(`^\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d[\d.:+Z-]*$`)
	textValue = regexp.MustCompile(`^[\w.@+:/=#-]{1,128}$`)
	// These look like text, but a column of their type takes no other digits.
	typedValue = regexp.MustCompile(`^(-?\d*\.\d[\d.e/+-]*|\d{4}-\d\d-\d\d|[\da-f]*:[\da-f]*:[\da-f:./]*|\d\d:\d\d|true|false|t|f)$`)
	stampName  = regexp.MustCompile(`(?i)created|updated|modified`)
)

func formOf(values []statement.Value) keyForm {
	matches := func(pattern *regexp.Regexp) func(statement.Value) bool {
		return func(v statement.Value) bool { return pattern.MatchString(v.String()) }
	}
	all := func(test func(statement.Value) bool) bool {
		return !slices.ContainsFunc(values, func(v statement.Value) bool { return !test(v) })
	}
	const versionAt = len("xxxxxxxx-xxxx-")
	switch {
	case len(values) < 2 || !neverRepeats(values):
		return noKey
	case integers(values) != nil:
		return integerKey
	case all(matches(uuidValue)) && all(func(v statement.Value) bool { return v.String()[versionAt] == '7' }):
		return uuid7Key
	case all(matches(uuidValue)):
		return uuid4Key
	case all(matches(timeValue)):
		return timeKey
	case all(matches(textValue)) && !slices.ContainsFunc(values, matches(typedValue)):
		return textKey
	}
	return noKey
}

// findFreshKeys marks the cells that may be keys, and the others that have their values.
func (w *writer) findFreshKeys() {
	const mostKeys = 200 // Each has a query of its own.
	keys := 0
	for _, s := range w.steps {
		for _, c := range s.cells {
			if keys == mostKeys || !w.mayBeKey(c) {
				continue
			}
			var values []statement.Value
			for _, list := range c.Values {
				values = append(values, list.Items()...)
			}
			form := formOf(values)
			isStamp := form == timeKey && (s.Result != nil || stampName.MatchString(c.Place.Column))
			// The greatest key would be looked up under only one search_path.
			if form == noKey || isStamp || form == integerKey && w.setsPath {
				continue
			}
			if copies, isNewRow := w.copiesOf(c); isNewRow {
				keys++
				c.fresh = &freshKey{form: form, values: values, variable: w.newName("fresh_" + c.Hint)}
				for _, other := range append(copies, c) {
					other.variable = c.fresh.variable
				}
			}
		}
	}
}

func (w *writer) mayBeKey(c *cell) bool {
	place := c.Place
	if c.variable != "" || place.Use != statement.Inserted || c.InBatch && place.Column == "" || w.schema.namesAnother(place.Column, place.Table) {
		return false
	}
	isUpdated := func(a trace.Access) bool { return a.Mode == trace.Update && a.Table == place.Table }
	return !slices.ContainsFunc(c.step.Accesses, isUpdated) && !c.step.namesSeveralTables()
}

// namesSeveralTables reports whether the statement served tables that differ in their number.
func (s *step) namesSeveralTables() bool {
	for i := range s.Slots {
		if s.Slots[i].IsTable() && varies(s.observed[i]) {
			return true
		}
	}
	return false
}

// copiesOf returns the other cells that stand for an inserted key. It also reports
// whether the key is that of a new row, and not of one that the transaction has just deleted.
func (w *writer) copiesOf(key *cell) (copies []*cell, isNewRow bool) {
	if key.InBatch {
		return nil, true
	}
	table := key.Place.Table
	isEarlier := true
	for _, s := range w.steps {
		isEarlier = isEarlier && s != key.step
		for _, c := range s.cells {
			if c == key || c.variable != "" || !sameTexts(c.valuesFor(key.step.pass), key.Values) {
				continue
			}
			isSameColumn := c.Place.Table == table && c.Place.Column == key.Place.Column && c.Place.Column != ""
			if isEarlier && s.Command == "DELETE" && c.Place.Table == table {
				return nil, false
			}
			isNamed := isSameColumn || namesTable(c.Place.Column, table) && isOwnID(key.Place.Column, table) ||
				c.Place.Column == key.Place.Column && c.Place.Use == statement.Inserted && s != key.step
			if isNamed || s != key.step && w.isNoCoincidence(c, key.Values, table) {
				copies = append(copies, c)
			}
		}
	}
	return copies, true
}

// makeKey returns the commands that set a fresh key's variable, after the \pick of its pass.
func (w *writer) makeKey(c *cell, data *Table) string {
	facts := w.askAbout(c)
	value := w.keyExpression(c, facts, data)
	if !c.InBatch {
		logged := w.variable(data, c.Hint, c.Values)
		return fmt.Sprintf("\\set %s CASE WHEN :%s_is_key THEN %s ELSE :%s || '' END\n", c.variable, facts, value, logged)
	}
	// A batch takes an array. If that is empty, the logged values stay.
	rows := make([]statement.Value, len(c.Values))
	for turn, list := range c.Values {
		rows[turn] = number(len(list.Items()))
	}
	return fmt.Sprintf(`\set %[1]s '{'
\for key 1, CASE WHEN :%[2]s_is_key THEN :%[3]s ELSE 0 END
\set %[1]s :%[1]s || (%[4]s) || ','
\endfor
\set %[1]s :%[1]s || 'NULL}'
`, c.variable, facts, w.variable(data, "count", rows), value)
}

// keyExpression returns an expression for a value that the column has not had.
func (w *writer) keyExpression(c *cell, facts string, data *Table) string {
	switch c.fresh.form {
	case integerKey:
		return fmt.Sprintf(":%s_greatest + sequence()", facts)
	case uuid7Key:
		return "uuidv7()"
	case uuid4Key:
		return fmt.Sprintf("substr(uuidv4(), 1, 24) || random_string(12, 12, :%s_alphabet)", facts)
	case timeKey:
		return "now()"
	}
	text := splitTexts(c.fresh.values)
	// A column of limited length gets as many characters as it has room for.
	length := fmt.Sprintf("least(%d, :%s_length - %d)", text.length, facts, len(text.prefix)+len(text.suffix))
	pieces := []string{fmt.Sprintf("random_string(%s, %[1]s, :%s_alphabet)", length, facts)}
	// What all values share is part of them, and so belongs in the data.
	inData := func(hint, text string) string {
		return ":" + w.variable(data, hint, slices.Repeat([]statement.Value{statement.Text(text)}, len(c.Values)))
	}
	if text.prefix != "" {
		pieces = slices.Insert(pieces, 0, inData("prefix", text.prefix))
	}
	if text.suffix != "" {
		pieces = append(pieces, inData("suffix", text.suffix))
	}
	return strings.Join(pieces, " || ")
}

// A textForm is a part that varies, between two that do not.
type textForm struct {
	prefix   string
	suffix   string
	alphabet string
	length   int
}

const (
	digits    = "0123456789"
	lowerCase = "abcdefghijklmnopqrstuvwxyz"
	upperCase = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	hexDigits = digits + "abcdef"
)

func splitTexts(values []statement.Value) textForm {
	// With this many random bits, ten million keys have about one collision.
	const leastBits = 46
	first := values[0].String()
	var form textForm
	if at := strings.LastIndexByte(first, '@'); at >= 0 { // Addresses all get the first one's domain.
		form.suffix = first[at:]
	}
	middles := make([]string, len(values))
	for i, value := range values {
		middles[i], _, _ = strings.Cut(value.String(), "@")
	}
	prefix := middles[0]
	suffix := middles[0]
	for _, middle := range middles {
		for !strings.HasPrefix(middle, prefix) {
			prefix = prefix[:len(prefix)-1]
		}
	}
	form.prefix = strings.TrimRight(prefix, digits) // A counter's first digits only happen to be equal.
	suffix = suffix[len(form.prefix):]
	for _, middle := range middles {
		for !strings.HasSuffix(middle[len(form.prefix):], suffix) {
			suffix = suffix[1:]
		}
	}
	suffix = strings.TrimLeft(suffix, digits)
	form.suffix = suffix + form.suffix
	for i, middle := range middles {
		middles[i] = middle[len(form.prefix) : len(middle)-len(suffix)]
		form.length = max(form.length, len(middles[i]))
	}
	form.alphabet = alphabetOf(strings.Join(middles, ""))
	form.length = max(form.length, int(math.Ceil(leastBits/math.Log2(float64(len(form.alphabet))))))
	return form
}

// alphabetOf returns the classes of characters that a text uses.
func alphabetOf(text string) string {
	if strings.Trim(text, hexDigits+"-") == "" && strings.ContainsAny(text, "abcdef") {
		return hexDigits
	}
	alphabet := digits
	for _, class := range []string{lowerCase, upperCase} {
		if strings.ContainsAny(text, class) {
			alphabet += class
		}
	}
	return alphabet
}

// keyQuery asks whether a column is a key. It has one row even if the table is missing.
const keyQuery = `SELECT is_key AS %[1]s_is_key%[2]s
FROM (SELECT) AS one LEFT JOIN pg_attribute ON attrelid = to_regclass(%[3]s) AND %[4]s,
  LATERAL (SELECT NOT EXISTS (SELECT FROM pg_constraint WHERE conrelid = attrelid AND contype = 'f' AND attnum = ANY (conkey))
    AND EXISTS (SELECT FROM pg_index WHERE indrelid = attrelid AND indisunique
      AND (attnum = ANY (indkey) OR strpos(pg_get_expr(indexprs, indrelid), attname) > 0)) AS is_key) AS k \dataset %[1]s
\pick %[1]s
`

// askAbout adds the query about a key's column to the script's head, and returns how its variables begin.
func (w *writer) askAbout(c *cell) string {
	place := c.Place
	table := c.step.insertedTable(place.Table)
	id := fmt.Sprint(table, place.Column, place.Position, c.fresh.form)
	if name, isAsked := w.asked[id]; isAsked {
		return name
	}
	name := fmt.Sprint(w.main.set(), "_key", len(w.asked)+1)
	w.asked[id] = name

	column := statement.Identifier(place.Column)
	from := table
	condition := "attname = " + statement.Text(place.Column).Literal()
	if place.Column == "" {
		column = fmt.Sprint("c", place.Position)
		var aliases []string
		for position := range place.Position {
			aliases = append(aliases, fmt.Sprint("c", position+1))
		}
		from += " AS t (" + strings.Join(aliases, ", ") + ")"
		condition = fmt.Sprint("attnum = ", place.Position)
	}
	var more string
	switch c.fresh.form {
	case integerKey:
		// The index answers the first at once. The second is for numbers that are kept as text.
		more = fmt.Sprintf(`,
  coalesce(CASE WHEN NOT is_key THEN NULL
    WHEN atttypid NOT IN ('text'::regtype, 'varchar'::regtype) THEN (SELECT max(%[2]s)::text FROM %[3]s)
    ELSE (SELECT max(%[2]s::text::bigint)::text FROM %[3]s WHERE %[2]s::text ~ '^[0-9]{1,18}$') END, '0') AS %[1]s_greatest`, name, column, from)
	case uuid4Key:
		more = shuffledAlphabet(name, hexDigits)
	case textKey:
		more = shuffledAlphabet(name, splitTexts(c.fresh.values).alphabet) +
			fmt.Sprintf(",\n  CASE WHEN atttypmod > 4 THEN atttypmod - 4 ELSE 1000 END AS %s_length", name)
	default:
	}
	fmt.Fprintf(&w.keyQueries, keyQuery, name, more, statement.Text(table).Literal(), condition)
	return name
}

// shuffledAlphabet returns a column whose order depends on the table's history.
// A second run with the same seed then draws other keys, while equal copies get the same.
func shuffledAlphabet(name, alphabet string) string {
	return fmt.Sprintf(",\n  (SELECT string_agg(c, '' ORDER BY md5(c || pg_stat_get_tuples_inserted(attrelid)))\n"+
		"   FROM regexp_split_to_table('%s', '') AS c) AS %s_alphabet", alphabet, name)
}
