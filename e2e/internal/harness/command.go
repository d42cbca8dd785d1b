package harness

import (
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/benchpipe/benchpipe/e2e/internal/pgtest"
)

// defaultTimeout is generous: on a busy machine only a hang should reach it.
const defaultTimeout = 2 * time.Minute

// A Cmd is a command being put together. Its setters return it, for chaining.
type Cmd struct {
	t       testing.TB
	cmd     *exec.Cmd
	timeout time.Duration
}

// Command prepares one of the tools, given its bare name, or any other program.
func Command(t testing.TB, program string, args ...string) *Cmd {
	t.Helper()
	if slices.Contains(Tools(), program) {
		program = Tool(t, program)
	}
	cmd := exec.Command(program, args...)
	cmd.Env = append(pgtest.Environ(), "PATH="+BinDir()+string(os.PathListSeparator)+os.Getenv("PATH"))
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // its own process group, and no terminal
	return &Cmd{t: t, cmd: cmd, timeout: defaultTimeout}
}

// Shell prepares a bash script, run with -e and pipefail, that has the tools it
// mentions on its PATH. The args become $1, $2 and so on.
func Shell(t testing.TB, script string, args ...string) *Cmd {
	t.Helper()
	for _, tool := range Tools() {
		if strings.Contains(script, tool) {
			Tool(t, tool)
		}
	}
	return Command(t, "bash", append([]string{"-e", "-o", "pipefail", "-c", script, "bash"}, args...)...)
}

// Env adds NAME=value entries to the environment; the last of a name wins.
func (c *Cmd) Env(entries ...string) *Cmd {
	c.cmd.Env = append(c.cmd.Env, entries...)
	return c
}

// AsFromCron runs the command as an ordinary user and with an empty environment.
func (c *Cmd) AsFromCron() *Cmd {
	c.cmd.Env = []string{}
	c.cmd.SysProcAttr.Credential = pgtest.OrdinaryUser()
	return c
}

// Dir sets the working directory.
func (c *Cmd) Dir(dir string) *Cmd {
	c.cmd.Dir = dir
	return c
}

// Argv0 sets the name that the program is started under.
func (c *Cmd) Argv0(name string) *Cmd {
	c.cmd.Args[0] = name
	return c
}

// Stdin gives the command a text to read. The default is none.
func (c *Cmd) Stdin(text string) *Cmd { return c.StdinFrom(strings.NewReader(text)) }

// StdinFrom connects standard input to a reader, such as one end of an os.Pipe.
func (c *Cmd) StdinFrom(r io.Reader) *Cmd {
	c.cmd.Stdin = r
	return c
}

// StdoutTo sends standard output to a writer instead of to Result.Stdout.
func (c *Cmd) StdoutTo(w io.Writer) *Cmd {
	c.cmd.Stdout = w
	return c
}

// Timeout replaces the default time-out. Reaching it fails the test.
func (c *Cmd) Timeout(d time.Duration) *Cmd {
	c.timeout = d
	return c
}

// Run runs the command to its end, whatever its exit status.
func (c *Cmd) Run() Result {
	c.t.Helper()
	return c.Start().Wait()
}

// MustRun runs the command and fails the test unless it exits with 0.
func (c *Cmd) MustRun() Result {
	c.t.Helper()
	return c.Run().WantStatus(0)
}
