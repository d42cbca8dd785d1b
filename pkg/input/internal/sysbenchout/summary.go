package sysbenchout

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/input/internal/captured"
)

// A summary is what sysbench prints at a checkpoint or at the end of a run, as
// far as it has been read.
type summary struct {
	figures captured.Figures
	seconds float64 // since the start of the run
	queries float64
	err     error // the first figure that is no number
}

// number returns a printed figure, and keeps the error if it is none.
func (s *summary) number(text string) float64 {
	value, isNumber := captured.Number(text)
	if !isNumber && s.err == nil {
		s.err = fmt.Errorf("sysbench prints a plain number here, not %.40q", text)
	}
	return value
}

// readLine also reports whether the line is the last with a figure.
func (s *summary) readLine(line string) (isLast bool, err error) {
	f := s.figures
	read := func(name, key string, unit float64) {
		if text := captured.WordAfter(line, key); text != "" {
			f[name] = s.number(text) * unit
		}
	}
	rate := strings.TrimPrefix(captured.WordBefore(line, " per sec."), "(")
	switch {
	case strings.Contains(line, "transactions: "):
		f.Set(figure.TPS, rate, 1)
	case strings.Contains(line, "queries: "):
		f.Set(figure.OpsPerSec, rate, 1)
		s.queries, _ = captured.Number(captured.WordAfter(line, "queries: "))
	case strings.Contains(line, " percentile: "):
		rank := strings.TrimRight(captured.WordBefore(line, " percentile: "), "stndrh") // as in 1st or 95th
		setPercentile(f, rank, captured.WordAfter(line, " percentile: "))
	}
	for _, key := range []string{"total time: ", "time elapsed: "} {
		if text := captured.WordAfter(line, key); text != "" {
			s.seconds = s.number(strings.TrimSuffix(text, "s"))
		}
	}
	read(figure.Retries, "ignored errors: ", 1) // After each, the transaction starts again.
	read(figure.OK, "total number of events: ", 1)
	read(figure.Min, "min: ", captured.Millisecond)
	read(figure.Mean, "avg: ", captured.Millisecond)
	read(figure.Max, "max: ", captured.Millisecond)

	sum := captured.WordAfter(line, "sum: ")
	// Two decimals say too little of a mean below a millisecond.
	if sum != "" && f[figure.OK] > 0 && f[figure.Mean] < captured.Millisecond {
		read(figure.Mean, "sum: ", captured.Millisecond/f[figure.OK])
	}
	return sum != "", s.err
}

// setPercentile passes over the 0 that stands for a histogram that is empty or off.
func setPercentile(f captured.Figures, rank, milliseconds string) {
	p, err := strconv.Atoi(rank)
	if err == nil && p > 0 && p <= 100 && strings.Trim(milliseconds, "0.") != "" {
		f.Set("p"+strconv.Itoa(p), milliseconds, captured.Millisecond)
	}
}

// addTo adds the summary to a run, and reports false if it lacks its count or its time.
func (s *summary) addTo(run *captured.Printout) bool {
	f := s.figures
	seconds := s.seconds - float64(run.TotalMicros)/1e6
	if !f.Has(figure.OK) || seconds <= 0 {
		return false
	}
	if !f.Has(figure.TPS) {
		f[figure.TPS] = f[figure.OK] / seconds
	}
	// The output does not name the test, but this tells the usual ones apart. A
	// try that failed counts as half a transaction.
	if s.queries > 0 && f[figure.OK] > 0 {
		perTransaction := s.queries / (f[figure.OK] + f[figure.Retries]/2)
		run.Header.Settings["queries_per_transaction"] = strconv.FormatFloat(perTransaction, 'f', 0, 64)
	}
	run.AddSummary(f, seconds)
	return true
}
