package server

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"strconv"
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
	lookInterval, connectInterval = 25 * time.Millisecond, 200 * time.Millisecond
	// noticeAfter is how long a shard waits before it says so.
	noticeAfter = 5 * time.Second
)

// Meetings is where the shards of a run wait for each other, at the server.
// All must call its methods in the same order.
//
// A shard shows that it has come by a note in its application_name. That needs
// no privilege and no table, works on a standby, and vanishes with the session;
// an open transaction keeps it in place behind a pooler. When shard 0 has seen
// all the notes it adds a start to its own, and each of the others leaves on
// reading that.
type Meetings struct {
	Env      *cli.Env
	RunID    string
	Shard    stream.Shard
	Patience time.Duration // for one meeting

	held int
}

// Gather returns when all shards have come, and has then left the server.
func (m *Meetings) Gather(ctx context.Context, config *pgconnect.Config) error {
	return m.next(config).pass(ctx)
}

// Follow is Gather for when shard 0 may be restarting the server or dropping the
// database: the others hold no connection until it has come.
func (m *Meetings) Follow(ctx context.Context, config *pgconnect.Config) error {
	meeting := m.next(config)
	meeting.aloof = m.Shard.Index > 0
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
	clock, agreed := meeting.clock, meeting.agreed
	go meeting.leave(ctx) // waiting for a straggler would make this shard late too
	return load.Start{At: time.UnixMicro(agreed.serverMicros + clock.OffsetMicros), Micros: agreed.streamMicros}, clock, nil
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
	aloof  bool

	conn    *pgconn.PgConn // nil while there is none
	clock   *stream.Clock  // nil until this shard's note is up
	notes   map[int]agreement
	seen    map[int]bool // at any time
	agreed  agreement
	failure error // of the latest look
}

// An agreement is a start, or zero in a note that has none.
type agreement struct{ serverMicros, streamMicros int64 }

func (m *meeting) pass(ctx context.Context) error {
	err := m.attend(ctx)
	if err == nil {
		m.leave(ctx)
	}
	return err
}

// attend returns once there is an agreement, and the caller must then leave.
func (m *meeting) attend(ctx context.Context) error {
	patient, cancel := context.WithTimeout(ctx, m.Patience)
	defer cancel()
	notice := time.After(noticeAfter)
	for {
		err := m.look(patient)
		if err == nil && m.agreed != (agreement{}) {
			return nil
		}
		pause := lookInterval
		if err != nil || m.aloof {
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
			m.hangUp()
			return cmp.Or(context.Cause(ctx), m.giveUp())
		}
	}
}

// look takes the meeting as far as it can go at present.
func (m *meeting) look(ctx context.Context) (err error) {
	if m.conn == nil {
		if m.conn, err = pgconnect.Connect(ctx, m.config); err != nil {
			return err
		}
		if _, err := query(ctx, m.conn, marked("start transaction isolation level read committed, read only")); err != nil {
			return err
		}
	}
	if err := m.read(ctx); err != nil {
		return err
	}
	if _, led := m.notes[0]; m.aloof && !led {
		return nil
	}
	m.aloof = false
	switch {
	case m.clock == nil:
		if m.clock, err = CompareClock(ctx, m.conn); err != nil {
			return err
		}
		return m.post(ctx)
	case m.Shard.Index > 0:
		m.agreed = m.notes[0]
	case len(m.notes) == m.Shard.Count:
		start := time.Now().Add(lead).UnixMicro()
		m.agreed = agreement{serverMicros: start - m.clock.OffsetMicros, streamMicros: start}
		return m.post(ctx)
	}
	return nil
}

func (m *meeting) post(ctx context.Context) error {
	note := fmt.Sprintf("%s%d %d %d", m.topic, m.Shard.Index, m.agreed.serverMicros, m.agreed.streamMicros)
	_, err := query(ctx, m.conn, marked("select set_config('application_name', '"+note+"', true) is null"))
	return err
}

func (m *meeting) read(ctx context.Context) error {
	rows, err := query(ctx, m.conn, marked("select application_name from pg_stat_activity where application_name like '"+m.topic+"%';")+
		marked("select pg_stat_clear_snapshot()")) // or the transaction would see the same again
	if err != nil {
		return err
	}
	m.notes = map[int]agreement{}
	for _, row := range rows {
		var index int
		var note agreement
		if _, err := fmt.Sscan(strings.TrimPrefix(row[0], m.topic), &index, &note.serverMicros, &note.streamMicros); err == nil {
			m.notes[index], m.seen[index] = note, true
		}
	}
	return nil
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
	m.conn, m.clock, m.agreed = nil, nil, agreement{}
}

// absent names the shards that hold the meeting up. One that came and gave up
// is to blame only if all others have come.
func (m *meeting) absent() string {
	if m.aloof {
		return "shard 0"
	}
	var never, gone []string
	for index := range m.Shard.Count {
		switch _, present := m.notes[index]; {
		case index == m.Shard.Index:
		case !m.seen[index]:
			never = append(never, strconv.Itoa(index))
		case !present:
			gone = append(gone, strconv.Itoa(index))
		}
	}
	if never == nil {
		never = gone
	}
	if never == nil { // all are here, and it has not named a start
		return "shard 0"
	}
	return "shard " + strings.Join(never, ", ")
}

// An AbsentError names the shards that did not come to a meeting.
type AbsentError string

func (e AbsentError) Error() string { return string(e) }

func (m *meeting) giveUp() error {
	missing := &cli.Error{Status: cli.ExitIncomplete,
		Err: AbsentError(fmt.Sprintf("%s of %d shards, numbered from 0, did not come within %g s", m.absent(), m.Shard.Count, m.Patience.Seconds())),
		Hint: "If it is only slow, raise --shard-wait. All shards need the same options, and meet at their server; " +
			"if they have several, give --start-at instead."}
	if m.failure != nil {
		missing.Detail = "the server could not be asked: " + m.failure.Error()
	}
	return missing
}
