package server

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/load"
	"github.com/benchpipe/benchpipe/pkg/pgconnect"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

const (
	// lead is the time that the shards get to learn of a start.
	lead = 300 * time.Millisecond
	// A shard looks for the others often on a connection that it has, and seldom with a new one.
	lookInterval    = 25 * time.Millisecond
	connectInterval = 200 * time.Millisecond
	// noticeAfter is how long a shard waits before it says so.
	noticeAfter = 5 * time.Second
)

// Meetings is where the shards of a run wait for each other, at the server.
// All must call its methods in the same order.
//
// A shard shows that it has come by a note in its application_name. That needs
// no privilege and no table, works on a standby, and vanishes with the session;
// an open transaction keeps it in place behind a pooler. When shard 0 has seen
// all the notes it decides: it replaces its own with a start or, if a shard was
// given other work, with a refusal. Each of the others leaves on reading that.
type Meetings struct {
	Env      *cli.Env
	RunID    string
	Shard    stream.Shard
	Patience time.Duration // for one meeting
	// Fingerprint must be equal in all shards.
	Fingerprint stream.Fingerprint

	held int // meetings so far
}

// Gather returns when all shards have come, and has then left the server.
func (m *Meetings) Gather(ctx context.Context, config *pgconnect.Config) error {
	return m.next(config).pass(ctx)
}

// Follow is Gather for when shard 0 may be restarting the server or dropping the
// database: the others hold no connection until it has come.
func (m *Meetings) Follow(ctx context.Context, config *pgconnect.Config) error {
	meeting := m.next(config)
	meeting.keepsAway = m.Shard.Index > 0
	return meeting.pass(ctx)
}

// AgreeOnStart waits for all shards, and returns a moment that is shortly to
// come. They name it by shard 0's clock and find it by the server's, so their
// own clocks need not agree.
func (m *Meetings) AgreeOnStart(ctx context.Context, config *pgconnect.Config) (load.Start, *stream.Clock, error) {
	meeting := m.next(config)
	if err := meeting.attend(ctx); err != nil {
		return load.Start{}, nil, err
	}
	clock := meeting.clock
	start := load.Start{At: time.UnixMicro(meeting.decision.serverMicros + clock.OffsetMicros), Micros: meeting.decision.streamMicros}
	go meeting.leave(ctx) // waiting for a straggler would make this shard late too
	return start, clock, nil
}

func (m *Meetings) next(config *pgconnect.Config) *meeting {
	m.held++
	// An application_name has room for 63 bytes.
	key := sha256.Sum256(fmt.Append(nil, m.RunID, " ", m.Shard.Count, m.held))
	return &meeting{Meetings: m, config: config, topic: fmt.Sprintf("bench-run %x ", key[:5]), seen: map[int]bool{}}
}

// A meeting is one shard's part in one of them.
type meeting struct {
	*Meetings
	config *pgconnect.Config
	topic  string // begins each note
	// keepsAway is set while this shard must hold no connection, until shard 0 has come.
	keepsAway bool

	conn     *pgconn.PgConn // nil while there is none
	clock    *stream.Clock  // nil until this shard's note is up
	notes    map[int]note   // by shard, at the latest look
	seen     map[int]bool   // by shard, at any time
	decision *note          // nil until shard 0 has decided
	failure  error          // of the latest look
}

func (m *meeting) pass(ctx context.Context) error {
	err := m.attend(ctx)
	if err == nil {
		m.leave(ctx)
	}
	return err
}

// attend waits for the decision. Unless it fails, the caller must then leave.
func (m *meeting) attend(ctx context.Context) error {
	patient, cancel := context.WithTimeout(ctx, m.Patience)
	defer cancel()
	notice := time.After(noticeAfter)
	for {
		err := m.look(patient)
		if err == nil && m.decision != nil {
			break
		}
		pause := lookInterval
		if err != nil || m.keepsAway {
			m.hangUp()
			pause = connectInterval
		}
		if patient.Err() == nil {
			m.failure = err
		}
		select {
		case <-time.After(pause):
		case <-notice:
			m.Env.Infof("waiting up to %g s for %s", m.Patience.Seconds(), m.absent())
		case <-patient.Done():
			err := m.giveUp(ctx)
			m.hangUp()
			return cmp.Or(context.Cause(ctx), err)
		}
	}
	if m.decision.kind == refused {
		err := m.refusal()
		m.leave(ctx)
		return err
	}
	return nil
}

// look takes the meeting as far as it can go at present.
func (m *meeting) look(ctx context.Context) (err error) {
	if m.conn == nil {
		if m.conn, err = pgconnect.Connect(ctx, m.config); err != nil {
			return err
		}
		if err := holdSession(ctx, m.conn); err != nil {
			return err
		}
	}
	if err := m.read(ctx); err != nil {
		return err
	}
	leader, leaderHasCome := m.notes[0]
	if m.keepsAway && !leaderHasCome {
		return nil
	}
	m.keepsAway = false
	switch {
	case m.clock == nil:
		if m.clock, err = CompareClock(ctx, m.conn); err != nil {
			return err
		}
		return m.post(ctx, note{shard: m.Shard.Index, kind: present, fingerprint: m.Fingerprint})
	case m.Shard.Index > 0 && leaderHasCome && leader.kind != present:
		m.decision = &leader
	case m.Shard.Index == 0 && len(m.notes) == m.Shard.Count:
		m.decision = new(m.decide())
		return m.post(ctx, *m.decision)
	}
	return nil
}

// holdSession keeps a pooler from giving the connection's session to another client.
func holdSession(ctx context.Context, conn *pgconn.PgConn) error {
	_, err := query(ctx, conn, Marked("start transaction isolation level read committed, read only"))
	return err
}

// decide returns shard 0's note for when all have come.
func (m *meeting) decide() note {
	for shard := range m.Shard.Count {
		if m.notes[shard].fingerprint != m.notes[0].fingerprint {
			return note{kind: refused, fingerprint: m.Fingerprint, oddShard: shard}
		}
	}
	start := time.Now().Add(lead).UnixMicro()
	return note{kind: started, serverMicros: start - m.clock.OffsetMicros, streamMicros: start}
}

func (m *meeting) post(ctx context.Context, n note) error {
	_, err := query(ctx, m.conn, Marked("select set_config('application_name', '"+m.topic+n.String()+"', true) is null"))
	return err
}

func (m *meeting) read(ctx context.Context) error {
	notes, err := readNotes(ctx, m.conn, m.topic)
	if err != nil {
		return err
	}
	m.notes = notes
	for shard := range notes {
		m.seen[shard] = true
	}
	return nil
}

// readNotes returns the notes that are up, by shard.
func readNotes(ctx context.Context, conn *pgconn.PgConn, topic string) (map[int]note, error) {
	// Without clearing its snapshot, the transaction would see the same again.
	rows, err := query(ctx, conn, Marked("select application_name, datname from pg_stat_activity where application_name like '"+topic+"%';")+
		Marked("select pg_stat_clear_snapshot()"))
	if err != nil {
		return nil, err
	}
	notes := map[int]note{}
	for _, row := range rows {
		if n, err := parseNote(strings.TrimPrefix(row[0], topic), row[1]); err == nil {
			notes[n.shard] = n
		}
	}
	return notes, nil
}

// leave takes this shard's note down; shard 0's must outlast the others.
func (m *meeting) leave(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, m.Patience)
	defer cancel()
	for m.Shard.Index == 0 && m.read(ctx) == nil && len(m.notes) > 1 {
		load.Pause(ctx, lookInterval)
	}
	// A pooler would otherwise discard its server connection. Hanging up does the rest.
	_, _ = query(ctx, m.conn, "rollback")
	m.hangUp()
}

func (m *meeting) hangUp() {
	if m.conn != nil {
		hangUp(m.conn)
	}
	m.conn = nil
	m.clock = nil
	m.decision = nil
}
