package script

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/benchpipe/benchpipe/internal/expr"
)

// longestSleep is far beyond any run, yet safe to add to a clock reading.
const longestSleep = 100 * 365 * 24 * time.Hour

// fraction is a time that only \think takes.
var fraction = regexp.MustCompile(`^\d*\.\d+`)

func (p *parser) parseWait(m *metaLine, c *Command) error {
	switch {
	case len(m.words) < 2:
		return m.quotingError("missing argument")
	case len(m.words) > 3:
		return m.pointingError("too many arguments", m.words[3].start)
	}
	amount := m.words[1]
	c.arguments = []argument{{text: amount.text}}
	if name, found := strings.CutPrefix(amount.text, ":"); found {
		c.arguments[0] = argument{name, true, p.symbols.Slot(name)}
	} else if number := fraction.FindString(amount.text); c.Kind == Think && number != "" && (number == amount.text || len(m.words) == 2) {
		if c.arguments[0].text = number; number != amount.text {
			m.words = append(m.words, word{amount.text[len(number):], amount.start + len(number)})
		}
	} else if _, digits, end := expr.IntegerPrefix(amount.text); end < len(amount.text) {
		if digits == end || len(m.words) == 3 {
			complaint := "invalid sleep time, must be an integer"
			if c.Kind == Think {
				complaint = "invalid time, must be a number or a variable"
			}
			return m.pointingError(complaint+" ("+amount.text+")", amount.start)
		}
		m.words = append(m.words, word{amount.text[end:], amount.start + end})
	}
	unit := word{text: "s"}
	if len(m.words) == 3 {
		unit = m.words[2]
	}
	switch expr.Lower(unit.text) {
	case "us":
		c.unit = time.Microsecond
	case "ms":
		c.unit = time.Millisecond
	case "s":
		c.unit = time.Second
	default:
		return m.pointingError("unrecognized time unit, must be us, ms or s ("+unit.text+")", unit.start)
	}
	return nil
}

// markFinalThinking finds each \think after which a script has nothing more to wait for.
func (s *Script) markFinalThinking() {
	for i := len(s.Commands) - 1; i >= 0; i-- {
		switch c := &s.Commands[i]; c.Kind {
		case Think:
			c.Final = true
		case Set, Pick, Assert, If, Elif, Else, Endif:
		default:
			return
		}
	}
}

// Duration returns how long \sleep or \think waits, which is never negative.
func (c *Command) Duration(env *expr.Env) (time.Duration, error) {
	amount := c.arguments[0]
	if c.Kind == Think && (amount.variable || strings.Contains(amount.text, ".")) {
		return c.fractionalDuration(amount, env)
	}
	count, _ := leadingInteger(amount.text)
	if amount.variable {
		text, set := env.Text(amount.slot)
		if !set {
			return 0, c.executionError(`%s: undefined variable "%s"`, c.name, amount.text)
		}
		if count, _ = leadingInteger(text); count == 0 && (len(text) == 0 || !expr.IsDigit(text[0])) {
			return 0, c.executionError(`%s: invalid sleep time "%s" for variable "%s"`, c.name, text, amount.text)
		}
	}
	return time.Duration(min(max(count, 0), int64(longestSleep/c.unit))) * c.unit, nil
}

func (c *Command) fractionalDuration(amount argument, env *expr.Env) (_ time.Duration, err error) {
	var units float64
	if !amount.variable {
		units, _ = strconv.ParseFloat(amount.text, 64) // infinite when out of range
	} else if units, err = env.Double(amount.slot); err != nil {
		return 0, c.executionError("%s: %w", c.name, err)
	}
	if units > 0 {
		return time.Duration(min(units*float64(c.unit), float64(longestSleep))), nil
	}
	return 0, nil
}

// leadingInteger is C's strtol: without digits, value and length are 0.
func leadingInteger[T string | []byte](text T) (value int64, length int) {
	start, digits, end := expr.IntegerPrefix(text)
	if digits == end {
		return 0, 0
	}
	value, _ = strconv.ParseInt(string(text[start:end]), 10, 64) // saturates when out of range
	return value, end
}
