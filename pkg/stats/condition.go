package stats

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// A Condition compares one figure of a Summary with a limit, as in "p99<20ms",
// "tps>=5000" or "failed<0.1%".
type Condition struct {
	text     string
	name     string
	figure   figure
	operator string
	limit    float64
}

type unit int

const (
	perSecond unit = iota
	nanoseconds
	count
	percent
)

// A figure reads one number from a summary; it reports false if there is none.
type figure struct {
	unit unit
	read func(s *Summary, seconds float64) (float64, bool)
}

var conditionSyntax = regexp.MustCompile(`^\s*([\w.]+)\s*(<=|>=|==|!=|<|>|=)\s*(\S.*?)\s*$`)

// ParseCondition reads a condition: a figure, one of < <= > >= = !=, and a limit.
//
//	min mean stddev max pN lag_mean lag_max   a duration with its unit
//	tps ops_per_sec                           a number
//	ok failed skipped retries                 a number, or a percentage of all transactions
func ParseCondition(text string) (Condition, error) {
	parts := conditionSyntax.FindStringSubmatch(strings.ToLower(text))
	if parts == nil {
		return Condition{}, errors.New("want a figure, a comparison and a limit, such as p99<20ms, tps>=5000 or failed<0.1%")
	}
	c := Condition{text: strings.TrimSpace(text), name: parts[1], operator: parts[2]}
	var err error
	if c.figure, err = figureNamed(c.name); err != nil {
		return Condition{}, err
	}
	limit := strings.ReplaceAll(parts[3], " ", "")
	if c.figure.unit == nanoseconds {
		duration, err := time.ParseDuration(limit)
		if err != nil || duration < 0 {
			return Condition{}, fmt.Errorf("%s needs a duration with its unit, such as 20ms", c.name)
		}
		c.limit = float64(duration)
		return c, nil
	}
	if number, isShare := strings.CutSuffix(limit, "%"); isShare && c.figure.unit == count {
		limit, c.figure = number, shareOf(c.figure)
	}
	if c.limit, err = strconv.ParseFloat(limit, 64); err != nil || !(c.limit >= 0) || math.IsInf(c.limit, 0) {
		return Condition{}, fmt.Errorf("%s needs a number as its limit, not %q", c.name, parts[3])
	}
	return c, nil
}

func figureNamed(name string) (figure, error) {
	switch name {
	case "tps":
		return rateOf((*Summary).OK), nil
	case "ops_per_sec":
		return rateOf(func(s *Summary) int64 { return s.Ops }), nil
	case "ok":
		return countOf((*Summary).OK), nil
	case "failed":
		return countOf((*Summary).Failed), nil
	case "skipped":
		return countOf((*Summary).Skipped), nil
	case "retries":
		return countOf(func(s *Summary) int64 { return s.Retries }), nil
	case "min":
		return durationOf(func(s *Summary) float64 { return float64(s.Latency.Min()) }), nil
	case "mean":
		return durationOf(func(s *Summary) float64 { return s.Latency.Mean() }), nil
	case "stddev":
		return durationOf(func(s *Summary) float64 { return s.Latency.Stddev() }), nil
	case "max":
		return durationOf(func(s *Summary) float64 { return float64(s.Latency.Max()) }), nil
	case "lag_mean":
		return durationOf(func(s *Summary) float64 { return s.Lag.Mean() }), nil
	case "lag_max":
		return durationOf(func(s *Summary) float64 { return float64(s.Lag.Max()) }), nil
	}
	digits, isPercentile := strings.CutPrefix(name, "p")
	p, err := strconv.ParseFloat(digits, 64)
	if !isPercentile || err != nil || !(p >= 0 && p <= 100) {
		return figure{}, fmt.Errorf("unknown figure %q: want tps, ops_per_sec, ok, failed, skipped, retries, "+
			"min, mean, stddev, max, lag_mean, lag_max or a percentile such as p99.9", name)
	}
	return figure{nanoseconds, func(s *Summary, _ float64) (float64, bool) {
		return float64(s.Latency.Percentile(p)), s.Latency.HasPercentiles()
	}}, nil
}

func rateOf(total func(*Summary) int64) figure {
	return figure{perSecond, func(s *Summary, seconds float64) (float64, bool) { return float64(total(s)) / seconds, seconds > 0 }}
}

func countOf(total func(*Summary) int64) figure {
	return figure{count, func(s *Summary, _ float64) (float64, bool) { return float64(total(s)), true }}
}

func durationOf(read func(*Summary) float64) figure {
	return figure{nanoseconds, func(s *Summary, _ float64) (float64, bool) { return read(s), s.OK() > 0 }}
}

func shareOf(counted figure) figure {
	return figure{percent, func(s *Summary, seconds float64) (float64, bool) {
		n, _ := counted.read(s, seconds)
		return 100 * n / float64(s.Total()), s.Total() > 0
	}}
}

// String returns the condition as the user wrote it.
func (c Condition) String() string { return c.text }

// Figure returns the name of the figure that the condition tests, as in "p99".
func (c Condition) Figure() string { return c.name }

// Check judges the transactions that ended within elapsed. It also says what
// it found, as in "p99 is 23.4ms". Without data to judge, a condition fails.
func (c Condition) Check(s *Summary, elapsed time.Duration) (holds bool, finding string) {
	value, known := c.figure.read(s, elapsed.Seconds())
	if !known {
		return false, "there is no data for " + c.name
	}
	return c.compare(value), c.name + " is " + c.figure.unit.format(value)
}

func (c Condition) compare(value float64) bool {
	switch c.operator {
	case "<":
		return value < c.limit
	case "<=":
		return value <= c.limit
	case ">":
		return value > c.limit
	case ">=":
		return value >= c.limit
	case "!=":
		return value != c.limit
	default:
		return value == c.limit
	}
}

func (u unit) format(value float64) string {
	rounded := func(value float64) string { return strconv.FormatFloat(math.Round(value*1e6)/1e6, 'f', -1, 64) }
	switch u {
	case nanoseconds:
		return rounded(value/1e6) + "ms"
	case percent:
		return rounded(value) + "%"
	default:
		return rounded(value)
	}
}
