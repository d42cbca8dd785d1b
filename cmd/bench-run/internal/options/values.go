package options

import (
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/benchpipe/benchpipe/internal/expr"
	"github.com/benchpipe/benchpipe/internal/script"
	"github.com/benchpipe/benchpipe/pkg/cli"
)

// refuse returns an error that is shown in exactly these words.
func refuse(format string, args ...any) error { return cli.Errorf(cli.ExitUsage, format, args...) }

// sweep makes a parser take a list, if the dialect has lists.
func sweep[T any](o *Options, parse func(string) (T, error)) func(string) ([]T, error) {
	return func(text string) ([]T, error) {
		if o.dialect.lists && strings.Contains(text, ",") {
			return cli.List(parse)(text)
		}
		value, err := parse(text)
		return []T{value}, err
	}
}

func positive(option string) func(string) (int, error) {
	return func(text string) (int, error) {
		n, err := strconv.ParseInt(strings.TrimSpace(text), 10, 32)
		if errors.Is(err, strconv.ErrSyntax) && text != "" {
			return 0, refuse("invalid value \"%s\" for option %s", text, option)
		}
		if err != nil || n < 1 {
			return 0, refuse("%s must be in range 1..%d", option, math.MaxInt32)
		}
		return int(n), nil
	}
}

func seconds(option string) func(string) (time.Duration, error) {
	return func(text string) (time.Duration, error) {
		n, err := positive(option)(text)
		return time.Duration(n) * time.Second, err
	}
}

var (
	leadingNumber  = regexp.MustCompile(`^\s*[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?`)
	leadingInteger = regexp.MustCompile(`^\s*[-+]?\d+`)
)

// number reads as much of text as makes a number, as pgbench does, for which
// "-L 100ms" is fine. Since "-R 5k" is then 5, it advises of that.
func (o *Options) number(option, text string) float64 {
	digits := leadingNumber.FindString(text)
	value, _ := strconv.ParseFloat(strings.TrimSpace(digits), 64)
	if rest := strings.TrimSpace(text[len(digits):]); rest != "" && value > 0 {
		o.Advise("%s %s is read as %g, as pgbench reads it; \"%s\" is ignored", option, text, value, rest)
	}
	return value
}

func (o *Options) parseRate(text string) (float64, error) {
	rate := o.number("-R", text)
	if rate <= 0 || math.IsInf(rate, 0) {
		return 0, refuse("invalid rate limit: \"%s\"", text)
	}
	return rate, nil
}

func (o *Options) parseLatencyLimit(text string) (time.Duration, error) {
	const longest = 1e15 // microseconds
	milliseconds := o.number("-L", text)
	if milliseconds <= 0 {
		return 0, refuse("invalid latency limit: \"%s\"", text)
	}
	return time.Duration(min(milliseconds*1000, longest)) * time.Microsecond, nil
}

func (o *Options) parseSamplingRate(text string) (float64, error) {
	rate := o.number("--sampling-rate", text)
	if rate <= 0 || rate > 1 {
		return 0, refuse("invalid sampling rate: \"%s\"", text)
	}
	return rate, nil
}

func parseMaxTries(text string) (int, error) {
	tries, _ := strconv.ParseInt(strings.TrimSpace(leadingInteger.FindString(text)), 10, 32)
	if tries < 0 {
		return 0, refuse("invalid number of maximum tries: \"%s\"", text)
	}
	return int(tries), nil
}

func parseMode(text string) (script.Mode, error) {
	for _, mode := range []script.Mode{script.Simple, script.Extended, script.Prepared} {
		if text == mode.String() {
			return mode, nil
		}
	}
	return 0, refuse("invalid query mode (-M): \"%s\"", text)
}

func (o *Options) setScale(text string) (err error) {
	o.Scale, err = positive("-s/--scale")(text)
	o.ScaleGiven = true
	return err
}

func (o *Options) setLogPrefix(text string) error {
	o.Log.Prefix, o.prefixGiven = text, true
	return nil
}

func (o *Options) addVariable(text string) error {
	name, value, _ := strings.Cut(text, "=")
	if name == "" || value == "" {
		return refuse("invalid variable definition: \"%s\"", text)
	}
	if !expr.ValidName(name) {
		return refuse("option: invalid variable name: \"%s\"", name)
	}
	o.Variables = append(o.Variables, Variable{name, value})
	return nil
}
