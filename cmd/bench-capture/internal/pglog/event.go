package pglog

import (
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/benchpipe/benchpipe/cmd/bench-capture/internal/statement"
)

// A Kind is what an entry says of its session.
type Kind int

// The kinds of event.
const (
	Other            Kind = iota
	Query                 // SQL that is run, or a function that is called by the fast path
	Preparing             // time for parsing or binding the query to come
	Duration              // time for the query before if it had none, and else for a part of the next
	Fetching              // time for more rows of the query before
	Failure               // an error, which ends the session if it is Fatal
	NoBlock               // COMMIT or ROLLBACK found no transaction block
	AlreadyInBlock        // BEGIN found one
	BackslashEscapes      // a string shows that standard_conforming_strings is off
	Reconfiguration       // a setting of the whole server has changed
	Connection
	Disconnection
)

// A Protocol is the way in which a query came.
type Protocol string

// The protocols. The first three are spelt as bench-run's -M takes them.
const (
	Simple   Protocol = "simple"
	Extended Protocol = "extended"
	Prepared Protocol = "prepared"
	FastPath Protocol = "fastpath"
)

// An Event is what an entry means.
type Event struct {
	Kind       Kind
	SQL        string
	Parameters []statement.Value
	Protocol   Protocol
	Name       string // of a Prepared statement
	Millis     float64
	Timed      bool // Millis is known
	Fatal      bool
	// Binds is set if the entry of a Preparing event has the parameters in its Detail.
	Binds bool

	// Setting and Value describe a Reconfiguration. Value is empty for the default.
	Setting, Value string
}

var (
	authorized   = regexp.MustCompile(`^connection authorized: user=(.*?) database=(.*?)(?: application_name=(.*?))?(?: (?:SSL enabled|GSS) \(.*)?$`)
	reconfigured = regexp.MustCompile(`^parameter "(\w+)" (?:changed to "(.*)"|removed from)`)
)

// Event says what the entry means. The entry of a new connection gains the
// session's names, and that of a query that cannot be read is marked as damaged.
func (e *Entry) Event() Event {
	switch e.Severity {
	case "LOG":
		event := e.logEvent()
		if event.Kind == Other && isGarbledQuery(e.Message) {
			e.Damaged = true
			return Event{Kind: Query, Protocol: Simple}
		}
		return event
	case "WARNING":
		return Event{Kind: warningKind(e.Message)}
	case "ERROR", "FATAL", "PANIC":
		return Event{Kind: Failure, SQL: e.Statement, Fatal: e.Severity != "ERROR"}
	}
	return Event{}
}

// isGarbledQuery reports whether a message that means nothing to us begins as
// a query's does. The plans of auto_explain begin so too.
func isGarbledQuery(message string) bool {
	firstLine, _, _ := strings.Cut(message, "\n")
	return strings.HasPrefix(message, "statement:") || strings.HasPrefix(message, "duration:") && !strings.Contains(firstLine, " plan:")
}

func warningKind(message string) Kind {
	switch {
	case strings.HasPrefix(message, "there is no transaction in progress"):
		return NoBlock
	case strings.HasPrefix(message, "there is already a transaction in progress"):
		return AlreadyInBlock
	case strings.HasPrefix(message, "nonstandard use of "):
		return BackslashEscapes
	}
	return Other
}

func (e *Entry) logEvent() Event {
	var event Event
	message := e.Message
	if rest, isTimed := strings.CutPrefix(message, "duration: "); isTimed {
		number, rest, _ := strings.Cut(rest, " ms")
		millis, err := strconv.ParseFloat(number, 64)
		if err != nil || !(0 <= millis && millis < math.MaxInt32) {
			return Event{}
		}
		event = Event{Millis: millis, Timed: true}
		message = strings.TrimLeft(rest, " ")
	}
	head, sql := cutLabel(message)
	switch word, _, _ := strings.Cut(head, " "); {
	case head == "statement":
		event.Kind = Query
		event.SQL = sql
		event.Protocol = Simple
	case event.Timed && message == "":
		event.Kind = Duration
	case strings.HasPrefix(head, "execute fetch from "):
		event.Kind = Fetching
	case event.Timed && (word == "parse" || word == "bind"):
		event.Kind = Preparing
		event.Binds = word == "bind"
		event.nameStatement(head, sql)
	case word == "execute":
		event.Kind = Query
		event.Parameters = Parameters(e.Detail)
		event.nameStatement(head, sql)
	case head == "fastpath function call":
		event.Kind = Query
		event.Protocol = FastPath
	case head == "disconnection" || strings.HasPrefix(message, "unexpected EOF on client connection"):
		event.Kind = Disconnection
	case head == "connection authorized":
		if names := authorized.FindStringSubmatch(message); names != nil {
			event.Kind = Connection
			e.User = names[1]
			e.Database = names[2]
			e.Application = names[3]
		}
	case word == "parameter":
		if change := reconfigured.FindStringSubmatch(message); change != nil {
			event = Event{Kind: Reconfiguration, Setting: change[1], Value: change[2]}
		}
	}
	return event
}

// nameStatement reads a label such as "execute S_1/C_2", which names a statement and perhaps a portal.
func (event *Event) nameStatement(label, sql string) {
	_, names, _ := strings.Cut(label, " ")
	event.SQL = sql
	event.Protocol = Prepared
	event.Name, _, _ = strings.Cut(names, "/")
	if event.Name == "<unnamed>" {
		event.Protocol = Extended
		event.Name = ""
	}
}

// cutLabel splits a message at its first colon and blank. The blank is gone if
// it ended the line and a carrier trimmed that, as journald does.
func cutLabel(message string) (label, rest string) {
	for i := range len(message) - 1 {
		if message[i] == ':' && (message[i+1] == ' ' || message[i+1] == '\n') {
			return message[:i], message[i+2:]
		}
	}
	return message, ""
}

// Parameters reads "Parameters: $1 = 'a', $2 = NULL", as far as it is well-formed.
func Parameters(detail string) []statement.Value {
	title, rest := cutLabel(detail)
	var values []statement.Value
	for found := strings.EqualFold(title, "parameters"); found; rest, found = strings.CutPrefix(rest, ", ") {
		rest, found = strings.CutPrefix(rest, "$"+strconv.Itoa(len(values)+1)+" = ")
		if !found {
			break
		}
		if afterNull, isNull := strings.CutPrefix(rest, "NULL"); isNull {
			values = append(values, statement.Null)
			rest = afterNull
			continue
		}
		text, length := statement.Unquote(rest)
		if length == 0 {
			break
		}
		values = append(values, statement.Text(text))
		rest = rest[length:]
	}
	return values
}
