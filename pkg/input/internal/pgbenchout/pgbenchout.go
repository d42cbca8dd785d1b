// Package pgbenchout reads what pgbench prints, from version 11 on: its banner,
// the progress lines of -P, its errors and its summary.
//
// Any of those may be missing. The banner is new in version 14, progress lines
// and errors go to standard error, and people trim the summary's first lines.
package pgbenchout

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/input/internal/captured"
)

const tool = "pgbench"

var (
	typicalLine   = regexp.MustCompile(`pgbench \(\d|progress: \S+ s, |transaction type: |transactions actually processed: `)
	bannerLine    = regexp.MustCompile(`(?:pgbench|bench-run) \((\d.*?)(?:, server (.*))?\)$`)
	clientAborted = regexp.MustCompile(`client \d+ (script \d+ )?aborted`)
)

// Program is the captured.Program of pgbench.
type Program struct{}

// Recognizes reports whether a line is typical of pgbench.
func (Program) Recognizes(line []byte) bool { return typicalLine.Match(line) }

// NewParser returns a parser of pgbench's lines.
func (Program) NewParser(transcript *captured.Transcript) captured.Parser {
	return &parser{transcript: transcript, looseSettings: map[string]string{}}
}

type parser struct {
	transcript *captured.Transcript
	run        *captured.Printout // the latest
	summary    *summary           // of run, once that has begun
	// looseSettings are those printed outside a summary. They count only if a
	// count or a rate follows, because other programs print durations too.
	looseSettings map[string]string
}

func (p *parser) ReadLine(line string) error {
	switch {
	case strings.Contains(line, "progress: ") && strings.Contains(line, " tps, lat "):
		p.readProgress(line)
	case strings.HasSuffix(line, ")") && bannerLine.MatchString(line):
		p.readBanner(line)
	case strings.Contains(line, "transaction type: "):
		p.beginSummary()
		_, script, _ := strings.Cut(line, "transaction type: ")
		captured.SetFact(p.run.Header.Settings, scriptsSetting, script)
	case strings.Contains(line, "Run was aborted") && p.run != nil:
		p.run.Aborted = true
	case strings.Contains(line, " aborted") && clientAborted.MatchString(line):
		p.beginUnlessRunning()
		p.run.Aborted = true
	default:
		return p.readSummaryLine(line)
	}
	return nil
}

// Finish concludes the latest run.
func (p *parser) Finish() {
	if p.summary != nil {
		p.summary.conclude()
	}
	p.summary = nil
}

func (p *parser) begin() {
	p.Finish()
	p.run = p.transcript.Begin(tool)
}

// isRunning reports whether the latest run has yet to print its summary.
func (p *parser) isRunning() bool { return p.run != nil && p.summary == nil }

func (p *parser) beginUnlessRunning() {
	if !p.isRunning() {
		p.begin()
	}
}

func (p *parser) beginSummary() {
	p.beginUnlessRunning()
	p.summary = &summary{run: p.run, figures: captured.Figures{}}
	p.looseSettings = map[string]string{}
}

func (p *parser) readBanner(line string) {
	p.begin()
	parts := bannerLine.FindStringSubmatch(line)
	captured.SetFact(p.run.Header.Versions, tool, parts[1])
	captured.SetFact(p.run.Header.Versions, "server", cmp.Or(parts[2], parts[1])) // It is named only if it differs.
}

func (p *parser) readProgress(line string) {
	f := captured.Figures{}
	f.Set(figure.TPS, captured.WordBefore(line, " tps,"), 1)
	f.Set(figure.Mean, captured.WordAfter(line, ", lat "), captured.Millisecond)
	f.Set(figure.Stddev, captured.WordAfter(line, " stddev "), captured.Millisecond)
	f.Set(figure.LagMean, captured.WordAfter(line, ", lag "), captured.Millisecond)
	for name, word := range map[string]string{figure.Failed: " failed", figure.Skipped: " skipped", figure.Retries: " retries"} {
		f[name] = 0 // pgbench prints each of these if it can be more.
		f.Set(name, captured.WordBefore(line, word), 1)
	}
	progress, valid := captured.NewProgress(captured.WordAfter(line, "progress: "), f)
	if !valid {
		return
	}
	if !p.isRunning() || !p.run.ContinuesWith(progress) {
		p.begin()
	}
	p.run.AddProgress(progress)
}

// readSummaryLine takes any other line. A count or a rate for which the open
// summary has no place belongs to a run whose first lines were trimmed.
func (p *parser) readSummaryLine(line string) error {
	hasCount := p.summary != nil && p.summary.hasCount()
	hasRate := p.summary != nil && p.summary.hasRate()
	if isCountLine(line) && (p.summary == nil || hasCount || hasRate) || isRateLine(line) && (p.summary == nil || hasRate) {
		settings := p.looseSettings
		p.beginSummary()
		p.run.Header.Settings = settings
		p.run.LacksHeader = true
	}
	if p.summary == nil || p.summary.hasCount() || p.summary.hasRate() {
		readSettings(line, p.looseSettings) // A summary has its own before its count.
	} else {
		readSettings(line, p.run.Header.Settings)
	}
	if p.summary == nil {
		return nil
	}
	return p.summary.readLine(line)
}
