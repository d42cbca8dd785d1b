package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// A syntaxError is a misspelt or incomplete option. It is worded and shown as
// GNU getopt would, which is what users and their wrappers know.
type syntaxError string

func (e syntaxError) Error() string { return string(e) }

// flagNames returns what urfave/cli calls each option: its long name, or else
// its letter. The letter is no alias, as urfave/cli refuses "-c 1 --client 2".
func flagNames(options []Option) (names []string) {
	for _, option := range options {
		name := cmp.Or(option.Long, string(option.Short))
		for slices.Contains(names, name) { // a command may have a --version of its own
			name += "'"
		}
		names = append(names, name)
	}
	return names
}

// canonicalArgs rewrites GNU-style arguments as "--flag=value ... -- operand ...".
// With an error it returns the options that came before it.
func canonicalArgs(options []Option, args []string) ([]string, error) {
	s := argScanner{options: options, names: flagNames(options), rest: args}
	var operands []string
	for len(s.rest) > 0 {
		var err error
		switch arg := s.shift(); {
		case arg == "--":
			operands, s.rest = append(operands, s.rest...), nil
		case strings.HasPrefix(arg, "--"):
			err = s.scanLong(arg)
		case strings.HasPrefix(arg, "-") && arg != "-":
			err = s.scanShorts(arg[1:])
		default:
			operands = append(operands, arg)
		}
		if err != nil {
			return s.flags, err
		}
	}
	return slices.Concat(s.flags, []string{"--"}, operands), nil
}

type argScanner struct {
	options []Option
	names   []string
	rest    []string
	flags   []string
}

func (s *argScanner) shift() string {
	arg := s.rest[0]
	s.rest = s.rest[1:]
	return arg
}

func (s *argScanner) emit(option int, value string) {
	s.flags = append(s.flags, "--"+s.names[option]+"="+value)
}

func (s *argScanner) scanLong(arg string) error {
	name, value, attached := strings.Cut(arg[2:], "=")
	matches := matchLong(s.options, name)
	if len(matches) == 0 {
		return syntaxError(fmt.Sprintf("unrecognized option '%s'", "--"+name))
	}
	if len(matches) > 1 {
		var message strings.Builder
		fmt.Fprintf(&message, "option '--%s' is ambiguous; possibilities:", name)
		for _, i := range matches {
			fmt.Fprintf(&message, " '--%s'", s.options[i].Long)
		}
		return syntaxError(message.String())
	}
	switch option := s.options[matches[0]]; {
	case option.Arg == "" && attached:
		return syntaxError(fmt.Sprintf("option '--%s' doesn't allow an argument", option.Long))
	case option.Arg != "" && !attached:
		if len(s.rest) == 0 {
			return syntaxError(fmt.Sprintf("option '--%s' requires an argument", option.Long))
		}
		value = s.shift()
	}
	s.emit(matches[0], value)
	return nil
}

func (s *argScanner) scanShorts(cluster string) error {
	for cluster != "" {
		letter, size := utf8.DecodeRuneInString(cluster)
		cluster = cluster[size:]
		switch i := findShort(s.options, letter); {
		case i < 0:
			return syntaxError(fmt.Sprintf("invalid option -- '%c'", letter))
		case s.options[i].Arg == "":
			s.emit(i, "")
		case cluster != "":
			s.emit(i, cluster)
			return nil
		case len(s.rest) == 0:
			return syntaxError(fmt.Sprintf("option requires an argument -- '%c'", letter))
		default:
			s.emit(i, s.shift())
		}
	}
	return nil
}

// matchLong returns the option called name, or else all that name abbreviates.
func matchLong(options []Option, name string) []int {
	if name == "" {
		return nil
	}
	var matches []int
	for i, option := range options {
		if option.Long == name {
			return []int{i}
		}
		if !option.Hidden && strings.HasPrefix(option.Long, name) {
			matches = append(matches, i)
		}
	}
	return matches
}

func findShort(options []Option, letter rune) int {
	return slices.IndexFunc(options, func(option Option) bool { return option.Short != 0 && option.Short == letter })
}
