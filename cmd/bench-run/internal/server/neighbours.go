package server

import (
	"context"
	"fmt"
	"net"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/shirou/gopsutil/v4/cpu"

	"github.com/benchpipe/benchpipe/pkg/load"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// hostTime is the time of all this host's processors so far, in seconds.
type hostTime struct {
	busy float64 // what a hypervisor took included
	all  float64
}

// readHostTime returns zeros where the system does not say.
func readHostTime(ctx context.Context) hostTime {
	times, err := cpu.TimesWithContext(ctx, false)
	if err != nil || len(times) == 0 {
		return hostTime{}
	}
	t := times[0]
	busy := t.User + t.Nice + t.System + t.Irq + t.Softirq + t.Steal
	return hostTime{busy: busy, all: busy + t.Idle + t.Iowait}
}

// mayBeLocal reports whether a connection's address is one of this host.
func mayBeLocal(conn *pgconn.PgConn) bool {
	remote, isTCP := conn.Conn().RemoteAddr().(*net.TCPAddr)
	if !isTCP {
		return true
	}
	local, isTCP := conn.Conn().LocalAddr().(*net.TCPAddr)
	return !isTCP || remote.IP.IsLoopback() || remote.IP.Equal(local.IP)
}

// neighboursShare returns the fraction of the processors' time that went to
// others than the benchmark, which used ours. It is 0 for a span too short to tell.
func neighboursShare(before, after hostTime, ours time.Duration) float64 {
	const shortest = 1 // second, of a kernel that counts in hundredths
	all := after.all - before.all
	if before.all == 0 || all < shortest {
		return 0
	}
	return (after.busy - before.busy - ours.Seconds()) / all
}

// reportNeighbours adds an event to the run if others took enough to disturb it.
func reportNeighbours(run *load.Run, share float64) {
	const disturbing = 0.25
	if share >= disturbing {
		run.Event(stream.EventBusyHost, fmt.Sprintf("other processes took %.0f%% of this host's processor time during the run", 100*share), 0)
	}
}
