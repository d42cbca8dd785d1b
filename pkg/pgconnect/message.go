package pgconnect

import (
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"golang.org/x/text/width"
)

// FormatError lays a server error out as libpq does, but without the final
// newline. Given the text of the statement that failed, it shows the place in
// it; query may be empty.
func FormatError(e *pgconn.PgError, query string) string {
	return format(e, query) + field("CONTEXT", e.Where)
}

// FormatNotice lays a notice or warning out as libpq does, but without the
// final newline.
func FormatNotice(n *pgconn.Notice) string { return format((*pgconn.PgError)(n), "") }

func format(e *pgconn.PgError, query string) string {
	position := int(e.Position)
	if position == 0 {
		position, query = int(e.InternalPosition), e.InternalQuery
	}
	text := e.Severity + ":  " + e.Message
	switch {
	case position > 0 && query != "":
		text += excerpt([]rune(query), position-1)
	case position > 0:
		text += fmt.Sprintf(" at character %d", position)
	}
	return text + field("DETAIL", e.Detail) + field("HINT", e.Hint) + field("QUERY", e.InternalQuery)
}

func field(label, value string) string {
	if value == "" {
		return ""
	}
	return "\n" + label + ":  " + value
}

const (
	excerptColumns = 60 // at most this much of a line is shown
	columnsAfter   = 10 // of which this much follows the caret, if the line has it
)

// excerpt returns the line of query that holds the character at index, and a
// caret beneath that character.
func excerpt(query []rune, index int) string {
	if index > len(query) {
		return ""
	}
	number, before, after := splitLine(query, index)
	var cutLeft, cutRight string
	if columns(before)+columns(after) > excerptColumns {
		for room := max(excerptColumns-columns(before), columnsAfter); columns(after) > room; cutRight = "..." {
			after = after[:len(after)-1]
		}
		for ; columns(before)+columns(after) > excerptColumns; cutLeft = "..." {
			before = before[1:]
		}
	}
	label := fmt.Sprintf("LINE %d: %s", number, cutLeft)
	line := strings.ReplaceAll(string(before)+string(after), "\t", " ")
	return "\n" + label + line + cutRight + "\n" + strings.Repeat(" ", len(label)+columns(before)) + "^"
}

// splitLine returns the number of the line around index, and its parts before
// and from index, each clipped to just over what can be shown.
func splitLine(query []rune, index int) (number int, before, after []rune) {
	number, start := 1, 0
	for i, r := range query[:index] {
		if r == '\r' || r == '\n' {
			start = i + 1
			if r == '\r' || i == 0 || query[i-1] != '\r' {
				number++
			}
		}
	}
	end := index
	for end < len(query) && end-index <= excerptColumns && query[end] != '\r' && query[end] != '\n' {
		end++
	}
	return number, query[max(start, index-excerptColumns-1):index], query[index:end]
}

func columns(text []rune) int {
	n := len(text)
	for _, r := range text {
		if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
			n++
		}
	}
	return n
}
