package dbcopy

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"syscall"

	"github.com/shirou/gopsutil/v4/process"

	"github.com/benchpipe/benchpipe/pkg/warning"
)

// copyName matches a copy's name, and captures its owner's process space and id.
var copyName = regexp.MustCompile(`^` + namePrefix + `([0-9a-f]{12})_([1-9][0-9]{0,8})_[0-9a-f]{1,8}_[a-z2-7]{6}$`)

// processSpace stands for the set of processes whose ids this one can look up:
// those of one boot of one machine, and of one container.
var processSpace = sync.OnceValue(func() string {
	id, err := bootAndNamespace()
	if err != nil {
		id = rand.Text() // No other process is then taken for a neighbour.
	}
	sum := sha256.Sum256([]byte(id))
	return fmt.Sprintf("%x", sum[:6])
})

// RemoveLeftovers drops the copies that killed runs have left on the server, and
// returns their names.
//
// Only the operating system can say for certain that an owner is gone. A live one
// may have no session, as during --before-each or after a restart of the server.
// So a copy from another machine stays, with a warning if it looks abandoned.
func (s *Source) RemoveLeftovers(ctx context.Context) ([]string, error) {
	conn, err := connect(ctx, s.Outside)
	if err != nil {
		return nil, s.failure(err)
	}
	defer conn.Close(ctx)

	// A run that was killed while the server was copying has set no comment. Its
	// copy is marked by being closed to connections.
	const sql = `select datname from pg_database
		where starts_with(datname, $1) and pg_has_role(datdba, 'usage')
		and coalesce(starts_with(shobj_description(oid, 'pg_database'), $2), not datallowconn)`
	names, err := column(ctx, conn, sql, namePrefix, markPrefix)
	if err != nil {
		return nil, s.failure(err)
	}
	inUse, err := column(ctx, conn, `select datname from pg_stat_activity where starts_with(datname, $1)`, namePrefix)
	if err != nil {
		return nil, s.failure(err)
	}

	var removed []string
	for _, name := range names {
		owner := copyName.FindStringSubmatch(name)
		switch {
		case owner == nil:
		case owner[1] != processSpace():
			if !slices.Contains(inUse, name) {
				s.warn(warning.New(warning.CopyLeft, name,
					"the unused copy %s is from another machine, container or boot; if its bench-run has ended, remove it with dropdb", name))
			}
		case isGone(owner[2]):
			if err := drop(ctx, conn, name); err == nil {
				removed = append(removed, name)
			} else if ctx.Err() == nil {
				s.warn(notRemoved(name, err))
			}
		}
	}
	return removed, context.Cause(ctx)
}

// isGone reports whether a process has certainly ended. One whose id has been
// given to another counts as alive.
func isGone(id string) bool {
	pid, err := strconv.Atoi(id)
	if err != nil || pid == os.Getpid() {
		return false
	}
	if errors.Is(syscall.Kill(pid, 0), syscall.ESRCH) { // Signal 0 only asks.
		return true
	}
	status, err := (&process.Process{Pid: int32(pid)}).Status()
	return err == nil && slices.Contains(status, process.Zombie)
}
