package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
)

// tool returns a command that prints the options and operands that it is given.
func tool(env *Env, result error) *Command {
	note := func(name string) func(string) error {
		return func(value string) error {
			_, err := fmt.Fprintf(env.Stdout, "%s=%s ", name, value)
			return err
		}
	}
	var jobs int
	return &Command{
		Name: "tool", Summary: "does things", Operands: "[FILE]...",
		Groups: []Group{{Title: "Options", Options: []Option{
			{Long: "client", Short: 'c', Arg: "NUM", Help: "it's the [number] of clients", Set: note("client")},
			{Long: "log", Short: 'l', Help: "log", Set: note("log")},
			{Long: "log-prefix", Arg: "TEXT", Help: "prefix", Set: note("log-prefix")},
			{Long: "no-vacuum", Short: 'n', Help: "skip", Set: note("no-vacuum")},
			{Long: "protocol", Short: 'M', Arg: "simple|prepared", Help: "mode", Set: note("protocol")},
			{Long: "jobs", Arg: "NUM", Help: "jobs", Set: Parsed(&jobs, IntIn(1, 8))},
			{Long: "secret", Hidden: true, Set: note("secret")},
		}}},
		Examples: []Example{{Purpose: "count", Line: "tool -c 3"}},
		Run: func(_ context.Context, operands []string) error {
			fmt.Fprintf(env.Stdout, "%q", operands)
			return result
		},
	}
}

func execute(t *testing.T, result error, args ...string) (status int, stdout, stderr string) {
	var out, errs strings.Builder
	env := &Env{Program: "tool", Args: args, Stdout: &out, Stderr: &errs}
	status = tool(env, result).Execute(t.Context(), env)
	return status, out.String(), errs.String()
}

func TestGNUSyntax(t *testing.T) {
	for line, want := range map[string]string{
		"-c10":                `client=10 []`,
		"-nlc 10":             `no-vacuum= log= client=10 []`,
		"-nc10 -c=2":          `no-vacuum= client=10 client==2 []`,
		"--client=10":         `client=10 []`,
		"--client=":           `client= []`,
		"--cli 10":            `client=10 []`,
		"--log":               `log= []`,
		"--log-p=a=b,c":       `log-prefix=a=b,c []`,
		"a -n - b":            `no-vacuum= ["a" "-" "b"]`,
		"-n -- -c --log":      `no-vacuum= ["-c" "--log"]`,
		"-c -n":               `client=-n []`,
		"--log-prefix -- a":   `log-prefix=-- ["a"]`,
		"--secret help h --n": `secret= no-vacuum= ["help" "h"]`,
	} {
		if status, stdout, stderr := execute(t, nil, strings.Fields(line)...); status != 0 || stdout != want {
			t.Errorf("%s: status %d, %s%s; want %s", line, status, stdout, stderr, want)
		}
	}
}

func TestOptionsKeepTheirNames(t *testing.T) {
	env := &Env{}
	args, err := canonicalArgs(tool(env, nil).options(nil), strings.Fields("db -nc1 --cli 2 -h"))
	if want := "--no-vacuum= --client=1 --client=2 --h= -- db"; err != nil || strings.Join(args, " ") != want {
		t.Errorf("got %q, %v; want %s", args, err, want)
	}
}

func TestACommandMayTakeTheNamesOfGeneralOptions(t *testing.T) {
	var stdout strings.Builder
	var host, version string
	command := &Command{VersionLine: "1.0", Groups: []Group{{Options: []Option{
		{Short: 'h', Arg: "HOST", Set: Text(&host)}, {Long: "version", Arg: "NUM", Set: Text(&version)}}}}}
	status := command.Execute(t.Context(), &Env{Args: strings.Fields("-h true --version true -V"), Stdout: &stdout})
	if status != 0 || host != "true" || version != "true" || stdout.String() != "1.0\n" {
		t.Errorf("status %d, host %q, version %q, output %q", status, host, version, &stdout)
	}
}

func TestBadUsageNamesTheOption(t *testing.T) {
	for line, want := range map[string]string{
		"--nothing":  "tool: unrecognized option '--nothing'\ntool: hint: Try \"tool --help\" for more information.\n",
		"--sec":      "unrecognized option '--sec'",
		"--lo":       "option '--lo' is ambiguous; possibilities: '--log' '--log-prefix'",
		"--log=yes":  "option '--log' doesn't allow an argument",
		"--client":   "option '--client' requires an argument",
		"-nc":        "option requires an argument -- 'c'",
		"-né":        "invalid option -- 'é'",
		"--jobs=9":   `tool: error: invalid value "9" for option --jobs: want a whole number from 1 to 8`,
		"--jobs 1.5": `invalid value "1.5" for option --jobs`,
	} {
		status, stdout, stderr := execute(t, nil, strings.Fields(line)...)
		if status != ExitUsage || !strings.Contains(stderr, want) || strings.Contains(stdout, "[") {
			t.Errorf("%s: status %d, stdout %q, stderr %q; want %q and no run", line, status, stdout, stderr, want)
		}
	}
}

func TestErrorsBecomeStatusesAndMessages(t *testing.T) {
	for _, c := range []struct {
		err    error
		status int
		stderr string
	}{
		{errors.New("broken"), ExitUsage, "tool: error: broken\n"},
		{Errorf(ExitFailed, "too slow"), ExitFailed, "tool: error: too slow\n"},
		{fmt.Errorf("loading: %w", ErrInterrupted), ExitIncomplete, "tool: error: loading: interrupted\n"},
		{&Error{Status: ExitIncomplete}, ExitIncomplete, ""},
		{&Error{Err: errors.New("a"), Detail: "b", Hint: "c"}, ExitUsage, "tool: error: a\ntool: detail: b\ntool: hint: c\n"},
		{&os.PathError{Op: "write", Path: "/dev/stdout", Err: syscall.EPIPE}, ExitOK, ""},
		// A broken socket is not a reader that has seen enough.
		{os.NewSyscallError("write", syscall.EPIPE), ExitUsage, "tool: error: write: broken pipe\n"},
	} {
		if status, _, stderr := execute(t, c.err); status != c.status || stderr != c.stderr {
			t.Errorf("%v: status %d, %q; want %d, %q", c.err, status, stderr, c.status, c.stderr)
		}
	}
}

func TestHelpAndGeneratedFilesListTheVisibleOptions(t *testing.T) {
	for _, arg := range []string{"--help", "-h", "-?", "--generate=man", "--generate=bash", "--generate=zsh", "--generate=fish"} {
		status, stdout, _ := execute(t, errors.New("ran"), arg, "--nothing")
		stdout = strings.ReplaceAll(stdout, `\-`, "-")
		if status != 0 || !strings.Contains(stdout, "log-prefix") || strings.Contains(stdout, "secret") {
			t.Errorf("%s: status %d:\n%s", arg, status, stdout)
		}
	}
	if _, stdout, _ := execute(t, nil, "-V"); stdout != "tool (benchpipe) "+Version()+"\n" {
		t.Errorf("-V printed %q", stdout)
	}
}

func TestBashCompletes(t *testing.T) {
	_, script, _ := execute(t, nil, "--generate=bash")
	for words, want := range map[string]string{"--log": "--log --log-prefix", "-M p": "prepared", "--protocol = s": "simple"} {
		output, err := exec.Command("bash", "-c", script+
			"COMP_WORDS=(tool "+words+"); COMP_CWORD=$((${#COMP_WORDS[@]}-1)); _tool; echo ${COMPREPLY[*]}").CombinedOutput()
		if err != nil || strings.TrimSpace(string(output)) != want {
			t.Errorf("%s completes to %q (%v), want %q", words, output, err, want)
		}
	}
}
