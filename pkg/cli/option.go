package cli

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// An Option is one command-line option.
type Option struct {
	Long  string // without the dashes
	Short rune   // 0 for none
	Arg   string // the value's placeholder, as in "NUM"; empty if it takes none
	Help  string // lower case, without a full stop; wrapped when shown
	// Hidden options are left out of the help and cannot be abbreviated.
	Hidden bool
	// Set is called for each occurrence, in command-line order. Its error is
	// shown behind the option's name and value, unless it is an *Error, which
	// is shown as it stands.
	Set func(value string) error
}

func (o Option) set(value string) error {
	err := o.Set(value)
	if _, worded := errors.AsType[*Error](err); err == nil || worded || errors.Is(err, ErrDone) {
		return err
	}
	if o.Arg == "" {
		return fmt.Errorf("option --%s: %w", o.Long, err)
	}
	return fmt.Errorf("invalid value %q for option --%s: %w", value, o.Long, err)
}

// Switch returns a Set function that turns *on on.
func Switch(on *bool) func(string) error {
	return func(string) error {
		*on = true
		return nil
	}
}

// Text returns a Set function that stores the value as it is.
func Text(text *string) func(string) error {
	return func(value string) error {
		*text = value
		return nil
	}
}

// Parsed returns a Set function that stores what parse makes of the value.
func Parsed[T any](target *T, parse func(string) (T, error)) func(string) error {
	return func(value string) (err error) {
		*target, err = parse(value)
		return err
	}
}

// List turns a parser of one item into a parser of a comma-separated list.
func List[T any](parse func(string) (T, error)) func(string) ([]T, error) {
	return func(list string) ([]T, error) {
		var items []T
		for text := range strings.SplitSeq(list, ",") {
			item, err := parse(strings.TrimSpace(text))
			if err != nil {
				return nil, err
			}
			items = append(items, item)
		}
		return items, nil
	}
}

// IntIn returns a parser of decimal integers from low to high.
func IntIn(low, high int) func(string) (int, error) {
	return func(text string) (int, error) {
		n, err := strconv.Atoi(text)
		if err != nil || n < low || n > high {
			return 0, fmt.Errorf("want a whole number from %d to %d", low, high)
		}
		return n, nil
	}
}

// OneOf returns a parser that accepts the given words, in any letter case.
func OneOf[T ~string](words ...T) func(string) (T, error) {
	return func(text string) (T, error) {
		names := make([]string, len(words))
		for i, word := range words {
			if strings.EqualFold(text, string(word)) {
				return word, nil
			}
			names[i] = string(word)
		}
		return "", fmt.Errorf("want one of %s", strings.Join(names, ", "))
	}
}

// ParseDuration reads a length of time that is not negative: a number of
// seconds, or a number with units such as "500ms" or "1h30m".
func ParseDuration(text string) (time.Duration, error) {
	if seconds, err := strconv.ParseFloat(text, 64); err == nil {
		if nanoseconds := math.Round(seconds * 1e9); nanoseconds >= 0 && nanoseconds < math.MaxInt64 {
			return time.Duration(nanoseconds), nil
		}
	} else if duration, err := time.ParseDuration(text); err == nil && duration >= 0 {
		return duration, nil
	}
	return 0, errors.New("want seconds or a duration, such as 5, 500ms or 1m")
}

// ParsePositiveDuration is ParseDuration without zero.
func ParsePositiveDuration(text string) (time.Duration, error) {
	duration, err := ParseDuration(text)
	if err == nil && duration == 0 {
		return 0, errors.New("want a duration above zero")
	}
	return duration, err
}
