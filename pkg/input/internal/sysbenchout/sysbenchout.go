// Package sysbenchout reads what sysbench prints, from version 1.0 on: its
// options, the lines of --report-interval and its summaries.
package sysbenchout

import (
	"errors"
	"regexp"
	"strings"

	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/input/internal/captured"
)

const tool = "sysbench"

var (
	typicalLine        = regexp.MustCompile(`Running the test with following options|\[ \d+s \] thds: |General statistics:`)
	bannerLine         = regexp.MustCompile(`sysbench (\d\S*) \(using`)
	oldBannerLine      = regexp.MustCompile(`sysbench 0\.\S+ multi-threaded`)
	progressLine       = regexp.MustCompile(`\[ (\d+)s \] thds: (\d+) [te]ps: (\S+)`)
	progressPercentile = regexp.MustCompile(`lat \(ms,(\d+)%\): (\S+)`)
)

var errTooOld = errors.New("this is the output of a sysbench version before 1.0, which is too old to be read")

// Program is the captured.Program of sysbench.
type Program struct{}

// Recognizes reports whether a line is typical of sysbench.
func (Program) Recognizes(line []byte) bool { return typicalLine.Match(line) }

// NewParser returns a parser of sysbench's lines.
func (Program) NewParser(transcript *captured.Transcript) captured.Parser {
	return &parser{transcript: transcript}
}

type parser struct {
	transcript   *captured.Transcript
	version      string             // in the latest banner, which prepare and cleanup print too
	run          *captured.Printout // nil unless one lacks its last summary
	summary      *summary           // nil unless one is being read
	atCheckpoint bool               // The next summary is not the run's last.
}

func (p *parser) ReadLine(line string) error {
	switch {
	case strings.Contains(line, "s ] thds: "):
		p.readProgress(line)
	case strings.Contains(line, "sysbench ") && bannerLine.MatchString(line):
		p.version = bannerLine.FindStringSubmatch(line)[1]
	case strings.Contains(line, "sysbench ") && oldBannerLine.MatchString(line), strings.Contains(line, "OLTP test statistics:"):
		return errTooOld
	case strings.Contains(line, "Running the test with following options"):
		p.begin()
		p.run.LacksHeader = false
		captured.SetFact(p.run.Header.Versions, tool, p.version)
	case strings.Contains(line, "SQL statistics:"), strings.Contains(line, "General statistics:"), strings.HasSuffix(line, "Throughput:"):
		p.readHeading(line)
	case p.run == nil:
	case strings.Contains(line, "FATAL: "):
		p.run.Aborted = true
	case strings.Contains(line, "Checkpoint report:"):
		p.atCheckpoint = true
	case p.summary != nil:
		return p.readSummaryLine(line)
	default:
		p.readOption(line)
	}
	return nil
}

// Finish has nothing to do, because a summary shows its own end.
func (p *parser) Finish() {}

// begin starts a run, which lacks its header until that is seen.
func (p *parser) begin() {
	p.run = p.transcript.Begin(tool)
	p.run.LacksHeader = true
	p.summary = nil
	p.atCheckpoint = false
}

// readHeading takes a line with which a summary or one of its parts begins.
func (p *parser) readHeading(line string) {
	// Every part that has a heading of these comes before or with the count. So
	// the open summary was cut short, and must not take another run's figures.
	wasCutShort := p.summary != nil && (p.summary.figures.Has(figure.OK) || strings.Contains(line, "SQL statistics:"))
	if p.run == nil || wasCutShort {
		p.begin()
	}
	if p.summary == nil {
		p.summary = &summary{figures: captured.Figures{}}
	}
}

// builtInTests are known by an option that each prints.
var builtInTests = []struct{ name, option string }{
	{"cpu", "Prime numbers limit"},
	{"memory", "memory speed test"},
	{"fileio", "Extra file open flags"},
}

func (p *parser) readOption(line string) {
	header := &p.run.Header
	captured.SetFact(header.Labels, "threads", captured.WordAfter(line, "Number of threads: "))
	captured.SetFact(header.Labels, "rate", strings.TrimSuffix(captured.WordAfter(line, "Target transaction rate: "), "/sec"))
	for _, test := range builtInTests {
		if strings.Contains(line, test.option) {
			header.Settings["test"] = test.name
		}
	}
}

func (p *parser) readProgress(line string) {
	parts := progressLine.FindStringSubmatch(line)
	percentile := progressPercentile.FindStringSubmatch(line)
	if parts == nil || percentile == nil {
		return
	}
	f := captured.Figures{}
	f.Set(figure.TPS, parts[3], 1)
	f.Set(figure.OpsPerSec, captured.WordAfter(line, "qps: "), 1)
	setPercentile(f, percentile[1], percentile[2])
	progress, valid := captured.NewProgress(parts[1], f)
	if !valid {
		return
	}
	if p.run == nil || !p.run.ContinuesWith(progress) {
		p.begin()
	}
	p.run.AddProgress(progress)
	if p.run.Header.Labels["threads"] == "" {
		captured.SetFact(p.run.Header.Labels, "threads", parts[2])
	}
}

// readSummaryLine adds the summary to the run when it ends. Each checkpoint has
// one of its own, after which the counts start from 0 again.
func (p *parser) readSummaryLine(line string) error {
	isLast, err := p.summary.readLine(line)
	if err != nil || !isLast {
		return err
	}
	isWhole := p.summary.addTo(p.run)
	p.summary = nil
	if !isWhole {
		return nil
	}
	p.run.Unfinished = p.atCheckpoint
	if !p.atCheckpoint {
		p.run = nil
	}
	p.atCheckpoint = false
	return nil
}
