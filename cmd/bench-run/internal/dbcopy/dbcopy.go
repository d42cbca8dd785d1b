// Package dbcopy makes and removes the copies of a database that --copy gives
// to runs.
//
// A copy's name says which process owns it, and its comment is the mark that
// tells it from a user's database with a like name. The package drops no
// database without that mark, and ends no session.
package dbcopy

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/pgconnect"
	"github.com/benchpipe/benchpipe/pkg/warning"
)

const (
	namePrefix = "benchpipe_copy_"
	markPrefix = "bench-run --copy: "

	// dropPatience bounds a removal, which no interrupt cuts short.
	dropPatience = 2 * time.Minute
)

// A Source is a database of which copies are made.
type Source struct {
	// Outside leads to another database of the server, if the user may enter one.
	// PostgreSQL neither copies nor drops a database in which others have sessions.
	Outside *pgconnect.Config

	original *pgconnect.Config
	name     string // what the server calls the original, which a pooler may not
	warn     func(warning.Warning)
}

// NewSource connects briefly to the original, and finds a place to work from.
func NewSource(ctx context.Context, original *pgconnect.Config, warn func(warning.Warning)) (*Source, error) {
	name, err := currentDatabase(ctx, original)
	if err != nil {
		return nil, err
	}
	s := &Source{Outside: original, original: original, name: name, warn: warn}
	for _, candidate := range []string{"postgres", "template1"} {
		config := original.OnDatabase(candidate)
		if reached, err := currentDatabase(ctx, config); err == nil && reached != name {
			s.Outside = config
			break
		}
	}
	return s, context.Cause(ctx)
}

// A Copy is a database that this process has made, and must remove.
type Copy struct {
	// Config leads to the copy.
	Config *pgconnect.Config

	name    string
	outside *pgconnect.Config // leads to the one host that has the copy
	warn    func(warning.Warning)
}

// Make copies the source. Other processes can [Source.Find] the copy by its tag,
// which consists of up to 8 hexadecimal digits.
func (s *Source) Make(ctx context.Context, tag string) (*Copy, error) {
	conn, err := connect(ctx, s.Outside)
	if err != nil {
		return nil, s.failure(err)
	}
	defer conn.Close(ctx)

	name := fmt.Sprintf("%s%s_%d_%s_%s", namePrefix, processSpace(), os.Getpid(), tag, strings.ToLower(rand.Text()[:6]))
	made := &Copy{name: name, outside: s.Outside.Pinned(conn), warn: s.warn}
	if err := s.create(ctx, conn, name); err != nil {
		// Only the server's own refusal shows that it has made nothing.
		if _, refused := errors.AsType[*pgconn.PgError](err); !refused {
			made.Remove()
		}
		return nil, s.failure(causeOf(ctx, err))
	}
	if err := s.finish(ctx, conn, made); err != nil {
		made.Remove()
		return nil, s.failure(causeOf(ctx, err))
	}
	return made, nil
}

// create makes a database that nobody can enter until it is finished.
func (s *Source) create(ctx context.Context, conn *pgconn.PgConn, name string) error {
	// A user who is not the owner can copy only a database that is marked as a template.
	const sql = `select format('create database %I template %I allow_connections false', $1::text, datname)
		|| case when pg_has_role(datdba, 'usage') then format(' owner %I', pg_get_userbyid(datdba)) else '' end
		|| case when current_setting('server_version_num')::int >= 150000 then ' strategy file_copy' else '' end
		from pg_database where datname = $2`
	// FILE_COPY is all that servers before 15 have. It ends with a checkpoint, whereas
	// the newer default would leave the whole copy to be written out during the run.
	statements, err := column(ctx, conn, sql, name, s.name)
	if err != nil {
		return err
	}
	if len(statements) != 1 {
		return errors.New("it no longer exists")
	}

	// After an interrupt the answer is still awaited, since the server would
	// otherwise go on, and finish a copy that nobody removes.
	patient, giveUp := context.WithCancel(context.WithoutCancel(ctx))
	defer giveUp()
	stop := context.AfterFunc(ctx, func() {
		time.AfterFunc(dropPatience, giveUp)
		_ = conn.CancelRequest(patient) // Without it, the wait is only longer.
	})
	defer stop()
	return conn.Exec(patient, statements[0]).Close()
}

// finish marks the copy, and gives it what a template does not pass on.
func (s *Source) finish(ctx context.Context, conn *pgconn.PgConn, made *Copy) error {
	if err := s.copySettings(ctx, conn, made.name); err != nil {
		return err
	}
	host, _ := os.Hostname() // It is only for people to read.
	mark := markPrefix + "a throwaway copy, made by process " + strconv.Itoa(os.Getpid()) + " on " + host
	statements, err := column(ctx, conn, propertiesSQL, made.name, s.name, mark)
	if err != nil {
		return err
	}
	// The statements of one query are one transaction.
	if err := conn.Exec(ctx, strings.Join(statements, ";")).Close(); err != nil {
		return fmt.Errorf("could not give the copy its privileges: %w", err)
	}
	if made.Config, err = s.wayInto(ctx, conn, made.name); err != nil {
		return err
	}
	// A pooler may send every name to one database, which would be the original.
	reached, err := currentDatabase(ctx, made.Config)
	if err != nil {
		return &cli.Error{Err: fmt.Errorf("could not connect to the copy: %w", err),
			Hint: "pg_hba.conf must admit databases named " + namePrefix + "..., and a pooler must be bypassed."}
	}
	if reached != made.name {
		return fmt.Errorf("the copy's name leads to the database %q; connect to the server itself, not to a pooler", reached)
	}
	return nil
}

// propertiesSQL yields the statements that give the copy $1 the mark $3, and the
// connection limit and privileges of the original $2.
const propertiesSQL = `with original as (select * from pg_database where datname = $2)
	select statement from (
		select 1, format('comment on database %I is %L', $1::text, $3::text)
		union all
		select 1, format('alter database %I allow_connections true connection limit %s', $1, datconnlimit) from original
		union all
		select 2, format('revoke all on database %I from public, %I', $1, pg_get_userbyid(datdba))
		from original where datacl is not null
		union all
		select 3, format('grant %s on database %I to %s %s', privilege_type, $1,
			case grantee when 0 then 'public' else quote_ident(pg_get_userbyid(grantee)) end,
			case when is_grantable then 'with grant option' end)
		from original, aclexplode(datacl)
	) as statements(step, statement) order by step`

// Find returns the way to the copy that another process has made with the tag.
func (s *Source) Find(ctx context.Context, tag string) (*pgconnect.Config, error) {
	conn, err := connect(ctx, s.Outside)
	if err != nil {
		return nil, err
	}
	defer conn.Close(ctx)
	const sql = `select datname from pg_database where datname ~ $1 order by oid desc`
	names, err := column(ctx, conn, sql, "^"+namePrefix+"[^_]+_[^_]+_"+tag+"_")
	if err != nil {
		return nil, err
	}
	if len(names) == 0 {
		return nil, fmt.Errorf("shard 0 has made no copy of database %q: all shards must be given the same database", s.name)
	}
	return s.wayInto(ctx, conn, names[0])
}

// Remove drops the copy, even after an interrupt. If it cannot, it warns.
func (c *Copy) Remove() {
	ctx, cancel := context.WithTimeout(context.Background(), dropPatience)
	defer cancel()
	conn, err := connect(ctx, c.outside)
	if err == nil {
		defer conn.Close(ctx)
		err = drop(ctx, conn, c.name)
	}
	if err != nil {
		c.warn(notRemoved(c.name, err))
	}
}

// drop has the server wait 5 s for sessions to end, and fails if any remain.
func drop(ctx context.Context, conn *pgconn.PgConn, name string) error {
	return conn.Exec(ctx, "drop database if exists "+name).Close() // Our names need no quotes.
}

func notRemoved(name string, err error) warning.Warning {
	cause := err.Error()
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		cause = refusal.Message
	}
	return warning.New(warning.CopyLeft, name, "could not remove the copy %s: %s; the next run with a copy tries again", name, cause)
}

// An Error says why a database could not be copied.
type Error struct{ error }

func (e Error) Unwrap() error { return e.error }

// failure words an error for the user.
func (s *Source) failure(err error) error {
	if errors.Is(err, cli.ErrInterrupted) {
		return err
	}
	failure := &cli.Error{Status: cli.ExitUsage}
	if inner, ok := errors.AsType[*cli.Error](err); ok {
		failure.Hint = inner.Hint
	} else if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		err = errors.New(strings.Replace(err.Error(), refusal.Error(), refusal.Message, 1))
		failure.Detail = refusal.Detail
		failure.Hint = hints[refusal.Code]
	}
	failure.Err = Error{fmt.Errorf("could not copy database %q: %w", s.name, err)}
	return failure
}

var hints = map[string]string{
	pgerrcode.ObjectInUse:            "PostgreSQL copies only a database that nobody is connected to. Close those sessions; bench-run never ends them.",
	pgerrcode.InsufficientPrivilege:  "The user needs CREATEDB, and must own the database.",
	pgerrcode.ReadOnlySQLTransaction: "A standby or a read-only session cannot create a database.",
}

// causeOf prefers the reason why ctx has ended to the error that came of it.
func causeOf(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

// connect opens a session that a time limit meant for the clients does not cut short.
func connect(ctx context.Context, config *pgconnect.Config) (*pgconn.PgConn, error) {
	config = config.Copy()
	config.OnNotice = nil
	conn, err := pgconnect.Connect(ctx, config)
	if err != nil {
		return nil, err
	}
	if err := conn.Exec(ctx, "set statement_timeout = 0").Close(); err != nil {
		_ = conn.Close(ctx) // The first failure is the one to tell.
		return nil, err
	}
	return conn, nil
}

// currentDatabase returns the server's name for the database that config leads to.
func currentDatabase(ctx context.Context, config *pgconnect.Config) (string, error) {
	conn, err := pgconnect.Connect(ctx, config)
	if err != nil {
		return "", err
	}
	defer conn.Close(ctx)
	names, err := column(ctx, conn, "select pg_catalog.current_database()")
	if err != nil {
		return "", err
	}
	if len(names) != 1 {
		return "", errors.New("the server does not say which database this is")
	}
	return names[0], nil
}

// column returns the first column of a query's rows.
func column(ctx context.Context, conn *pgconn.PgConn, sql string, parameters ...string) ([]string, error) {
	rows, err := query(ctx, conn, sql, parameters...)
	var texts []string
	for _, row := range rows {
		texts = append(texts, string(row[0]))
	}
	return texts, err
}

func query(ctx context.Context, conn *pgconn.PgConn, sql string, parameters ...string) ([][][]byte, error) {
	var values [][]byte
	for _, parameter := range parameters {
		values = append(values, []byte(parameter))
	}
	answer := conn.ExecParams(ctx, sql, values, nil, nil, nil).Read()
	if answer.Err != nil {
		return nil, causeOf(ctx, answer.Err)
	}
	return answer.Rows, nil
}
