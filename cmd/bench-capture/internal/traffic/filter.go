package traffic

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/benchpipe/benchpipe/cmd/bench-capture/internal/pglog"
	"github.com/benchpipe/benchpipe/cmd/bench-capture/internal/session"
)

// A Filter picks traffic. Each list holds alternatives, and an empty one picks all.
type Filter struct {
	Databases, Users, Applications []string
	From, To                       Moment
	ReadOnly                       bool
}

// A Moment is a time on the server's clock or, with a zone, anywhere.
type Moment struct {
	at    time.Time
	zoned bool
}

// ParseMoment reads a date, with or without a time and a zone.
func ParseMoment(text string) (Moment, error) {
	text = strings.Replace(strings.Replace(strings.ToUpper(text), " UTC", "Z", 1), " ", "T", 1)
	for i, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly} {
		if at, err := time.Parse(layout, text); err == nil {
			return Moment{at, i == 0}, nil
		}
	}
	return Moment{}, errors.New("want a time as the log has it, such as '2030-01-31 09:00', or one like 2030-01-31T09:00:00Z")
}

// compare orders the log's time before or after the moment.
func (m Moment) compare(logged pglog.Time) (int, error) {
	at := logged.Time
	switch {
	case at.IsZero():
		return 0, errors.New("--from and --to need times, which this log does not have")
	case m.zoned && !logged.Zoned:
		return 0, errors.New("the log names its time zone by an abbreviation; give --from and --to as on its clock, without a zone")
	case !m.zoned:
		_, offset := at.Zone()
		at = at.Add(time.Duration(offset) * time.Second)
	}
	return at.Compare(m.at), nil
}

func (f *Filter) takesTime(at pglog.Time) (bool, error) {
	if f.From != (Moment{}) {
		if order, err := f.From.compare(at); err != nil || order < 0 {
			return false, err
		}
	}
	if f.To != (Moment{}) {
		order, err := f.To.compare(at)
		return order < 0, err
	}
	return true, nil
}

// Takes reports whether the filter picks a transaction that a session began at that time.
func (f *Filter) Takes(who session.Identity, at pglog.Time) (bool, error) {
	inTime, err := f.takesTime(at)
	return inTime && f.TakesSession(who), err
}

// TakesSession reports whether the filter picks a session, at any time.
func (f *Filter) TakesSession(who session.Identity) bool {
	allows := func(wanted []string, name string) bool { return wanted == nil || slices.Contains(wanted, name) }
	return allows(f.Databases, who.Database) && allows(f.Users, who.User) && allows(f.Applications, who.Application)
}

// check refuses a filter on a name that the log never gave.
func (f *Filter) check(named session.Identity) error {
	const refusal = "%s cannot be used, as the log names none; that takes %s in log_line_prefix, log_connections, or csvlog or jsonlog"
	switch {
	case f.Databases != nil && named.Database == "":
		return fmt.Errorf(refusal, "--database", "%d")
	case f.Users != nil && named.User == "":
		return fmt.Errorf(refusal, "--user", "%u")
	case f.Applications != nil && named.Application == "":
		return fmt.Errorf(refusal, "--application", "%a")
	}
	return nil
}
