package script

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/benchpipe/benchpipe/internal/expr"
)

const (
	maxShellLine = 254
	// MaxShellOutput is how many bytes of its command's output \setshell looks at.
	MaxShellOutput = 63
)

func (p *parser) parseShell(m *metaLine, c *Command) error {
	if len(m.words) < 2 {
		return m.quotingError("missing command")
	}
	c.Kind, c.arguments = Shell, p.shellArguments(m.words[1:])
	return nil
}

func (p *parser) parseSetShell(m *metaLine, c *Command) error {
	if len(m.words) < 3 {
		return m.quotingError("missing argument")
	}
	c.Kind, c.target, c.arguments = SetShell, p.target(m.words[1].text), p.shellArguments(m.words[2:])
	return nil
}

func (p *parser) shellArguments(words []word) []argument {
	arguments := make([]argument, len(words))
	for i, w := range words {
		arguments[i].text = w.text
		if name, found := strings.CutPrefix(w.text, ":"); found && !strings.HasPrefix(name, ":") {
			arguments[i] = argument{w.text, true, p.symbols.Slot(name)}
		}
	}
	return arguments
}

// ShellLine returns what \shell or \setshell gives to "sh -c".
func (c *Command) ShellLine(env *expr.Env) (string, error) {
	var line []byte
	for i, a := range c.arguments {
		if i > 0 {
			line = append(line, ' ')
		}
		set := true
		if a.variable {
			line, set = env.AppendText(line, a.slot)
		} else {
			line = append(line, strings.TrimPrefix(a.text, ":")...) // "::" stands for a colon
		}
		switch {
		case !set:
			return "", c.shellError(`undefined variable "` + a.text + `"`)
		case len(line) > maxShellLine:
			return "", c.shellError("shell command is too long")
		}
	}
	return string(line), nil
}

// ShellFailed returns the error for a command that could not be started, or for
// a \shell whose status was not zero. \setshell ignores the status.
func (c *Command) ShellFailed() error { return c.shellError("could not launch shell command") }

// StoreOutput finishes \setshell, given the start of its command's output. It
// returns the line that --debug shows.
func (c *Command) StoreOutput(env *expr.Env, output []byte) (trace string, err error) {
	if len(output) == 0 {
		return "", c.shellError("could not read result of shell command")
	}
	line := output[:min(len(output), MaxShellOutput)]
	if end := bytes.IndexByte(line, '\n'); end >= 0 {
		line = line[:end+1]
	}
	value, length := leadingInteger(line)
	switch {
	case expr.Span(line, length, expr.IsSpace) < len(line):
		return "", c.shellError(`shell command must return an integer (not "` + string(line) + `")`)
	case !c.target.variable:
		return "", c.executionError(`setshell: invalid variable name: "%s"`, c.target.text)
	}
	env.SetInt(c.target.text, int64(int32(value))) // pgbench keeps 32 bits
	second := "(null)"
	if len(c.arguments) > 1 {
		second = c.arguments[1].text
	}
	return fmt.Sprintf(`%s: shell parameter name: "%s", value: "%s"`, c.arguments[0].text, second, line), nil
}

func (c *Command) shellError(message string) error {
	return c.executionError("%s: %s", c.arguments[0].text, message)
}
