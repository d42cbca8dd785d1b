package stats

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/benchpipe/benchpipe/pkg/figure"
)

// A Condition compares one figure of a Summary with a limit, as in "p99<20ms",
// "tps>=5000" or "failed<0.1%".
type Condition struct {
	text     string
	figure   Figure
	share    bool // the limit is a percentage of all transactions
	operator string
	limit    float64
}

var conditionSyntax = regexp.MustCompile(`^\s*([\w.]+)\s*(<=|>=|==|!=|<|>|=)\s*(\S.*?)\s*$`)

// ParseCondition reads a condition: a figure, one of < <= > >= = !=, and a limit.
//
//	min mean stddev max pN lag_mean lag_max   a duration with its unit
//	tps ops_per_sec                           a number
//	ok failed skipped retries                 a number, or a percentage of all transactions
func ParseCondition(text string) (Condition, error) {
	return parseCondition(text, ParseFigure)
}

// ParseRunCondition is ParseCondition for a whole run, whose figure may also be
// a metric. See [figure.Qualify] for what the caller must then check.
func ParseRunCondition(text string) (Condition, error) {
	condition, err := ParseCondition(text)
	if err == nil {
		return condition, nil
	}
	onMetric, metricErr := parseCondition(text, func(name string) (Figure, error) { return ParseFigure(figure.Qualify(name)) })
	if metricErr != nil {
		return Condition{}, err
	}
	return onMetric, nil
}

func parseCondition(text string, parseFigure func(string) (Figure, error)) (Condition, error) {
	parts := conditionSyntax.FindStringSubmatch(strings.ToLower(text))
	if parts == nil {
		return Condition{}, errors.New("want a figure, a comparison and a limit, such as p99<20ms, tps>=5000 or failed<0.1%")
	}
	c := Condition{text: strings.TrimSpace(text), operator: parts[2]}
	var err error
	if c.figure, err = parseFigure(parts[1]); err != nil {
		return Condition{}, err
	}
	limit := strings.ReplaceAll(parts[3], " ", "")
	if c.figure.IsDuration() {
		duration, err := time.ParseDuration(limit)
		if err != nil || duration < 0 {
			return Condition{}, fmt.Errorf("%s needs a duration with its unit, such as 20ms", c.figure.Name)
		}
		c.limit = float64(duration)
		return c, nil
	}
	if number, isShare := strings.CutSuffix(limit, "%"); isShare && c.figure.Unit == figure.Count {
		limit = number
		c.share = true
	}
	c.limit, err = strconv.ParseFloat(limit, 64)
	isTooLow := c.limit < 0 && c.figure.Source != figure.Metrics
	if err != nil || isTooLow || math.IsNaN(c.limit) || math.IsInf(c.limit, 0) {
		return Condition{}, fmt.Errorf("%s needs a number as its limit, not %q", c.figure.Name, parts[3])
	}
	return c, nil
}

// String returns the condition as the user wrote it.
func (c Condition) String() string { return c.text }

// Figure returns the name of the figure that the condition tests, as in "p99".
func (c Condition) Figure() string { return c.figure.Name }

// Check judges the transactions that ended within elapsed. It also says what
// it found, as in "p99 is 23.4ms". Without data to judge, a condition fails.
// Its latencies are those of the successes; a gate wants [Condition.CheckWithTimeouts].
func (c Condition) Check(s *Summary, elapsed time.Duration) (holds bool, finding string) {
	value, known := c.figure.Read(s, elapsed)
	if c.share {
		return c.Judge(100*value/float64(s.Total()), known && s.Total() > 0)
	}
	return c.Judge(value, known)
}

// IsShare reports whether the limit is a percentage of all transactions.
func (c Condition) IsShare() bool { return c.share }

// Judge is Check for a figure that has been read: a duration in nanoseconds,
// or a share in percent.
func (c Condition) Judge(value float64, known bool) (holds bool, finding string) {
	if !known {
		return false, "there is no data for " + c.figure.Name
	}
	found := c.figure.Unit.Limit(value)
	if c.share {
		found = figure.Percent.Limit(value)
	} else if c.figure.IsDuration() {
		found = figure.Milliseconds.Limit(value / 1e6)
	}
	return c.compare(value), c.figure.Name + " is " + found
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
