package experiment

import (
	"context"
	"crypto/tls"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/server"
	"github.com/benchpipe/benchpipe/internal/plan"
	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/pgconnect"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// A setup is a database that is ready for load, with its clients and probes.
// Runs that differ only in their load share one. Otherwise each has its own, so
// that none inherits the sessions of another or is in the way of --before-each.
type setup struct {
	database *Database
	clients  Clients
	// background has the clients of --background, or is nil.
	background Clients
	probes     *probes

	serverVersion string
	usesTLS       bool
	clock         *stream.Clock // nil except in a shard that keeps to a timetable
}

// openSetup runs --before-each and readies a database. The caller must close the set-up.
func (e *Experiment) openSetup(ctx context.Context, environment Environment, labels map[string]string) (*setup, error) {
	db, err := e.openDatabase(ctx, environment, labels, e.options.Copy)
	if err != nil {
		return nil, err
	}
	s, err := e.prepare(ctx, db)
	if err != nil {
		db.release()
		return nil, db.Target.wrapError(err)
	}
	return s, nil
}

// prepare does all that needs the set-up connection.
func (e *Experiment) prepare(ctx context.Context, db *Database) (*setup, error) {
	connect := pgconnect.Connect
	if e.options.BeforeEach != "" {
		connect = server.ConnectPatiently // The command may have restarted the server.
	}
	conn, err := connect(ctx, db.ForSetup)
	if err != nil {
		return nil, e.persona.SetupError(err)
	}
	defer conn.Close(ctx)
	e.greet(db, conn)

	s := &setup{database: db, serverVersion: serverVersion(conn), clock: e.compareClock(ctx, db, conn)}
	_, s.usesTLS = conn.Conn().(*tls.Conn)
	for _, settings := range append([]map[string]string{db.Settings}, db.Target.unverified...) {
		if err := server.VerifySettings(ctx, db.plain, settings, db.Target.Warn); err != nil {
			return nil, err
		}
	}
	db.Target.unverified = nil

	if s.clients, s.background, err = e.openClients(ctx, db, conn); err != nil {
		return nil, err
	}
	if s.probes, err = e.openProbes(ctx, db, s.clients); err != nil {
		closeBackground(s.background)
		_ = s.clients.Close() // They have done nothing that could be lost.
		return nil, err
	}
	return s, nil
}

// close ends the set-up, and removes its copy of the database, if it has one.
func (s *setup) close() error {
	defer s.database.release()
	return s.disconnect()
}

func (s *setup) disconnect() error {
	err := s.clients.Close()
	closeBackground(s.background)
	s.probes.close()
	if err != nil {
		return &cli.Error{Status: cli.ExitIncomplete, Err: err}
	}
	return nil
}

// checkTargets tries every target with all its settings, so that a mistake
// stops an experiment before its first run.
func (e *Experiment) checkTargets(ctx context.Context, configurations []plan.Configuration[Configuration]) error {
	preparesDatabase := e.options.BeforeEach != "" || e.options.Copy
	if !e.options.SetsUpEachRun() || len(configurations) == 1 && !preparesDatabase {
		return nil // The first set-up comes first anyway, and finds every mistake.
	}
	if preparesDatabase && !e.options.Leads() {
		return nil // The first shard may already be copying, or running its command.
	}
	checked := map[string]bool{}
	for _, configuration := range configurations {
		environment := configuration.Values.Environment
		key := fmt.Sprintf("%s %q", environment.Target, environment.Settings)
		if checked[key] {
			continue
		}
		checked[key] = true
		if err := e.checkDatabase(ctx, newDatabase(environment, environment.Target.config)); err != nil {
			return environment.Target.wrapError(err)
		}
	}
	return nil
}

func (e *Experiment) checkDatabase(ctx context.Context, db *Database) error {
	// --before-each may yet start the server, or create the database or its tables.
	mayChange := e.options.BeforeEach != ""
	conn, err := pgconnect.Connect(ctx, db.ForSetup)
	if err != nil && mayChange {
		db.Target.unverified = append(db.Target.unverified, db.Settings)
		return context.Cause(ctx)
	}
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	e.greet(db, conn)
	if err := server.VerifySettings(ctx, db.plain, db.Settings, db.Target.Warn); err != nil {
		return err
	}
	if mayChange {
		return nil
	}
	if err := e.background.check(ctx, db, conn); err != nil {
		return err
	}
	return e.work.Check(ctx, db, conn)
}

func serverVersion(conn *pgconn.PgConn) string { return conn.ParameterStatus("server_version") }

// greet says which server a target has reached: at first, and when its version has changed.
func (e *Experiment) greet(db *Database, conn *pgconn.PgConn) {
	target := db.Target
	version := serverVersion(conn)
	if target.greeted && target.greetedVersion == version {
		return
	}
	target.greeted = true
	target.greetedVersion = version

	host := db.plain.Host
	port := db.plain.Port
	number, _, _ := strings.Cut(version, " ")
	switch {
	case target.name != "":
		e.producer.Print(fmt.Sprintf("%sdatabase %s at %s port %d, server %s\n", target.prefix(), db.Name(), host, port, version))
	case number == e.persona.Version:
		e.producer.Print(fmt.Sprintf("%s (%s)\n", e.persona.Name, e.persona.Version))
	default:
		e.producer.Print(fmt.Sprintf("%s (%s, server %s)\n", e.persona.Name, e.persona.Version, version))
	}
	if o := e.options; o.Debug {
		limit := fmt.Sprint("nxacts: ", o.Transactions)
		if o.Duration > 0 {
			limit = fmt.Sprint("duration: ", int64(o.Duration/time.Second))
		}
		e.env.Infof("pghost: %s pgport: %d nclients: %d %s dbName: %s", host, port, o.Clients[0], limit, db.Name())
	}
}
