package options

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/client"
	"github.com/benchpipe/benchpipe/internal/expr"
	"github.com/benchpipe/benchpipe/internal/script"
	"github.com/benchpipe/benchpipe/pkg/cli"
)

const (
	maxScripts     = 128
	maxScriptBytes = 256 << 20

	// TPCB is the name of the default script.
	TPCB       = "tpcb-like"
	selectOnly = "select-only"
)

// A scriptChoice is one -b or -f. Scripts are loaded once -M is known.
type scriptChoice struct {
	builtin   *script.Builtin // or else:
	file      string
	inSuite   string // the path of a suite's script, whose name is in file
	queryName string // set if the file is of a query set
	weight    int64
}

func (o *Options) addBuiltin(text string) error {
	if text == "list" {
		o.env.Printf("%s", script.ListBuiltins())
		return cli.ErrDone
	}
	name, weight, err := splitWeight(text)
	if err != nil {
		return err
	}
	builtin, err := script.FindBuiltin(name)
	if err != nil {
		return refuse("%w", err)
	}
	return o.addScript(scriptChoice{builtin: &builtin, weight: weight})
}

func (o *Options) addFile(text string) error {
	file, weight, err := splitWeight(text)
	if err != nil {
		return err
	}
	return o.addScript(scriptChoice{file: file, weight: weight})
}

func (o *Options) addScript(choice scriptChoice) error {
	if len(o.scripts) == maxScripts {
		return refuse("at most %d SQL scripts are allowed", maxScripts)
	}
	o.scripts = append(o.scripts, choice)
	return nil
}

func (o *Options) showScript(name string) error {
	builtin, err := script.FindBuiltin(name)
	if err != nil {
		return refuse("%w", err)
	}
	o.env.Printf("%s", builtin.Show())
	return cli.ErrDone
}

func splitWeight(text string) (name string, weight int64, err error) {
	at := strings.LastIndexByte(text, '@')
	if at < 0 {
		return text, 1, nil
	}
	weight, err = strconv.ParseInt(strings.TrimLeft(text[at+1:], " \t"), 10, 64)
	if err != nil {
		return "", 0, refuse("invalid weight specification: %s", text[at:])
	}
	if weight < 0 || weight > math.MaxInt32 {
		return "", 0, refuse("weight specification out of range (0 .. %d): %d", math.MaxInt32, weight)
	}
	return text[:at], weight, nil
}

// loadWorkload reads the scripts, and parses them for each protocol. It returns
// the workload of the first, whose Symbols serve them all.
func (o *Options) loadWorkload() (*client.Workload, error) {
	first := &client.Workload{Symbols: expr.Symbols{PgbenchOnly: o.dialect.PgbenchScripts}}
	if err := o.openSuite(&first.Symbols); err != nil {
		return nil, err
	}
	if len(o.scripts) == 0 {
		if err := o.addBuiltin(TPCB); err != nil {
			return nil, err
		}
	}
	o.workloads = map[script.Mode]*client.Workload{}
	for _, mode := range o.Modes {
		o.workloads[mode] = &client.Workload{}
	}
	o.workloads[o.Mode] = first
	for _, choice := range o.scripts {
		parse, err := o.parser(choice)
		if err != nil {
			return nil, err
		}
		for _, mode := range slices.Sorted(maps.Keys(o.workloads)) {
			s := &client.Script{Label: cmp.Or(choice.queryName, choice.file), Weight: choice.weight, Builtin: choice.builtin != nil}
			if s.Builtin {
				s.Label, s.ReadOnly = choice.builtin.Name, choice.builtin.Name == selectOnly
			}
			if s.Script, err = parse(mode, &first.Symbols); err != nil {
				return nil, err
			}
			o.workloads[mode].Add(s)
		}
	}
	if first.TotalWeight() == 0 {
		return nil, errors.New("total script weight must not be zero")
	}
	return first, o.link(&first.Symbols)
}

// link adds --session-init to the workloads, and completes them.
func (o *Options) link(symbols *expr.Symbols) error {
	sessionInit, err := o.Suite.sessionInit(symbols)
	if err != nil {
		return err
	}
	// The suite stays read-only when --session-init replaces its session.sql.
	readOnly := client.TakeReadOnlySetting(sessionInit) || o.Suite != nil && o.Suite.Run.ReadOnly
	if o.sessionInit != "" {
		source, err := o.readScript(o.sessionInit)
		if err != nil {
			return err
		}
		if sessionInit, err = script.ParseSessionInit(o.sessionInit, source, symbols); err != nil {
			return err
		}
	}
	for _, workload := range o.workloads {
		workload.ReadOnly = readOnly
		if err := workload.Link(symbols, sessionInit); err != nil {
			return err
		}
	}
	return nil
}

// Workload returns the scripts as one of the protocols of -M needs them.
func (o *Options) Workload(mode script.Mode) *client.Workload { return o.workloads[mode] }

// InputFiles returns the scripts that the command line names.
func (o *Options) InputFiles() []string {
	files := []string{o.sessionInit}
	if o.Background != nil {
		files = append(files, o.Background.Options.InputFiles()...)
	}
	for _, choice := range o.scripts {
		if choice.inSuite == "" {
			files = append(files, choice.file)
		}
	}
	return files
}

// parser reads a script once, as standard input allows no more.
func (o *Options) parser(choice scriptChoice) (func(script.Mode, *expr.Symbols) (*script.Script, error), error) {
	if choice.builtin != nil {
		return choice.builtin.Parse, nil
	}
	if choice.inSuite != "" {
		return func(mode script.Mode, symbols *expr.Symbols) (*script.Script, error) {
			return o.Suite.parse(choice.inSuite, mode, symbols)
		}, nil
	}
	source, err := o.readScript(choice.file)
	return func(mode script.Mode, symbols *expr.Symbols) (*script.Script, error) {
		if choice.queryName != "" {
			return script.ParseQuery(choice.file, source, mode, symbols)
		}
		return script.Parse(choice.file, source, mode, symbols)
	}, err
}

func (o *Options) readScript(name string) ([]byte, error) {
	input := o.env.Stdin
	if name != "-" {
		file, err := os.Open(name)
		if err != nil {
			return nil, fileError("open", name, err)
		}
		defer file.Close()
		input = file
	}
	source, err := io.ReadAll(io.LimitReader(input, maxScriptBytes+1))
	if err != nil {
		return nil, fileError("read", name, err)
	}
	if len(source) > maxScriptBytes {
		return nil, fmt.Errorf("script \"%s\" is larger than %d MiB", name, maxScriptBytes>>20)
	}
	return source, nil
}

// fileError words a failure as the C library does.
func fileError(verb, name string, err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	}
	cause := err.Error()
	return fmt.Errorf("could not %s file \"%s\": %s", verb, name, strings.ToUpper(cause[:1])+cause[1:])
}
