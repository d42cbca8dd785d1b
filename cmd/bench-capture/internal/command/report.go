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
	"text/tabwriter"
	"time"

	"github.com/benchpipe/benchpipe/cmd/bench-capture/internal/folder"
	"github.com/benchpipe/benchpipe/cmd/bench-capture/internal/statement"
	"github.com/benchpipe/benchpipe/cmd/bench-capture/internal/traffic"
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

// report says what the suite covers. It holds no logged value.
func report(path string, suite *folder.Suite, c *traffic.Coverage) string {
	var b strings.Builder
	captured := c.Setup
	for _, s := range suite.Shapes {
		captured.Add(s.Amount)
	}
	fmt.Fprintf(&b, "captured %d of %d statements (%s) and ", captured.Statements, c.Seen.Statements, percent(float64(captured.Statements), float64(c.Seen.Statements)))
	if c.Seen.Millis > 0 {
		fmt.Fprintf(&b, "%s of the server's time\n", percent(captured.Millis, c.Seen.Millis))
	} else {
		b.WriteString("an unknown share of the server's time: the log has no durations\n")
	}
	next := "-c " + fmt.Sprint(min(c.Sessions, 32))
	// Some prefixes give times in whole seconds, so a shorter span may be mostly rounding.
	if seconds := c.Last.Sub(c.First).Seconds(); seconds >= 1 && !c.Last.IsZero() {
		rate, busy := float64(captured.Transactions)/seconds, c.Occupied.Seconds()/seconds
		fmt.Fprintf(&b, "observed %s captured transactions a second for %s, from %s\n", number(rate), c.Last.Sub(c.First).Round(100*time.Millisecond), c.First.Format(time.DateTime))
		fmt.Fprintf(&b, "concurrency: %d sessions, of which %s were in a transaction on average\n", c.Sessions, number(busy))
		// Arrivals come in bursts, which need more clients than the average does.
		next = fmt.Sprintf("-c %d -R %s", min(c.Sessions, int64(math.Ceil(2*busy))+8), number(rate))
	} else {
		b.WriteString("the rate is unknown: the log has no times, or covers less than a second\n")
	}

	table := tabwriter.NewWriter(&b, 0, 0, 2, ' ', tabwriter.AlignRight)
	row := func(a traffic.Amount, what string) {
		fmt.Fprintf(table, "%d\t%s\t%s\t  %s\n", a.Transactions, percent(float64(a.Statements), float64(c.Seen.Statements)), percent(a.Millis, c.Seen.Millis), what)
	}
	fmt.Fprint(table, "\ntransactions\tstatements\ttime\t\n")
	for i, s := range suite.Shapes {
		what := "scripts/" + suite.Names[i] + ".sql"
		if int64(s.Sampled()) < s.Transactions {
			what += fmt.Sprintf(", with a sample of %d", s.Sampled())
		}
		row(s.Amount, what)
	}
	if c.Setup.Statements > 0 {
		row(c.Setup, "session.sql")
	}
	for _, reason := range reasons(c) {
		row(*c.LeftOut[reason], "left out: "+string(reason))
	}
	_ = table.Flush() // into memory

	if !filepath.IsAbs(path) && !strings.HasPrefix(path, "./") && !strings.HasPrefix(path, "../") {
		path = "./" + path
	}
	fmt.Fprintf(&b, "\nThe files in data/, and any session.sql, hold production values, and have mode 0600.\n"+
		"Run it on a copy of the database:\n  bench-run --suite %s %s -T 60 COPY | bench-agg --by name\n", shellWord(path), next)
	return b.String()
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

func warnings(c *traffic.Coverage, setup traffic.Setup) (all []string) {
	if c.OnlySlow() {
		all = append(all, fmt.Sprintf("no statement took under %.1f ms, so the log seems to hold only slow statements, and the mix is biased toward them; "+
			"log with log_min_duration_statement=0, or sample with log_transaction_sample_rate", c.QuickestMillis))
	}
	if delete(c.Databases, ""); len(c.Databases) > 1 {
		all = append(all, fmt.Sprintf("the suite runs in one database, but the statements come from %q; pick one with --database", slices.Sorted(maps.Keys(c.Databases))))
	}
	if setup.Disputed != nil {
		all = append(all, fmt.Sprintf("sessions set %q to different values; session.sql has the commonest", setup.Disputed))
	}
	if setup.Presumed != nil {
		all = append(all, fmt.Sprintf("session.sql sets %q for all clients, though the log shows that for under half of the transactions; check it", setup.Presumed))
	}
	if setup.Omitted != nil {
		all = append(all, fmt.Sprintf("session.sql does not set %q, which only sessions with a small part of the traffic did", setup.Omitted))
	}
	if c.LeftOut[traffic.NotUTF8] != nil {
		all = append(all, "some statements are not in UTF-8; convert the log from the database's encoding, as with iconv, and run the suite with PGCLIENTENCODING=UTF8")
	}
	if c.LeftOut[statement.NoParameters] != nil {
		all = append(all, "some statements lack their parameters; log with log_parameter_max_length=-1 and the default log_error_verbosity")
	}
	return all
}

func nothingCaptured(c *traffic.Coverage) error {
	if c.Seen.Transactions == 0 {
		return &cli.Error{Err: errors.New("found no logged transaction, or none within the filters"),
			Hint: "The log must be as the server wrote it, with log_min_duration_statement=0 or log_statement=all, and lc_messages must be English. --prefix names its log_line_prefix."}
	}
	var counts []string
	for _, reason := range reasons(c) {
		counts = append(counts, fmt.Sprintf("%s (%d)", reason, c.LeftOut[reason].Statements))
	}
	return errors.New("every statement was left out: " + strings.Join(counts, "; "))
}
