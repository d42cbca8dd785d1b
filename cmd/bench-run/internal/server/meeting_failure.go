package server

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/pgconnect"
)

// refusal says which shard was given other work than shard 0, and what differs.
func (m *meeting) refusal() error {
	leader := m.notes[0].fingerprint
	odd := m.decision.oddShard
	if m.notes[m.Shard.Index].fingerprint != leader {
		odd = m.Shard.Index
	}
	what := "options" // The odd shard may have left, and has then said which.
	if n, isThere := m.notes[odd]; isThere {
		what = strings.Join(leader.Differences(&n.fingerprint), " and ")
	}
	return &cli.Error{
		Err:  fmt.Errorf("shards 0 and %d were given different %s, so they cannot make one run", odd, what),
		Hint: "Give all shards the same options and files: -c and -R are totals, and a script can tell its clients apart by :client_id.",
	}
}

// giveUp says why the meeting did not take place in time.
func (m *meeting) giveUp(ctx context.Context) error {
	if !m.keepsAway && m.poolIsTooSmall(ctx) {
		return &cli.Error{
			Status: cli.ExitIncomplete,
			Err:    fmt.Errorf("the %d shards cannot meet: each must hold a server connection while it waits, and the pooler has too few free", m.Shard.Count),
			Hint:   fmt.Sprintf("Give the pool at least %d connections, use fewer shards, or give --start-at, which needs no meeting.", m.Shard.Count),
		}
	}
	missing := &cli.Error{
		Status: cli.ExitIncomplete,
		Err:    fmt.Errorf("%s of %d shards, numbered from 0, did not come within %g s", m.absent(), m.Shard.Count, m.Patience.Seconds()),
		Hint: "If it is only slow, raise --shard-wait. All shards need the same options, and meet at their server; " +
			"if they have several, give --start-at instead.",
	}
	if m.failure != nil {
		missing.Detail = "the server could not be asked: " + m.failure.Error()
	}
	return missing
}

// poolIsTooSmall tries to take the places of the absent shards. A pooler that
// has no room for them accepts a connection, but lets its first statement wait.
func (m *meeting) poolIsTooSmall(ctx context.Context) bool {
	const answerLimit = time.Second
	for taken := 1; ; taken++ {
		attempt, cancel := context.WithTimeout(ctx, answerLimit)
		defer cancel()
		conn, err := pgconnect.Connect(attempt, m.config)
		if err != nil {
			return false
		}
		// All places are held until the end, as the shards would hold them.
		defer hangUp(conn)
		if err := holdSession(attempt, conn); err != nil {
			return attempt.Err() != nil
		}
		// Other shards may have given up meanwhile, and so have freed their places.
		notes, err := readNotes(attempt, conn, m.topic)
		if err != nil || len(notes)+taken >= m.Shard.Count {
			return false
		}
	}
}

// absent names the shards that hold the meeting up. One that came and gave up
// is to blame only if all others have come.
func (m *meeting) absent() string {
	if m.keepsAway {
		return "shard 0"
	}
	var neverCame, gone []string
	for shard := range m.Shard.Count {
		switch _, isThere := m.notes[shard]; {
		case shard == m.Shard.Index:
		case !m.seen[shard]:
			neverCame = append(neverCame, strconv.Itoa(shard))
		case !isThere:
			gone = append(gone, strconv.Itoa(shard))
		}
	}
	switch {
	case neverCame != nil:
		return "shard " + strings.Join(neverCame, ", ")
	case gone != nil:
		return "shard " + strings.Join(gone, ", ")
	default: // All are here, and it has not decided.
		return "shard 0"
	}
}
