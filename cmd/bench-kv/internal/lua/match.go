package lua

import "strings"

// A match is a search for a pattern in a subject, and its latest result.
type match struct {
	*pattern
	subject    string
	start, end int
	spans      [maxCaptures]struct{ start, end int } // end is -1 for a position
}

// search finds the first match from an offset on that does not end at notEnd.
// That keeps an empty match from following directly on another match.
func (m *match) search(from, notEnd int) bool {
	for m.start = from; m.start <= len(m.subject); m.start++ {
		if m.end = m.follow(m.items, m.start); m.end >= 0 && m.end != notEnd {
			return true
		} else if m.anchored {
			break
		}
	}
	return false
}

// follow matches items at an offset, and returns where they end, or -1.
func (m *match) follow(items []patternItem, at int) int {
	for i := 0; i < len(items) && at >= 0; i++ {
		switch item := &items[i]; item.kind {
		case optionalByte, mostBytes, fewestBytes:
			return m.repeat(item, items[i+1:], at)
		case captureStart:
			m.spans[item.capture].start = at
		case captureEnd:
			m.spans[item.capture].end = at
		case capturePosition:
			m.spans[item.capture].start, m.spans[item.capture].end = at, -1
		default:
			length, ok := m.measure(item, at)
			if at += length; !ok {
				return -1
			}
		}
	}
	return at
}

func (m *match) accepts(item *patternItem, at int) bool {
	return at < len(m.subject) && item.set.has(m.subject[at])
}

// repeat tries each number of an item's bytes, in its order, until the rest matches.
func (m *match) repeat(item *patternItem, rest []patternItem, at int) int {
	if item.kind == fewestBytes {
		for ; ; at++ {
			if end := m.follow(rest, at); end >= 0 || !m.accepts(item, at) {
				return end
			}
		}
	}
	count := 0
	for m.accepts(item, at+count) && (item.kind == mostBytes || count == 0) {
		count++
	}
	for ; count >= 0; count-- {
		if end := m.follow(rest, at+count); end >= 0 {
			return end
		}
	}
	return -1
}

// measure matches an item that has only one way to do so.
func (m *match) measure(item *patternItem, at int) (length int, ok bool) {
	switch rest := m.subject[at:]; item.kind {
	case backReference:
		span := m.spans[item.capture]
		return span.end - span.start, span.end >= 0 && strings.HasPrefix(rest, m.subject[span.start:span.end])
	case balanced:
		return balancedLength(rest, item.opener, item.closer)
	case frontier:
		return 0, !item.set.has(m.byteOrZero(at-1)) && item.set.has(m.byteOrZero(at))
	case subjectEnd:
		return 0, rest == ""
	default:
		return 1, m.accepts(item, at)
	}
}

func (m *match) byteOrZero(at int) byte {
	if at < 0 || at >= len(m.subject) {
		return 0
	}
	return m.subject[at]
}

func balancedLength(text string, opener, closer byte) (length int, ok bool) {
	if text == "" || text[0] != opener {
		return 0, false
	}
	for i, depth := 1, 1; i < len(text); i++ {
		switch text[i] {
		case closer:
			if depth--; depth == 0 {
				return i + 1, true
			}
		case opener:
			depth++
		}
	}
	return 0, false
}
