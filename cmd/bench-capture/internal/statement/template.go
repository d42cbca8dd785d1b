package statement

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/benchpipe/benchpipe/internal/trace"
)

// An application sends a few statements over and over, with other values. A
// template spares those their analysis. It is the Statement that results when
// each value is replaced by a stand-in, which says which token it belongs to.
//
// That is right only if the analysis treats a value just as it treats the
// stand-in. So any code that decides something by a value's content must have its
// counterpart in dependsOnValues or in standInLength. Code that copies a value
// to a place that fill does not know needs none, since newTemplate notices that.

const (
	// standInMark begins the text of a stand-in. The number of its token follows.
	standInMark = "\x01"
	// maxTemplateBytes bounds the memory of all templates.
	maxTemplateBytes = 8 << 20
	// maxTemplateTokens keeps a long statement, which seldom comes again, from pushing out the rest.
	maxTemplateTokens = 1024
	// usesBeforeTemplate is how often a pattern is seen before a template is worth its making.
	usesBeforeTemplate = 16
)

// templates remembers statements by their pattern, which is all that their analysis depends on.
type templates struct {
	byPattern map[string]*patternUse
	bytes     int
	pattern   []byte // of the latest statement
}

type patternUse struct {
	count    int
	template *Statement // nil if it has none
}

// analyse returns what the lexer's latest statement does. The query is the text that it came from.
func (all *templates) analyse(l *lexer, query string) *Statement {
	q := sql(l.tokens)
	if l.fault != "" || len(q) > maxTemplateTokens || q.dependsOnValues() {
		return l.analyse(q)
	}
	all.pattern = append(q.appendPattern(all.pattern[:0]), l.hints...)
	use := all.byPattern[string(all.pattern)]
	if use == nil {
		const entryOverhead = 100
		all.makeRoom(entryOverhead + len(all.pattern))
		use = new(patternUse)
		all.byPattern[string(all.pattern)] = use
	}
	use.count++
	if use.count == usesBeforeTemplate {
		const tokenOverhead = 200
		use.template = newTemplate(l)
		all.makeRoom(len(query) + 2*len(all.pattern) + tokenOverhead*len(q)) // Its names keep the whole query in memory.
	}
	if use.template == nil {
		return l.analyse(q)
	}
	return q.fill(use.template)
}

// makeRoom accounts for more bytes. If they do not fit, it forgets all patterns.
func (all *templates) makeRoom(bytes int) {
	if all.byPattern == nil || all.bytes+bytes > maxTemplateBytes {
		all.byPattern = map[string]*patternUse{}
		all.bytes = 0
	}
	all.bytes += bytes
}

// dependsOnValues reports whether the statement's meaning may lie in one of its values.
func (q sql) dependsOnValues() bool {
	if !q.is(0, " select insert update delete with ") {
		return true
	}
	for i := range q {
		t := &q[i]
		if t.kind != constant {
			if t.unquoted() == "set_config" {
				return true
			}
		} else if holdsPassword(t.value) || q.isAddedInterval(i) || arrayItems(t.value) != nil || strings.Contains(string(t.value), standInMark) {
			return true
		}
	}
	return false
}

// standInLength returns how many digits the stand-in for the constant at i needs
// to be treated as its value is. It returns 0 if the value itself must stay.
func (q sql) standInLength(i int) int {
	switch {
	case q[i].value == Null, q.isAddedOne(i):
		return 0
	case len(q[i].value) > longestKeyValue:
		return longestKeyValue
	}
	return 1
}

// appendPattern writes the tokens, without the values that get stand-ins.
func (q sql) appendPattern(pattern []byte) []byte {
	for i := range q {
		t := &q[i]
		pattern = append(pattern, t.space...)
		pattern = append(pattern, 0, byte(t.kind))
		pattern = append(pattern, t.text...)
		if t.kind == constant {
			pattern = append(pattern, t.value[0], byte(q.standInLength(i)))
			pattern = strconv.AppendInt(pattern, int64(t.parameter), 10)
		}
		pattern = append(pattern, 0)
	}
	return pattern
}

// newTemplate returns a template for the lexer's latest statement. It returns nil
// if filling that in does not give the statement, as when a value is part of its Text.
func newTemplate(l *lexer) *Statement {
	q := sql(l.tokens)
	standIns := slices.Clone(q)
	for i := range q {
		if q[i].kind == constant && q.standInLength(i) > 0 {
			standIns[i].value = q[i].value[:1] + Value(fmt.Sprintf("%s%0*d", standInMark, q.standInLength(i), i))
		}
	}
	template := l.analyse(standIns)
	if !reflect.DeepEqual(q.fill(template), l.analyse(slices.Clone(q))) {
		return nil
	}
	return template
}

// fill returns a template with the statement's values in the place of the stand-ins.
func (q sql) fill(template *Statement) *Statement {
	s := *template
	s.Values = slices.Clone(s.Values)
	for i, value := range s.Values {
		s.Values[i] = q.fillValue(value)
	}
	s.Accesses = slices.Clone(s.Accesses)
	for i := range s.Accesses {
		access := &s.Accesses[i]
		access.Keys = q.fillKeys(access.Keys)
		access.Set = q.fillKeys(access.Set)
		access.Unnamed = q.fillKeys(access.Unnamed)
	}
	return &s
}

func (q sql) fillValue(value Value) Value {
	if value.length() > 1 {
		items := value.Items()
		for i, item := range items {
			items[i] = q.fillValue(item)
		}
		return list(items)
	}
	if t := q.tokenOf(value.String()); t != nil {
		return t.value
	}
	return value
}

func (q sql) fillKeys(keys []trace.Key) []trace.Key {
	if !slices.ContainsFunc(keys, func(key trace.Key) bool { return len(key.Values) > 0 }) {
		return keys
	}
	keys = slices.Clone(keys)
	for k := range keys {
		values := slices.Clone(keys[k].Values)
		for i, text := range values {
			if t := q.tokenOf(text); t != nil {
				values[i] = t.value.String()
			}
		}
		keys[k].Values = values
	}
	return keys
}

// tokenOf returns the token that a text is the stand-in for, or nil.
func (q sql) tokenOf(text string) *token {
	digits, isStandIn := strings.CutPrefix(text, standInMark)
	if !isStandIn {
		return nil
	}
	i, err := strconv.Atoi(digits)
	if err != nil {
		return nil
	}
	return &q[i]
}
