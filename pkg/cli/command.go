// Package cli gives the benchpipe tools one command-line behaviour: GNU option
// syntax, help, manual pages and completion from a single table of options,
// one layout for messages, the exit statuses, and signal handling.
package cli

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"runtime/debug"
	"slices"

	urfave "github.com/urfave/cli/v2"
)

// version is set by the linker in release builds.
var version string

// Version returns the release that this program was built from.
func Version() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}

// A Command describes a tool.
type Command struct {
	Name        string // as in "bench-agg"
	Summary     string // completes the sentence "bench-agg ...", without a full stop
	Operands    string // as in "[FILE]..."
	Description string // paragraphs, wrapped by the author
	Groups      []Group
	Examples    []Example
	// Epilogue closes the help.
	Epilogue string
	// VersionLine replaces what -V prints.
	VersionLine string
	// Run does the work, after every option has been set. The context is
	// cancelled, with the cause ErrInterrupted, by SIGINT, SIGTERM or SIGHUP.
	Run func(ctx context.Context, operands []string) error
}

// CommonOptions is the title under which PostgreSQL's programs list --help and
// --version. They join a command's last group if it has this title.
const CommonOptions = "Common options"

// A Group is a titled list of options.
type Group struct {
	Title   string
	Options []Option
}

// An Example is a command line shown in the help and the manual page.
type Example struct {
	Purpose string
	Line    string
}

// ErrDone is returned by an option's Set to end the program successfully without
// reading further options. It is for options that only print something.
var ErrDone = errors.New("done")

// Execute parses env.Args, runs the command, reports its error and returns
// the exit status.
func (c *Command) Execute(ctx context.Context, env *Env) int {
	return env.report(c.execute(ctx, env))
}

func (c *Command) execute(ctx context.Context, env *Env) error {
	options := c.options(env.Stdout)
	// urfave/cli only calls the options' functions. PostgreSQL's conventions rule
	// out the rest of it. It knows only Go's flag syntax, so it gets the arguments
	// in a canonical form. Its help, manual page and fish script cannot write
	// "-c, --client=NUM", keep the groups in pgbench's order, or leave -h and -v to
	// the tool. Its bash and zsh scripts complete by running the tool with one more
	// argument, which after "--" or behind an option that takes a value would start
	// a benchmark.
	//
	// Options to the left of a syntax error still take effect, as with getopt.
	args, syntaxErr := canonicalArgs(options, env.Args)
	var setErr error
	app := &urfave.App{
		Name:            c.Name,
		HideHelp:        true,
		HideVersion:     true,
		Writer:          io.Discard,
		ErrWriter:       io.Discard,
		ExitErrHandler:  func(*urfave.Context, error) {},
		HideHelpCommand: true,
		Action: func(parsed *urfave.Context) error {
			if syntaxErr != nil {
				return syntaxErr
			}
			return c.Run(ctx, parsed.Args().Slice())
		},
	}
	for i, name := range flagNames(options) {
		option := options[i]
		app.Flags = append(app.Flags, &urfave.GenericFlag{Name: name, Usage: option.Help, Hidden: option.Hidden, Value: setter(func(value string) error {
			setErr = option.set(value)
			return setErr
		})})
	}
	err := app.RunContext(ctx, append([]string{c.Name}, args...))
	if setErr != nil {
		return setErr // without the flag package's wrapping
	}
	return err
}

// setter adapts a function to flag.Value. The flag package calls it once for
// each occurrence, in command-line order.
type setter func(string) error

var _ flag.Value = setter(nil)

func (s setter) Set(value string) error { return s(value) }
func (s setter) String() string         { return "" }

// groups returns the command's options followed by those that every tool has.
func (c *Command) groups(stdout io.Writer) []Group {
	show := func(text string) error {
		if _, err := io.WriteString(stdout, text); err != nil {
			return err
		}
		return ErrDone
	}
	help := Option{Long: "help", Short: '?', Help: "show this help, then exit",
		Set: func(string) error { return show(c.help()) }}
	general := Group{Title: "General options", Options: []Option{
		{Long: "version", Short: 'V', Help: "output version information, then exit",
			Set: func(string) error { return show(c.versionLine() + "\n") }},
		help,
		{Long: "generate", Arg: "man|bash|zsh|fish", Hidden: true, Set: func(kind string) error {
			text, err := c.generate(kind)
			if err != nil {
				return err
			}
			return show(text)
		}},
	}}
	if !c.hasShort('h') {
		general.Options = append(general.Options, Option{Short: 'h', Hidden: true, Set: help.Set})
	}
	groups := slices.Clone(c.Groups)
	if last := len(groups) - 1; last >= 0 && groups[last].Title == CommonOptions {
		groups[last].Options = slices.Concat(groups[last].Options, general.Options)
		return groups
	}
	return append(groups, general)
}

func (c *Command) options(stdout io.Writer) []Option {
	var options []Option
	for _, group := range c.groups(stdout) {
		options = append(options, group.Options...)
	}
	return options
}

func (c *Command) hasShort(letter rune) bool {
	for _, group := range c.Groups {
		if findShort(group.Options, letter) >= 0 {
			return true
		}
	}
	return false
}

func (c *Command) versionLine() string {
	if c.VersionLine != "" {
		return c.VersionLine
	}
	return fmt.Sprintf("%s (benchpipe) %s", c.Name, Version())
}
