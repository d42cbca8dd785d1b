package plan

import (
	"encoding/csv"
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// MostRuns is the longest plan that a generator accepts.
const MostRuns = 1_000_000

// A Variation is the argument of --vary: a name, and the values to try.
type Variation struct {
	Name   string
	Values []string
}

// ParseVariation reads NAME=a,b. The values are a line of CSV, so one that has
// a comma stands in double quotes. They become labels, so they must differ.
func ParseVariation(text string) (Variation, error) {
	name, list, _ := strings.Cut(text, "=")
	name, list = strings.TrimSpace(name), strings.TrimSpace(list)
	if name == "" || list == "" || !utf8.ValidString(text) || strings.ContainsFunc(text, unicode.IsControl) {
		return Variation{}, errors.New("want NAME=VALUE,VALUE, as one line of UTF-8")
	}
	reader := csv.NewReader(strings.NewReader(list))
	reader.TrimLeadingSpace = true
	values, err := reader.Read()
	if err != nil {
		return Variation{}, errors.New(`put a value that has a comma or a double quote in double quotes, and write its own twice: "a,b","say ""c"""`)
	}
	seen := map[string]bool{}
	for i := range values {
		switch values[i] = strings.TrimSpace(values[i]); {
		case values[i] == "":
			return Variation{}, errors.New("a value is empty")
		case seen[values[i]]:
			return Variation{}, fmt.Errorf("%q is given twice", values[i])
		}
		seen[values[i]] = true
	}
	return Variation{name, values}, nil
}

// CheckSize refuses a plan that is too long, before it is made. The factors are
// the rounds and the number of values of each dimension.
func CheckSize(factors ...int) error {
	runs := 1
	for _, factor := range factors {
		if runs *= max(factor, 1); runs > MostRuns {
			return fmt.Errorf("that makes more than %d runs: vary less, or lower --repeat", MostRuns)
		}
	}
	return nil
}
