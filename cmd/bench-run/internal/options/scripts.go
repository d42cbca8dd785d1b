package options

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"strconv"
	"strings"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/client"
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
	builtin *script.Builtin // or else:
	file    string
	weight  int64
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

// loadWorkload reads and parses the scripts.
func (o *Options) loadWorkload() (*client.Workload, error) {
	if len(o.scripts) == 0 {
		if err := o.addBuiltin(TPCB); err != nil {
			return nil, err
		}
	}
	workload := &client.Workload{}
	for _, choice := range o.scripts {
		s := &client.Script{Label: choice.file, Weight: choice.weight, Builtin: choice.builtin != nil}
		var err error
		if s.Builtin {
			s.Label, s.ReadOnly = choice.builtin.Name, choice.builtin.Name == selectOnly
			s.Script, err = choice.builtin.Parse(o.Mode, &workload.Symbols)
		} else {
			var source []byte
			if source, err = o.readScript(choice.file); err == nil {
				s.Script, err = script.Parse(choice.file, source, o.Mode, &workload.Symbols)
			}
		}
		if err != nil {
			return nil, err
		}
		workload.Add(s)
	}
	if workload.TotalWeight() == 0 {
		return nil, errors.New("total script weight must not be zero")
	}
	return workload, nil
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
