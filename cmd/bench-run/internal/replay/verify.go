package replay

import (
	"context"
	"errors"
	"io"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/replay/order"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/server"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/verify"
	"github.com/benchpipe/benchpipe/internal/trace"
	"github.com/benchpipe/benchpipe/pkg/pgconnect"
)

// A tracePass takes the trace through a pass of --verify, one query at a time.
//
// On a copy, each logged session has a connection, and the queries come in the
// planner's order. In place, nothing may be committed. One connection then runs
// each transaction whole, once its last query has come, and undoes it.
type tracePass struct {
	*player
	pass *verify.Pass

	sessions     map[int64]*verify.Session
	transactions map[int64]*passedTransaction // the open one of each session
	commands     map[int]*commandNumbers      // by shape
	begun        map[int]int                  // transactions, by shape
}

// A passedTransaction is one that has begun and not ended.
type passedTransaction struct {
	*trace.Transaction
	queries int
	// isWatched means that the indexes that it scans are noted.
	isWatched bool
	// held are the commands that wait for the transaction's end.
	held []heldCommand
}

type heldCommand struct {
	verify.Command
	query *trace.Event
}

// Verify sends all of the trace, without its pauses.
func (p *player) Verify(ctx context.Context, pass *verify.Pass) error {
	reader, err := trace.OpenFolder(p.options.Replay.Folder)
	if err != nil {
		return err
	}
	defer reader.Close()
	pass.LeftOutPercent = new(p.header.LeftOutPercent())
	pass.IsAlone = pass.Commits()
	t := &tracePass{
		player:       p,
		pass:         pass,
		sessions:     map[int64]*verify.Session{},
		transactions: map[int64]*passedTransaction{},
		commands:     map[int]*commandNumbers{},
		begun:        map[int]int{},
	}
	defer func() {
		for _, session := range t.sessions {
			session.Close(ctx)
		}
	}()
	planner := order.NewPlanner(reader, p.catalog)
	for {
		step, err := planner.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = t.follow(ctx, step.Event)
		}
		if err != nil {
			return err
		}
	}
}

func (t *tracePass) follow(ctx context.Context, event *trace.Event) error {
	if session := t.sessions[event.Session]; event.Kind == trace.Close && session != nil && t.pass.Commits() {
		session.Close(ctx)
		delete(t.sessions, event.Session)
	}
	if event.Kind != trace.Query {
		return context.Cause(ctx)
	}
	if event.Begins != nil {
		shape := event.Begins.Shape
		t.transactions[event.Session] = &passedTransaction{Transaction: event.Begins, isWatched: verify.IsSampled(t.begun[shape])}
		t.begun[shape]++
	}
	txn := t.transactions[event.Session]
	if txn == nil {
		return errors.New("the trace has a query outside any transaction")
	}
	txn.queries++
	// What the log did not commit must not be committed now, as it was tried again.
	if endsAbortedBlock := event.Ends && event.Begins == nil && txn.Outcome == trace.Aborted; !endsAbortedBlock {
		txn.held = append(txn.held, heldCommand{Command: t.command(txn, event), query: event})
	}
	if !event.Ends && !t.pass.Commits() {
		return nil
	}
	if event.Ends {
		delete(t.transactions, event.Session)
	}
	return t.send(ctx, txn, event)
}

// send runs the commands that a transaction holds, the last of which came with event.
func (t *tracePass) send(ctx context.Context, txn *passedTransaction, event *trace.Event) error {
	session, err := t.session(ctx, event.Session)
	if err != nil {
		return err
	}
	if begins := event.Begins != nil || !t.pass.Commits(); begins {
		session.Begin()
		if txn.isWatched {
			if err := session.ForgetScans(ctx); err != nil {
				return err
			}
		}
	}
	for _, command := range txn.held {
		// After an error the application goes on as it did in the log, as with ROLLBACK TO.
		if _, _, err := session.Run(ctx, command.Command); err != nil {
			return err
		}
		if err := t.keepVariedSettings(ctx, session, command.query); err != nil {
			return err
		}
	}
	txn.held = nil
	if !event.Ends {
		return nil
	}
	if err := session.End(ctx); err != nil || !txn.isWatched {
		return err
	}
	return session.CreditScans(ctx, t.header.Shapes[txn.Shape])
}

// keepVariedSettings undoes a query's change of a varied setting, as the measured
// runs do. Otherwise all sides would show the plans of the log's value.
func (t *tracePass) keepVariedSettings(ctx context.Context, session *verify.Session, query *trace.Event) error {
	for _, name := range t.varied {
		if !sets(query, name) {
			continue
		}
		if err := session.Reset(ctx, name); err != nil {
			return err
		}
	}
	return nil
}

// session returns the connection for a logged session, which it opens if need be.
func (t *tracePass) session(ctx context.Context, logged int64) (*verify.Session, error) {
	if !t.pass.Commits() {
		logged = 0
	}
	if session := t.sessions[logged]; session != nil {
		return session, nil
	}
	config := t.database.ForClients.Copy()
	config.OnNotice = func(*pgconn.PgConn, *pgconn.Notice) {}
	conn, err := pgconnect.Connect(ctx, config)
	if err != nil {
		return nil, err
	}
	session, err := t.pass.Open(ctx, conn, t.header.ReadOnly)
	if err == nil {
		t.sessions[logged] = session
	}
	return session, err
}

func (t *tracePass) command(txn *passedTransaction, query *trace.Event) verify.Command {
	numbers := t.commands[txn.Shape]
	if numbers == nil {
		numbers = &commandNumbers{byText: map[string]int{}, taken: map[int]bool{}}
		t.commands[txn.Shape] = numbers
	}
	command := verify.Command{
		Name:     t.header.Shapes[txn.Shape],
		Number:   numbers.of(query.SQL, txn.queries),
		SQL:      query.SQL,
		Types:    query.Types,
		Prepared: query.Protocol == trace.Prepared,
	}
	for _, value := range query.Values {
		var text []byte
		if value != nil {
			text = append([]byte{}, *value...)
		}
		command.Values = append(command.Values, text)
	}
	return command
}

// commandNumbers number the statements of one shape by their places. Transactions
// of a shape may differ, as in the length of a loop. So a statement keeps the
// number that it first got, and no other shares that.
type commandNumbers struct {
	byText map[string]int
	taken  map[int]bool
}

func (n *commandNumbers) of(sql string, place int) int {
	text := server.StatementText(sql)
	if number, known := n.byText[text]; known {
		return number
	}
	if len(n.byText) == mostCommands {
		return place
	}
	for n.taken[place] {
		place++
	}
	n.byText[text] = place
	n.taken[place] = true
	return place
}
