package load

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/stats"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// A Detail says how much of the stream goes to standard output.
type Detail string

// The levels of detail.
const (
	DetailTransactions Detail = "txn"
	DetailWindows      Detail = "window"
	DetailNone         Detail = "none"
)

// Options are the settings that every load generator takes.
type Options struct {
	Detail    Detail // empty means transactions, or none on a terminal
	Labels    map[string]string
	Note      string
	Warmup    time.Duration
	Objective []stats.Condition // of a capacity search; nil for none
	StopIf    []StopRule
	Shape     stream.Shape // of the arrival rate; nil for none
	Shard     stream.Shard // Count is 0 if the run has no shards
	RunID     string
	StartAt   time.Time
	// CanMeet is set by a generator whose shards can agree on Spec.Start, and so need no StartAt.
	CanMeet bool
	// Grace is how long transactions may stay open after a run's duration, and
	// how long the stream's reader is awaited after a signal. 0 means cli.Grace.
	Grace time.Duration
}

// Groups returns the command-line options that set o.
func (o *Options) Groups() []cli.Group {
	return []cli.Group{
		{Title: "Stream and measurement options", Options: []cli.Option{
			{Long: "stream", Arg: "txn|window|none", Set: cli.Parsed(&o.Detail, cli.OneOf(DetailTransactions, DetailWindows, DetailNone)),
				Help: "write a line per transaction, a summary per second, or no stream (default: txn; none on a terminal)"},
			{Long: "label", Arg: "KEY=VALUE", Set: o.addLabel, Help: "label the runs in the stream (repeatable)"},
			{Long: "note", Arg: "TEXT", Set: o.setNote, Help: "record a note, such as a commit; unlike a label, it does not separate runs"},
			{Long: "warmup", Arg: "DURATION", Set: cli.Parsed(&o.Warmup, cli.ParseDuration),
				Help: "first run this long without counting it, as in 30 or 2m"},
			{Long: "shape", Arg: "STAGES", Set: cli.Parsed(&o.Shape, parseShape),
				Help: "instead of -R and -T, offer steps and ramps of the rate, as in 10s@1000,60s@1000..8000,10s@0"},
			{Long: "find-rate", Arg: "OBJECTIVE", Set: o.addObjective,
				Help: "search for the highest rate that meets an objective such as 'p99<10ms' (repeatable)"},
			{Long: "stop-if", Arg: "CONDITION", Set: o.addStopRules,
				Help: "end the runs and exit with 3 once this holds, as in 'p99>50ms for 30s' (repeatable)"},
		}},
		{Title: "Options for several load hosts", Options: []cli.Option{
			{Long: "shard", Arg: "I/N|auto", Set: o.setShard,
				Help: "run as shard I, from 0, of N; auto takes I, N and the run's name from Slurm or an indexed Kubernetes Job"},
			{Long: "run-id", Arg: "ID", Set: cli.Parsed(&o.RunID, parseRunID), Help: "name the run (default: a random name)"},
			{Long: "start-at", Arg: "TIME", Set: cli.Parsed(&o.StartAt, parseTime),
				Help: "start at this time, in RFC 3339 or Unix seconds"},
		}},
	}
}

// Validate refuses combinations that cannot work.
func (o *Options) Validate() error {
	// A time in whole seconds can be up to a second old when it is computed.
	const tolerance = 2 * time.Second
	var missing []string
	if o.RunID == "" {
		missing = append(missing, "--run-id")
	}
	if o.StartAt.IsZero() && !o.CanMeet {
		missing = append(missing, "--start-at")
	}
	switch late := time.Since(o.StartAt); {
	case o.Shard.Count > 0 && len(missing) > 0:
		return fmt.Errorf("--shard needs %s, the same for every shard", strings.Join(missing, " and "))
	case o.Shard.Count > 1 && o.Objective != nil:
		return errors.New("--find-rate cannot be used with --shard: no shard sees the whole result")
	case o.Shape != nil && o.Objective != nil:
		return errors.New("--find-rate chooses its own rates, so it cannot be used with --shape")
	case !o.StartAt.IsZero() && late > tolerance:
		err := fmt.Errorf("--start-at passed %s ago: give a time that leaves room to connect, and check this host's clock", late.Round(time.Second))
		if o.Shard.Count > 1 { // the others may have begun
			return cli.Errorf(cli.ExitIncomplete, "%s is late: %w", o.name(), err)
		}
		return err
	case !o.StartAt.IsZero() && late < -365*24*time.Hour:
		return errors.New("--start-at is more than a year away: give Unix seconds, not milliseconds")
	}
	return nil
}

// Share returns this shard's part of total things numbered from 0: the first
// of them and how many. Without shards that is all of them.
func (o *Options) Share(total int) (first, count int) {
	return Split(total, max(o.Shard.Count, 1), o.Shard.Index)
}

// Split deals total things numbered from 0 into consecutive parts, the earlier
// ones taking the remainder, and returns the first thing and the size of one part.
func Split(total, parts, part int) (first, count int) {
	count, remainder := total/parts, total%parts
	first = part*count + min(part, remainder)
	if part < remainder {
		count++
	}
	return first, count
}

func (o *Options) addLabel(text string) error {
	key, value, found := strings.Cut(text, "=")
	if !found || key == "" || !utf8.ValidString(text) {
		return errors.New("want KEY=VALUE, in UTF-8")
	}
	if o.Labels == nil {
		o.Labels = map[string]string{}
	}
	o.Labels[key] = cli.HidePasswords(value)
	return nil
}

func (o *Options) setNote(text string) error {
	if !utf8.ValidString(text) {
		return errors.New("want text in UTF-8")
	}
	o.Note = cli.HidePasswords(text)
	return nil
}

func (o *Options) addObjective(text string) error {
	conditions, err := cli.List(stats.ParseCondition)(text)
	o.Objective = append(o.Objective, conditions...)
	return err
}

var runIDSyntax = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._:+-]{0,63}$`)

func parseRunID(text string) (string, error) {
	if !runIDSyntax.MatchString(text) {
		return "", errors.New("want up to 64 letters, digits and . _ : + -, starting with a letter or digit")
	}
	return text, nil
}

func parseTime(text string) (time.Time, error) {
	if seconds, err := strconv.ParseFloat(text, 64); err == nil && seconds > 0 && seconds < 1e15 {
		whole, fraction := math.Modf(seconds)
		return time.Unix(int64(whole), int64(fraction*1e9)).Round(time.Microsecond), nil
	}
	moment, err := time.Parse(time.RFC3339, strings.ToUpper(strings.Replace(text, " ", "T", 1)))
	if err != nil || moment.IsZero() {
		return time.Time{}, errors.New("want Unix seconds or a time with its zone, as in 2030-01-31T22:00:00Z")
	}
	return moment.Truncate(time.Microsecond), nil
}
