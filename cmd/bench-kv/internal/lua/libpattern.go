package lua

import (
	"strings"

	glua "github.com/yuin/gopher-lua"
)

// A patternKey names a compiled pattern.
type patternKey struct {
	text      string
	mayAnchor bool
}

// newMatch takes the subject and the pattern from the first two arguments.
func (s *State) newMatch(L *glua.LState, mayAnchor bool) match {
	const mostKept = 256
	subject, key := checkString(L, 1), patternKey{checkString(L, 2), mayAnchor}
	compiled := s.patterns[key]
	if compiled == nil {
		var err error
		if compiled, err = compilePattern(key.text, mayAnchor); err != nil {
			L.RaiseError("%s", err)
		}
		if len(s.patterns) == mostKept {
			clear(s.patterns)
		}
		s.patterns[key] = compiled
	}
	return match{pattern: compiled, subject: subject}
}

// startOffset reads the third argument, and may return an offset beyond the subject.
func startOffset(L *glua.LState, subject string) int {
	position := OptInteger(L, 3, 1)
	if position < 0 {
		position += len(subject) + 1
	}
	return max(position, 1) - 1
}

// capture returns capture i. In a pattern without any, the first is the whole match.
func (m *match) capture(i int) glua.LValue {
	if m.captures == 0 {
		return glua.LString(m.subject[m.start:m.end])
	} else if span := m.spans[i]; span.end >= 0 {
		return glua.LString(m.subject[span.start:span.end])
	}
	return glua.LNumber(m.spans[i].start + 1)
}

func (m *match) pushCaptures(L *glua.LState, atLeast int) int {
	count := max(m.captures, atLeast)
	for i := range count {
		L.Push(m.capture(i))
	}
	return count
}

func (s *State) find(L *glua.LState) int {
	subject, text := checkString(L, 1), checkString(L, 2)
	from := startOffset(L, subject)
	if glua.LVAsBool(L.Get(4)) || !strings.ContainsAny(text, "^$*+?.([%-") {
		if at := strings.Index(subject[min(from, len(subject)):], text); at >= 0 && from <= len(subject) {
			return results(L, s.Integer(from+at+1), s.Integer(from+at+len(text)))
		}
	} else if m := s.newMatch(L, true); m.search(from, -1) {
		return results(L, s.Integer(m.start+1), s.Integer(m.end)) + m.pushCaptures(L, 0)
	}
	return results(L, glua.LNil)
}

func (s *State) firstMatch(L *glua.LState) int {
	if m := s.newMatch(L, true); m.search(startOffset(L, m.subject), -1) {
		return m.pushCaptures(L, 1)
	}
	return results(L, glua.LNil)
}

// eachMatch is string.gmatch.
func (s *State) eachMatch(L *glua.LState) int {
	m := s.newMatch(L, false)
	from, lastEnd := startOffset(L, m.subject), -1
	return results(L, L.NewFunction(func(L *glua.LState) int {
		if !m.search(from, lastEnd) {
			return 0
		}
		from, lastEnd = m.end, m.end
		return m.pushCaptures(L, 1)
	}))
}

// substitute is string.gsub.
func (s *State) substitute(L *glua.LState) int {
	m := s.newMatch(L, true)
	L.CheckTypes(3, glua.LTString, glua.LTNumber, glua.LTTable, glua.LTFunction)
	limit := OptInteger(L, 4, len(m.subject)+1)
	if m.anchored {
		limit = min(limit, 1)
	}
	text, count, copied := s.takeScratch(), 0, 0
	for lastEnd := -1; count < limit && m.search(copied, lastEnd); count++ {
		text = m.appendReplacement(append(text, m.subject[copied:m.start]...), L, L.Get(3))
		copied, lastEnd = m.end, m.end
		checkLength(L, float64(len(text)))
	}
	text = append(text, m.subject[copied:]...)
	s.scratch = text
	return results(L, s.Bytes(text), s.Integer(count))
}

func (m *match) appendReplacement(text []byte, L *glua.LState, replacement glua.LValue) []byte {
	var value glua.LValue
	switch replacement.Type() {
	case glua.LTTable:
		value = L.GetTable(replacement, m.capture(0))
	case glua.LTFunction:
		L.Push(replacement)
		L.Call(m.pushCaptures(L, 1), 1)
		value = L.Get(-1)
		L.Pop(1)
	default:
		return m.appendTemplate(text, L, toString(L, replacement))
	}
	if !glua.LVAsBool(value) {
		return append(text, m.subject[m.start:m.end]...)
	}
	text, plain := appendValue(text, value)
	if !plain {
		L.RaiseError("invalid replacement value (a %s) in 'gsub'", value.Type())
	}
	return text
}

func (m *match) appendTemplate(text []byte, L *glua.LState, template string) []byte {
	for {
		literal, rest, found := strings.Cut(template, "%")
		switch text = append(text, literal...); {
		case !found:
			return text
		case strings.HasPrefix(rest, "%"):
			text = append(text, '%')
		case rest == "" || rest[0]-'0' > 9:
			L.RaiseError("invalid use of '%c' in replacement string", '%')
		case rest[0] == '0':
			text = append(text, m.subject[m.start:m.end]...)
		case int(rest[0]-'0') > max(m.captures, 1):
			L.RaiseError("invalid capture index %%%c in replacement string", rest[0])
		default:
			text, _ = appendValue(text, m.capture(int(rest[0]-'1')))
		}
		template = rest[1:]
		checkLength(L, float64(len(text)))
	}
}
