package server

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"golang.org/x/sys/unix"
)

// clockTick is the unit of the times in Linux's /proc/PID/stat.
const clockTick = 10 * time.Millisecond

// findPostmaster returns the id, as this process sees it, of the postmaster
// behind a connection. It returns 0 unless that is proved to run on this host.
// backendID is the server's own id of the connection's backend.
func findPostmaster(ctx context.Context, conn *pgconn.PgConn, backendID int) int {
	for _, id := range processIDs() {
		// A server in a container has one id there and another here.
		if innermostID(id) != backendID || !followsSession(ctx, conn, id) {
			continue
		}
		if stat, err := readProcessStat(id); err == nil {
			return stat.parent
		}
	}
	return 0
}

// followsSession proves that a process is a connection's backend. Its id proves
// nothing, since another host or pid namespace uses the same numbers, and nor
// does a local address, which may be a tunnel. So the session enters and leaves
// a transaction at random, and the process's title must follow every move.
func followsSession(ctx context.Context, conn *pgconn.PgConn, id int) bool {
	const moves = 32
	titleEnds := func(state string) bool {
		title, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", id)) // A process that is gone has none.
		return bytes.HasSuffix(bytes.TrimRight(title, "\x00 "), []byte(state))
	}
	// These commands bear no mark. pg_stat_statements would count the clients'
	// own BEGIN under the marked text, and the profiler would then leave it out.
	move := func(enter bool) (followed bool) {
		command, state := "ROLLBACK", " idle"
		if enter {
			command, state = "BEGIN", " idle in transaction"
		}
		if isInside := conn.TxStatus() != 'I'; isInside != enter {
			if _, err := query(ctx, conn, command); err != nil {
				return false
			}
		}
		return titleEnds(state)
	}
	defer move(false)
	for range moves {
		if !move(rand.N(2) == 0) {
			return false
		}
	}
	return true
}

// processIDs lists the processes of this host. It is empty without Linux's /proc.
func processIDs() []int {
	entries, _ := os.ReadDir("/proc")
	var ids []int
	for _, entry := range entries {
		if id, err := strconv.Atoi(entry.Name()); err == nil {
			ids = append(ids, id)
		}
	}
	return ids
}

// innermostID returns the id that a process has in its own pid namespace, or 0.
func innermostID(id int) int {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", id)) // A process that is gone has none.
	for line := range strings.Lines(string(status)) {
		if strings.HasPrefix(line, "NSpid:") {
			words := strings.Fields(line)
			innermost, _ := strconv.Atoi(words[len(words)-1])
			return innermost
		}
	}
	return 0
}

// A processStat is what /proc/PID/stat says of a process.
type processStat struct {
	parent   int
	own      time.Duration // processor time
	children time.Duration // the same, of those that have ended
}

func readProcessStat(id int) (processStat, error) {
	text, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", id))
	if err != nil {
		return processStat{}, err
	}
	// The second field is a name in parentheses, which may hold anything.
	fields := strings.Fields(string(text[bytes.LastIndexByte(text, ')')+1:]))
	const firstField, parent, userTime, systemTime, childUserTime, childSystemTime = 3, 4, 14, 15, 16, 17
	if len(fields) <= childSystemTime-firstField {
		return processStat{}, fmt.Errorf("unexpected status of process %d", id)
	}
	number := func(field int) int {
		value, _ := strconv.Atoi(fields[field-firstField]) // The kernel writes numbers there.
		return value
	}
	return processStat{
		parent:   number(parent),
		own:      time.Duration(number(userTime)+number(systemTime)) * clockTick,
		children: time.Duration(number(childUserTime)+number(childSystemTime)) * clockTick,
	}, nil
}

// total returns the processor time of a process and of its ended children. It
// prefers the process's CPU clock, since the ticks that hundreds of sessions
// each lose to rounding would add up.
func (s processStat) total(id int) time.Duration {
	const schedulerClock = 2 // as in the C library's clock_getcpuclockid
	var used unix.Timespec
	if unix.ClockGettime(int32(^id<<3|schedulerClock), &used) != nil {
		return s.own + s.children
	}
	return time.Duration(used.Nano()) + s.children
}

// A processorUse is the processor time that a server's processes have used so far.
type processorUse struct {
	total  time.Duration
	probes map[int]time.Duration // the part of the probes' backends, by process
}

// since returns what the server has used for all but the probes.
func (u processorUse) since(before processorUse) time.Duration {
	used := u.total - before.total
	for id, now := range u.probes {
		used -= now - before.probes[id]
	}
	return max(used, 0)
}

// readProcessorUse adds up a postmaster and its children, ended ones included.
// probeIDs are the server's own ids of the probes' backends.
func readProcessorUse(postmaster int, probeIDs []int) (processorUse, error) {
	const tries = 10
	for range tries {
		before, err := readProcessStat(postmaster)
		if err != nil {
			return processorUse{}, err
		}
		use := processorUse{total: before.total(postmaster), probes: map[int]time.Duration{}}
		for _, id := range processIDs() {
			if stat, err := readProcessStat(id); err == nil && stat.parent == postmaster {
				used := stat.total(id)
				use.total += used
				if slices.Contains(probeIDs, innermostID(id)) {
					use.probes[id] = used
				}
			}
		}
		// The time of a child that ends meanwhile moves to the postmaster, and may have been missed.
		if after, err := readProcessStat(postmaster); err == nil && after.children-before.children <= clockTick {
			return use, nil
		}
	}
	return processorUse{}, errors.New("the server's processes kept ending")
}
