package pgtest

import (
	"context"
	"net"
	"net/url"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// patience bounds every query and wait; only a hung test should reach it.
const patience = 2 * time.Minute

// A DB is one database, seen from one test. Each query opens its own
// connection, so a DB outlives restarts and holds no session open.
type DB struct {
	Server *Server
	Name   string
	t      testing.TB
}

// Env returns the PG* variables that lead a client to the database.
func (db *DB) Env() []string { return db.Server.Env(db.Name) }

// ConnInfo returns the database's libpq connection string.
func (db *DB) ConnInfo() string { return db.Server.ConnInfo(db.Name) }

// URL returns the database's postgres:// URL.
func (db *DB) URL() string {
	u := url.URL{Scheme: "postgres", User: url.User(User), Host: net.JoinHostPort(Host, strconv.Itoa(db.Server.Port)), Path: db.Name}
	if db.Server.Password != "" {
		u.User = url.UserPassword(User, db.Server.Password)
	}
	return u.String()
}

// Connect opens a session, for holding locks, that lasts as long as the test.
func (db *DB) Connect() *pgconn.PgConn {
	db.t.Helper()
	conn, err := db.connect(db.t.Context())
	Must(db.t, err)
	db.t.Cleanup(func() { _ = conn.Close(context.Background()) })
	return conn
}

func (db *DB) connect(ctx context.Context) (*pgconn.PgConn, error) {
	return pgconn.Connect(ctx, db.ConnInfo()+" sslmode=disable application_name=pgtest")
}

// TryQuery runs one or more statements and returns the rows of the last as
// text. NULL is "NULL".
func (db *DB) TryQuery(sql string) ([][]string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	conn, err := db.connect(ctx)
	if err != nil {
		return nil, err
	}
	defer conn.Close(ctx)
	results, err := conn.Exec(ctx, sql).ReadAll()
	if err != nil || len(results) == 0 {
		return nil, err
	}
	var rows [][]string
	for _, values := range results[len(results)-1].Rows {
		row := make([]string, len(values))
		for i, value := range values {
			row[i] = string(value)
			if value == nil {
				row[i] = "NULL"
			}
		}
		rows = append(rows, row)
	}
	return rows, nil
}

// Query is TryQuery for statements that must succeed.
func (db *DB) Query(sql string) [][]string {
	db.t.Helper()
	rows, err := db.TryQuery(sql)
	if err != nil {
		db.t.Fatalf("%s: %v", sql, err)
	}
	return rows
}

// Exec runs statements that must succeed.
func (db *DB) Exec(sql string) {
	db.t.Helper()
	db.Query(sql)
}

// Text returns a query's result as psql -At would print it, without the last
// newline: a line for each row, with | between the columns.
func (db *DB) Text(sql string) string {
	db.t.Helper()
	var lines []string
	for _, row := range db.Query(sql) {
		lines = append(lines, strings.Join(row, "|"))
	}
	return strings.Join(lines, "\n")
}

// Int returns the single integer that a query yields.
func (db *DB) Int(sql string) int64 {
	db.t.Helper()
	n, err := strconv.ParseInt(db.Text(sql), 10, 64)
	if err != nil {
		db.t.Fatalf("%s: %v", sql, err)
	}
	return n
}

// WaitFor repeats a query, through any errors, until it yields true.
func (db *DB) WaitFor(sql string) {
	db.t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(20 * time.Millisecond) {
		rows, err := db.TryQuery(sql)
		if len(rows) > 0 && rows[0][0] == "t" {
			return
		}
		if time.Now().After(deadline) {
			db.t.Fatalf("%s: still %v after %v (error: %v)", sql, rows, patience, err)
		}
	}
}
