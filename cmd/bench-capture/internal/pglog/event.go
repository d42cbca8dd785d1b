package pglog

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/benchpipe/benchpipe/cmd/bench-capture/internal/statement"
)

// A Kind is what an entry says of its session.
type Kind int

// The kinds of event.
const (
	Other     Kind = iota
	Query          // SQL that is run
	Preparing      // time for the statement to come: its parsing or binding
	Finishing      // time for the one before, or for an unnamed part of the next
	Failure
	Connection
	Disconnection
)

// An Event is what an entry means.
type Event struct {
	Kind       Kind
	SQL        string
	Parameters []statement.Value
	Protocol   string // as bench-run's -M names it
	Millis     float64
	Timed      bool // Millis is known, and so what was timed has succeeded
}

var identity = regexp.MustCompile(`^connection authorized: user=(.*?) database=(\S*)(?: application_name=(.*?))?(?: (?:SSL enabled|GSS) \(.*)?$`)

// Event says what the entry means. That of a new connection gains the session's names.
func (e *Entry) Event() Event {
	if e.Severity == "ERROR" || e.Severity == "FATAL" {
		return Event{Kind: Failure, SQL: e.Statement}
	} else if e.Severity != "LOG" {
		return Event{}
	}
	var event Event
	message := e.Message
	if rest, timed := strings.CutPrefix(message, "duration: "); timed {
		number, rest, _ := strings.Cut(rest, " ms")
		millis, err := strconv.ParseFloat(number, 64)
		if err != nil || !(0 <= millis && millis < math.MaxInt32) {
			return Event{}
		}
		event, message = Event{Millis: millis, Timed: true}, strings.TrimLeft(rest, " ")
	}
	head, sql, _ := strings.Cut(message, ": ")
	switch word, _, _ := strings.Cut(head, " "); {
	case head == "statement":
		event.Kind, event.SQL, event.Protocol = Query, sql, "simple"
	case event.Timed && (message == "" || strings.HasPrefix(head, "execute fetch from ")):
		event.Kind = Finishing
	case event.Timed && (word == "parse" || word == "bind"):
		event.Kind = Preparing
	case word == "execute" && !strings.HasPrefix(head, "execute fetch from "):
		event.Kind, event.SQL, event.Parameters, event.Protocol = Query, sql, parameters(e.Detail), "prepared"
		if strings.HasPrefix(head, "execute <unnamed>") {
			event.Protocol = "extended"
		}
	case head == "disconnection":
		event.Kind = Disconnection
	case head == "connection authorized":
		if names := identity.FindStringSubmatch(message); names != nil {
			event.Kind, e.User, e.Database, e.Application = Connection, names[1], names[2], names[3]
		}
	}
	return event
}

// parameters reads "Parameters: $1 = 'a', $2 = NULL", as far as it is well-formed.
func parameters(detail string) (values []statement.Value) {
	title, rest, _ := strings.Cut(detail, ": ")
	for found := strings.EqualFold(title, "parameters"); found; rest, found = strings.CutPrefix(rest, ", ") {
		if rest, found = strings.CutPrefix(rest, "$"+strconv.Itoa(len(values)+1)+" = "); !found {
			break
		}
		if rest, found = strings.CutPrefix(rest, "NULL"); found {
			values = append(values, statement.Null)
			continue
		}
		text, length := statement.Unquote(rest)
		if length == 0 {
			break
		}
		values, rest = append(values, statement.Text(text)), rest[length:]
	}
	return values
}

// A Clock reads the times of entries. It remembers the last, as neighbours share their second.
type Clock struct {
	text   string
	second time.Time
	zoned  bool
}

// Read returns the time on the server's clock. Its zone is right if zoned, and
// else given as UTC: an abbreviation such as CST names several.
func (c *Clock) Read(text string) (at time.Time, zoned bool) {
	if len(text) <= len(time.DateTime) {
		seconds, err := strconv.ParseFloat(text, 64)
		if err != nil || !(seconds < 1e11) {
			return time.Time{}, false
		}
		return time.UnixMilli(int64(seconds * 1000)).UTC(), true
	}
	whole := text[:len(time.DateTime)]
	fraction, zone, _ := strings.Cut(text[len(whole):], " ")
	if whole != c.text {
		var err error
		if c.second, err = time.Parse(time.DateTime+"-0700", whole+(zone + "00")[:min(len(zone)+2, len("+0000"))]); err == nil {
			c.zoned = true
		} else {
			c.second, _ = time.Parse(time.DateTime, whole)
			c.zoned = zone == "UTC" || zone == "GMT"
		}
		c.text = whole
	}
	part, _ := time.ParseDuration("0" + fraction + "s")
	if c.second.IsZero() {
		return c.second, false
	}
	return c.second.Add(part), c.zoned
}
