package command

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/benchpipe/benchpipe/cmd/bench-capture/internal/folder"
	"github.com/benchpipe/benchpipe/cmd/bench-capture/internal/session"
	"github.com/benchpipe/benchpipe/cmd/bench-capture/internal/statement"
	"github.com/benchpipe/benchpipe/cmd/bench-capture/internal/traffic"
	"github.com/benchpipe/benchpipe/internal/table"
	"github.com/benchpipe/benchpipe/internal/trace"
	"github.com/benchpipe/benchpipe/pkg/cli"
)

// percent never rounds a part to all, or to none.
func percent(part, whole float64) string {
	if whole == 0 {
		return "-"
	}
	share := 100 * part / whole
	if part > 0 && whole-part > 1e-9*whole {
		share = min(max(share, 0.1), 99.9)
	}
	return fmt.Sprintf("%.1f%%", share)
}

func reasons(c *traffic.Coverage) []statement.Reason {
	return slices.SortedFunc(maps.Keys(c.LeftOut), func(a, b statement.Reason) int {
		return cmp.Or(cmp.Compare(c.LeftOut[b].Statements, c.LeftOut[a].Statements), cmp.Compare(a, b))
	})
}

// capturedAmount returns what the scripts and the sessions' set-up cover.
func capturedAmount(suite *folder.Suite, c *traffic.Coverage) traffic.Amount {
	captured := c.Setup
	for _, s := range suite.Shapes {
		captured.Add(s.Amount)
	}
	return captured
}

// leftOutPercent returns the share of the log's statements that they do not.
func leftOutPercent(suite *folder.Suite, c *traffic.Coverage) float64 {
	leftOut := max(c.Seen.Statements-capturedAmount(suite, c).Statements, 0)
	return 100 * float64(leftOut) / float64(max(c.Seen.Statements, 1))
}

// report says what the suite covers. It holds no logged value.
func report(path string, suite *folder.Suite, c *traffic.Coverage, traced *trace.Header) string {
	captured := capturedAmount(suite, c)
	load, options := describeLoad(captured, c)
	if !filepath.IsAbs(path) && !strings.HasPrefix(path, "./") && !strings.HasPrefix(path, "../") {
		path = "./" + path
	}
	var b strings.Builder
	b.WriteString(headline(captured, c) + load + "\n" + shareTable(suite, c).String() + "\n")
	if c.LoneErrors.Statements > 0 {
		b.WriteString("What was logged only as an error is in no share: the server logs every error, even while it samples the rest.\n")
	}
	b.WriteString(traceReport(traced) + "\n")
	b.WriteString("The folder holds production values, and has mode 0700.\n")
	if traced.Absent == "" {
		fmt.Fprintf(&b, "Replay it on the database as it was when the log began:\n  bench-run --replay %s DATABASE | bench-agg --by name\n", shellWord(path))
	}
	if len(suite.Shapes) > 0 {
		fmt.Fprintf(&b, "Run its mix on a copy of the database:\n  bench-run --suite %s %s -T 60 COPY | bench-agg --by name\n", shellWord(path), options)
	}
	return b.String()
}

func headline(captured traffic.Amount, c *traffic.Coverage) string {
	const unknown = "an unknown share of the server's time: "
	var timeShare string
	switch {
	case c.HasServerTime():
		timeShare = percent(captured.Millis, c.Seen.Millis) + " of the server's time"
	case c.Seen.Millis == 0:
		timeShare = unknown + "the log has no durations"
	case c.OnArrival > 0:
		timeShare = unknown + "the log lacks the durations of some statements or commits"
	default:
		timeShare = unknown + "under the extended protocol, a duration leaves out the commit"
	}
	share := percent(float64(captured.Statements), float64(c.Seen.Statements))
	return fmt.Sprintf("captured %d of %d statements (%s) and %s\n", captured.Statements, c.Seen.Statements, share, timeShare)
}

// describeLoad returns lines on the rate and concurrency, and bench-run's options for the same.
func describeLoad(captured traffic.Amount, c *traffic.Coverage) (lines, options string) {
	span := c.Last.Sub(c.First)
	if captured.Transactions == 0 {
		return "", ""
	}
	// Some prefixes give times in whole seconds, so a shorter span may be mostly rounding.
	if span < time.Second || c.First.IsZero() {
		return "the rate is unknown: the log has no times, or covers less than a second\n", fmt.Sprint("-c ", min(c.Sessions, 32))
	}
	rate := float64(captured.Transactions) / span.Seconds()
	busy := c.Occupied.Seconds() / span.Seconds()
	bound := ""
	if !c.HasServerTime() {
		busy = min((c.Occupied+c.Unlogged).Seconds()/span.Seconds(), float64(c.Sessions))
		bound = "at most "
	}
	lines = fmt.Sprintf("observed %s captured transactions a second for %s, from %s\n", number(rate), span.Round(100*time.Millisecond), c.First.Format(time.DateTime))
	lines += fmt.Sprintf("concurrency: %d sessions, of which %s%s were in a transaction on average\n", c.Sessions, bound, number(busy))
	// Arrivals come in bursts, which need more clients than the average does.
	clients := min(c.Sessions, int64(math.Ceil(2*busy))+8)
	return lines, fmt.Sprintf("-c %d -R %s", clients, number(rate))
}

// shareTable lists the scripts and what is left out.
func shareTable(suite *folder.Suite, c *traffic.Coverage) *table.Table {
	shares := table.New(table.Numbers("transactions", "statements", "time"), table.Texts(""))
	add := func(a traffic.Amount, what string) {
		timeShare := ""
		if c.HasServerTime() {
			timeShare = percent(a.Millis, c.Seen.Millis)
		}
		shares.Add(fmt.Sprint(a.Transactions), percent(float64(a.Statements), float64(c.Seen.Statements)), timeShare, what)
	}
	for i, s := range suite.Shapes {
		what := "scripts/" + suite.Names[i] + ".sql"
		if int64(s.Sampled()) < s.Transactions {
			what += fmt.Sprintf(", with a sample of %d", s.Sampled())
		}
		add(s.Amount, what)
	}
	if c.Setup.Statements > 0 {
		add(c.Setup, "session.sql")
	}
	for _, reason := range reasons(c) {
		add(*c.LeftOut[reason], "left out: "+string(reason))
	}
	if c.LoneErrors.Statements > 0 {
		shares.Add(fmt.Sprint(c.LoneErrors.Transactions), "", "", "left out: failed, and logged only as an error")
	}
	return shares
}

func number(value float64) string {
	if value >= 100 {
		return fmt.Sprintf("%.0f", value)
	}
	return strings.TrimRight(strings.TrimRight(fmt.Sprintf("%.*f", min(2-int(math.Floor(math.Log10(value+1e-9))), 6), value), "0"), ".")
}

var plainWord = regexp.MustCompile(`^[\w./-]+$`)

func shellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// remedies say how to get a log from which less is left out.
var remedies = map[statement.Reason]string{
	session.NotUTF8:        "some statements are not in UTF-8; convert the log from the database's encoding, as with iconv",
	session.Damaged:        "some entries are not whole; capture from the server's own log file, or from its csvlog or jsonlog",
	session.Respaced:       "some strings hold line breaks or tabs that were rewritten on the way; capture from the server's own log file",
	statement.NoParameters: "some statements lack their parameters; log with log_parameter_max_length=-1 and the default log_error_verbosity",
	traffic.CutParameters:  "some parameters end in ... and seem to be cut; log with log_parameter_max_length=-1",
}

func remediesFor(c *traffic.Coverage) []string {
	var all []string
	for _, reason := range reasons(c) {
		if remedy, exists := remedies[reason]; exists {
			all = append(all, remedy)
		}
	}
	return all
}

func warnings(c *traffic.Coverage, setup traffic.Setup, suite *folder.Suite) []string {
	all := remediesFor(c)
	if c.OnlySlow() {
		all = append(all, fmt.Sprintf("no statement took under %.1f ms, so the log seems to hold only slow statements, and the mix is biased toward them; "+
			"log with log_min_duration_statement=0, or sample with log_transaction_sample_rate", c.QuickestMillis))
	}
	if len(c.Databases) > 1 {
		all = append(all, fmt.Sprintf("the suite runs in one database, but the statements come from %q; pick one with --database", slices.Sorted(maps.Keys(c.Databases))))
	}
	if len(setup.Disputed) > 0 {
		all = append(all, fmt.Sprintf("sessions set %q to different values; session.sql has the commonest", setup.Disputed))
	}
	if len(setup.Presumed) > 0 {
		all = append(all, fmt.Sprintf("session.sql sets %q for all clients, though the log shows that for under half of the transactions; check it", setup.Presumed))
	}
	if len(setup.Omitted) > 0 {
		all = append(all, fmt.Sprintf("session.sql does not set %q, which only sessions with a small part of the traffic did", setup.Omitted))
	}
	if suite.WithoutPlaceholders != nil {
		all = append(all, fmt.Sprintf("the calls in %q lack arguments that were always NULL, as JDBC's placeholders for results are; "+
			"put back any that the function takes", suite.WithoutPlaceholders))
	}
	return all
}

func nothingCaptured(c *traffic.Coverage) error {
	if c.Seen.Transactions == 0 {
		return &cli.Error{Err: errors.New("found no logged transaction, or none within the filters"),
			Hint: "The log must be as the server wrote it, not saved from a spreadsheet, with log_min_duration_statement=0 or log_statement=all, and lc_messages must be English. --prefix names its log_line_prefix."}
	}
	var counts []string
	for _, reason := range reasons(c) {
		counts = append(counts, fmt.Sprintf("%s (%d)", reason, c.LeftOut[reason].Statements))
	}
	return &cli.Error{Err: errors.New("every statement was left out: " + strings.Join(counts, "; ")), Hint: strings.Join(remediesFor(c), "\n")}
}
