package pgbenchout

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/input/internal/captured"
	"github.com/benchpipe/benchpipe/pkg/warning"
)

// The settings that this package reads back.
const (
	scriptsSetting      = "scripts"
	clientsSetting      = "clients"
	threadsSetting      = "threads"
	durationSetting     = "duration"
	transactionsSetting = "transactions"
)

const countKey = "transactions actually processed: "

// isCountLine finds the count of a run. That of one script has a rate behind it.
func isCountLine(line string) bool {
	return strings.Contains(line, countKey) && !strings.Contains(line, "tps = ")
}

var rateLine = regexp.MustCompile(`tps = \S+ \((without initial connection time|including reconnection times|excluding connections establishing)\)`)

// isRateLine finds the rate of a run, which is the last line about all scripts.
func isRateLine(line string) bool {
	return strings.Contains(line, "tps = ") && rateLine.MatchString(line)
}

var settingKeys = []struct{ name, key string }{
	{"scale", "scaling factor: "},
	{"protocol", "query mode: "},
	{clientsSetting, "number of clients: "},
	{threadsSetting, "number of threads: "},
	{"max_tries", "maximum number of tries: "},
	{transactionsSetting, "number of transactions per client: "},
	{"partition_method", "partition method: "},
	{"partitions", "partitions: "},
}

// readSettings reads a line from above a summary's count.
func readSettings(line string, settings map[string]string) {
	for _, setting := range settingKeys {
		captured.SetFact(settings, setting.name, captured.WordAfter(line, setting.key))
	}
	if seconds := captured.WordAfter(line, "duration: "); seconds != "" && strings.HasSuffix(line, " s") {
		settings[durationSetting] = seconds + "s"
	}
}

// A summary is what pgbench prints at the end of a run, as far as it has been read.
type summary struct {
	run     *captured.Printout
	figures captured.Figures

	planned float64 // the transactions that -t asked for
	paced   bool

	// connectSeconds is the part of -T that the rate leaves out, if that is known.
	connectSeconds    float64
	knowsConnectTime  bool
	tpsWithConnecting float64 // before version 14
}

func (s *summary) hasCount() bool { return s.figures.Has(figure.OK) }
func (s *summary) hasRate() bool  { return s.figures.Has(figure.TPS) }

func (s *summary) readLine(line string) error {
	s.readScript(line)
	if s.hasRate() {
		return nil // What follows describes single scripts.
	}
	if limit := captured.WordBefore(line, " ms latency limit"); limit != "" {
		s.run.Header.Settings["latency_limit"] = limit + "ms"
	}
	var err error
	number := func(text string) float64 {
		value, isNumber := captured.Number(text)
		if !isNumber && err == nil {
			err = fmt.Errorf("pgbench prints a plain number here, not %.40q", text)
		}
		return value
	}
	read := func(name, key string, unit float64) {
		if text := captured.WordAfter(line, key); text != "" {
			s.figures[name] = number(text) * unit
		}
	}
	switch {
	case isCountLine(line):
		done, planned, hasPlan := strings.Cut(captured.WordAfter(line, countKey), "/")
		s.figures[figure.OK] = number(done)
		if hasPlan {
			s.planned = number(planned)
		}
	case isRateLine(line):
		read(figure.TPS, "tps = ", 1)
		if strings.Contains(line, "(including reconnection times)") {
			s.run.Header.Settings["connect"] = "true"
			s.knowsConnectTime = true
		}
	case strings.Contains(line, "(including connections establishing)"):
		s.tpsWithConnecting = number(captured.WordAfter(line, "tps = "))
	case strings.Contains(line, "initial connection time = "):
		s.connectSeconds = number(captured.WordAfter(line, "initial connection time = ")) / 1000
		s.knowsConnectTime = true
	case strings.Contains(line, "rate limit schedule lag: "):
		read(figure.LagMean, " avg ", captured.Millisecond)
		read(figure.LagMax, "(max ", captured.Millisecond)
		s.run.Header.Settings["paced"] = "true"
		s.paced = true
	case strings.Contains(line, "(including failures)"):
		// Our mean is that of the successes alone.
	default:
		read(figure.Failed, "number of failed transactions: ", 1)
		read(figure.Skipped, "number of transactions skipped: ", 1)
		read(figure.Retries, "total number of retries: ", 1)
		read(figure.Mean, "latency average = ", captured.Millisecond)
		read(figure.Stddev, "latency stddev = ", captured.Millisecond)
	}
	return err
}

// readScript replaces the words "multiple scripts" by their names and weights.
func (s *summary) readScript(line string) {
	settings := s.run.Header.Settings
	if _, numbered, found := strings.Cut(line, "SQL script "); found {
		_, name, _ := strings.Cut(numbered, ": ")
		settings[scriptsSetting] = strings.TrimPrefix(settings[scriptsSetting]+","+name, "multiple scripts,")
	} else if weight := captured.WordAfter(line, "- weight: "); weight != "" {
		settings[scriptsSetting] += "@" + weight
	}
}

// conclude gives the run its total, if the summary is whole.
func (s *summary) conclude() {
	f := s.figures
	// Without a transaction, pgbench stops at the count.
	if !s.hasCount() || f[figure.OK] > 0 && !s.hasRate() {
		return
	}
	captured.SetFact(s.run.Header.Labels, "clients", s.run.Header.Settings[clientsSetting])
	isBefore15 := !f.Has(figure.Failed)
	if isBefore15 && f[figure.OK] > 0 && f[figure.Skipped] > 0 {
		f[figure.LagMean] *= (f[figure.OK] + f[figure.Skipped]) / f[figure.OK] // It was divided by the skipped ones too.
	}
	if s.tpsWithConnecting > 0 && s.tpsWithConnecting < 0.9*f[figure.TPS] {
		s.run.Warnings = append(s.run.Warnings, warning.New(warning.ConnectionTime, "",
			"its tps leaves out the time to connect; with that, as it counts under -C, pgbench gave %.1f", s.tpsWithConnecting))
	}
	if shortfall := s.shortfall(); shortfall != "" {
		s.run.Aborted = true
		s.run.Problems = append(s.run.Problems, warning.New(warning.EndedEarly, "", "%s", shortfall))
	}
	s.run.OfferedRate = s.offeredRate()
	// pgbench prints each of these if it can be more than 0.
	for _, name := range []string{figure.TPS, figure.Failed, figure.Skipped, figure.Retries} {
		if !f.Has(name) {
			f[name] = 0
		}
	}
	s.run.AddSummary(f, s.setting(durationSetting))
}

// setting returns a number or a duration in seconds, or 0 if it was not printed.
func (s *summary) setting(name string) float64 {
	value, _ := captured.Number(strings.TrimSuffix(s.run.Header.Settings[name], "s"))
	return value
}
