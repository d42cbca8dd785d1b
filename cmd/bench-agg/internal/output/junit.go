package output

import (
	"bufio"
	"encoding/xml"
	"slices"
	"strings"

	"github.com/benchpipe/benchpipe/cmd/bench-agg/internal/analysis"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/warning"
)

// junit writes the gates as test cases, and nothing else.
type junit struct{ out *bufio.Writer }

type testSuite struct {
	XMLName  xml.Name   `xml:"testsuite"`
	Name     string     `xml:"name,attr"`
	Tests    int        `xml:"tests,attr"`
	Failures int        `xml:"failures,attr"`
	Errors   int        `xml:"errors,attr"`
	Skipped  int        `xml:"skipped,attr"`
	Cases    []testCase `xml:"testcase"`
	Warnings string     `xml:"system-err,omitempty"`
}

type testCase struct {
	Class   string   `xml:"classname,attr"`
	Name    string   `xml:"name,attr"`
	Failure *finding `xml:"failure"`
	Error   *finding `xml:"error"`
	Skipped *finding `xml:"skipped"`
}

type finding struct {
	First string `xml:"message,attr"`
	All   string `xml:",chardata"`
}

func newFinding(messages []string) *finding {
	return &finding{messages[0], strings.Join(messages, "\n")}
}

// rulings returns those on the gates, and one for each other reason for a bad exit status.
func rulings(report *analysis.Report) []result.Ruling {
	all := slices.Clone(report.Gates)
	if len(report.Violations) > 0 {
		all = append(all, result.Ruling{Gate: "--check", Failures: report.Violations})
	}
	if len(report.Incomplete) > 0 {
		all = append(all, result.Ruling{Gate: "complete input", Obstacles: report.Incomplete})
	}
	return all
}

func (j junit) Report(report *analysis.Report) error {
	suite := testSuite{Name: "bench-agg", Warnings: strings.Join(warning.Strings(report.Warnings), "\n")}
	for _, r := range rulings(report) {
		c := testCase{Class: suite.Name, Name: r.Gate}
		switch {
		case len(r.Failures) > 0:
			c.Failure, suite.Failures = newFinding(r.Failures), suite.Failures+1
		case len(r.Obstacles) > 0:
			c.Error, suite.Errors = newFinding(r.Obstacles), suite.Errors+1
		case len(r.Inconclusive) > 0:
			c.Skipped, suite.Skipped = newFinding(r.Inconclusive), suite.Skipped+1
		}
		suite.Cases, suite.Tests = append(suite.Cases, c), suite.Tests+1
	}
	text, err := xml.MarshalIndent(suite, "", "  ")
	_, _ = j.out.WriteString(xml.Header + string(text) + "\n")
	return err
}

func (junit) Window(*analysis.Window) error                               { return nil }
func (j junit) Comparison(_ *result.Comparisons, report *analysis.Report) { _ = j.Report(report) }
func (j junit) Trends(_ []*result.History, report *analysis.Report)       { _ = j.Report(report) }
