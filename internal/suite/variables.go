package suite

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/benchpipe/benchpipe/internal/expr"
	"github.com/benchpipe/benchpipe/internal/ini"
)

// A Variable is one that the manifest declares.
type Variable struct {
	Name, Default string
	About         string
	Limits        string // "1..10" or "a, b"; empty for none
}

// An Assignment is one -D.
type Assignment struct{ Name, Value string }

func (s *Suite) declare(setting ini.Setting) error {
	if !expr.ValidName(setting.Key) {
		return errors.New("a variable's name has only letters, digits and _, and no digit first")
	}
	if slices.Contains([]string{scaleName, seedName, timeName, rowName, partName, copyName, "client_id", "random_seed"}, setting.Key) {
		return errors.New("the tools set this variable themselves")
	}
	if strings.HasPrefix(setting.Written, "'") {
		return errors.New("a default is a value and no expression: write it bare, or in double quotes")
	}
	s.Variables = append(s.Variables, Variable{Name: setting.Key, Default: setting.Value, About: setting.Comment})
	return nil
}

func (s *Suite) variable(name string) *Variable {
	if at := slices.IndexFunc(s.Variables, func(v Variable) bool { return v.Name == name }); at >= 0 {
		return &s.Variables[at]
	}
	return nil
}

func (s *Suite) limit(setting ini.Setting) error {
	v := s.variable(setting.Key)
	if v == nil {
		return errors.New("there is no such variable in [variables]")
	}
	if v.Limits = setting.Value; v.check(v.Default) != nil {
		return fmt.Errorf("want LOW..HIGH or values with commas between, which admit the default %s", v.Default)
	}
	return nil
}

func (v Variable) check(value string) error {
	from, to, _ := strings.Cut(v.Limits, "..")
	low, lowErr := strconv.ParseInt(strings.TrimSpace(from), 10, 64)
	high, highErr := strconv.ParseInt(strings.TrimSpace(to), 10, 64)
	if lowErr == nil && highErr == nil {
		if n, err := strconv.ParseInt(value, 10, 64); err != nil || n < low || n > high {
			return fmt.Errorf("want a whole number from %d to %d", low, high)
		}
	} else if v.Limits != "" && !slices.Contains(splitList(v.Limits), value) {
		return fmt.Errorf("want one of %s", v.Limits)
	}
	return nil
}

// Check refuses a variable that the suite does not know, or a value outside its limits.
func (s *Suite) Check(given Assignment) error {
	if v := s.variable(given.Name); v != nil {
		if err := v.check(given.Value); err != nil {
			return fmt.Errorf("invalid value %q for variable %s of suite %s: %w", given.Value, v.Name, s.Name, err)
		}
	} else if s.Variables != nil {
		var names []string
		for _, v := range s.Variables {
			names = append(names, v.Name)
		}
		return fmt.Errorf("suite %s has no variable %q; it has: %s", s.Name, given.Name, cmp.Or(strings.Join(names, ", "), "none"))
	}
	return nil
}

// Defaults returns the declared variables with their default values.
func (s *Suite) Defaults() []Assignment {
	defaults := make([]Assignment, len(s.Variables))
	for i, v := range s.Variables {
		defaults[i] = Assignment{v.Name, v.Default}
	}
	return defaults
}
