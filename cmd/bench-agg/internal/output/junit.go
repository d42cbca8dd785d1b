package output

import (
	"bufio"
	"encoding/xml"
	"strings"

	"github.com/benchpipe/benchpipe/internal/collect"
	"github.com/benchpipe/benchpipe/pkg/warning"
)

// A junitWriter writes the gates as test cases, and nothing else.
type junitWriter struct{ out *bufio.Writer }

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

func (j junitWriter) Totals(results *Results) error {
	suite := testSuite{Name: "bench-agg", Warnings: strings.Join(warning.Strings(results.Answer.Warnings), "\n")}
	for _, r := range results.rulings() {
		c := testCase{Class: suite.Name, Name: r.Gate}
		switch {
		case len(r.Failures) > 0:
			c.Failure = newFinding(r.Failures)
			suite.Failures++
		case len(r.Obstacles) > 0:
			c.Error = newFinding(r.Obstacles)
			suite.Errors++
		case len(r.Inconclusive) > 0:
			c.Skipped = newFinding(r.Inconclusive)
			suite.Skipped++
		}
		suite.Cases = append(suite.Cases, c)
		suite.Tests++
	}
	text, err := xml.MarshalIndent(suite, "", "  ")
	_, _ = j.out.WriteString(xml.Header + string(text) + "\n")
	return err
}

func (junitWriter) Window(*collect.Window) error         { return nil }
func (j junitWriter) Comparisons(results *Results) error { return j.Totals(results) }
func (j junitWriter) Trends(results *Results) error      { return j.Totals(results) }
