// Package shell runs users' shell commands so that an interrupt ends all of
// them, and not only the shell.
package shell

import (
	"context"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"time"

	"github.com/shirou/gopsutil/v4/process"
)

// Command returns a command that runs a line with sh. When ctx ends, the shell
// and its descendants get SIGTERM, and those that outlast the grace period are
// killed. Waiting for the command includes that time.
//
// They stay in our process group. In one of their own they could not ask for a
// password at the terminal, and a signal to our group would miss them.
func Command(ctx context.Context, line string, grace time.Duration) *exec.Cmd {
	command := exec.CommandContext(ctx, "/bin/sh", "-c", line)
	command.Args[0] = "sh" // This is the name in its messages.
	command.Cancel = func() error {
		terminate(command.Process, grace)
		return nil
	}
	return command
}

func terminate(shell *os.Process, grace time.Duration) {
	const lookInterval = 20 * time.Millisecond
	family := freeze([]*os.Process{shell})
	if grace > 0 {
		signal(family, syscall.SIGTERM)
		signal(family, syscall.SIGCONT)
		for deadline := time.Now().Add(grace); len(family) > 0 && time.Now().Before(deadline); {
			time.Sleep(lookInterval)
			family = slices.DeleteFunc(family, hasEnded)
		}
		family = freeze(family)
	}
	signal(family, syscall.SIGKILL)
}

// freeze stops the processes and all their descendants, and returns them. A
// stopped process can neither start a child nor orphan one, so none escapes.
func freeze(roots []*os.Process) []*os.Process {
	var family []*os.Process
	known := map[int]bool{}
	for generation := roots; len(generation) > 0; generation = newChildren(known) {
		signal(generation, syscall.SIGSTOP)
		for _, member := range generation {
			known[member.Pid] = true
		}
		family = append(family, generation...)
	}
	return family
}

// newChildren returns the children of known processes that are not known themselves.
func newChildren(known map[int]bool) []*os.Process {
	ids, _ := process.Pids() // Without a list, the shell alone can be ended.
	var children []*os.Process
	for _, id := range ids {
		parent, err := (&process.Process{Pid: id}).Ppid()
		if err != nil || !known[int(parent)] || known[int(id)] {
			continue
		}
		if child, err := os.FindProcess(int(id)); err == nil {
			children = append(children, child)
		}
	}
	return children
}

// hasEnded also counts a process that nobody has waited for yet.
func hasEnded(p *os.Process) bool {
	status, err := (&process.Process{Pid: int32(p.Pid)}).Status()
	return err != nil || slices.Contains(status, process.Zombie)
}

func signal(processes []*os.Process, which syscall.Signal) {
	for _, p := range processes {
		_ = p.Signal(which) // It has ended, or belongs to another user.
	}
}
