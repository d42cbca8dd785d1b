//go:build linux

package main

import (
	"fmt"
	"path/filepath"
	"strconv"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
	"github.com/benchpipe/benchpipe/e2e/internal/pgtest"
)

// pgreplayPrefix is the only log_line_prefix that pgreplay reads.
const pgreplayPrefix = "%m|%u|%d|%c|"

// secondsLogged makes a replay last some seconds. In a shorter one, the tenth of
// a second that bench-run needs to read the schema and connect would weigh too much.
const secondsLogged = 20

func replayRows(stretch int) []row {
	var rows []row
	for _, stack := range []struct{ name, title string }{{"django", "Django"}, {"activerecord", "ActiveRecord"}, {"jdbc", "JDBC"}} {
		rows = append(rows, row{
			name: "replay-" + stack.name, work: "`--replay --speed max`, 4 sessions of " + stack.title, peer: "pgreplay",
			targets: []target{{statementRate, atLeast, 1.25}},
			prepare: func(l *lab) (pair, error) { return replayPair(l, stack.name, secondsLogged*stretch) },
		})
	}
	return append(rows, row{
		name: "replay-memory", work: "`--replay --speed max`, 1 GB of TPC-B-like log", peer: "none",
		targets: []target{{peakMemory, under, 300}}, once: true, prepare: replayMemoryPair,
	})
}

// replayPair records an application, and has each program read its log beforehand.
func replayPair(l *lab, stack string, seconds int) (pair, error) {
	server, err := l.loggingServer()
	if err != nil {
		return pair{}, err
	}
	env := append(server.Env("postgres"), "STACK="+stack, "SERVER_LOG="+server.LogFile(),
		"RECORD="+filepath.Join(harness.Root(), "e2e", "apps", "record.sh"), "SECONDS_LOGGED="+strconv.Itoa(seconds))
	recorded, err := l.run(`"$RECORD" $STACK "$SERVER_LOG" 4 $SECONDS_LOGGED 2 log_statement=all >$STACK.log
		bench-capture --prefix '`+pgreplayPrefix+`' --database $STACK -o $STACK $STACK.log
		pgreplay -f -o $STACK.replay $STACK.log
		echo "statements $(grep -cE '\|LOG:  (statement|execute [^ ]*):' $STACK.log)"`, env...)
	if err != nil {
		return pair{}, err
	}
	statements, err := recorded.number(`^statements `, `$`)

	// pgreplay can replay only to a database of the logged name.
	replayer := func(line string) side {
		return func() (reading, error) {
			if _, err := l.run(`dropdb $STACK; createdb --template ${STACK}_before $STACK`, env...); err != nil {
				return nil, err
			}
			replayed, err := l.run(line, env...)
			return reading{statementRate: statements / replayed.elapsed.Seconds()}, err
		}
	}
	// pgreplay waits for ever when two workers of a queue swap their jobs. The
	// time-out frees it.
	return pair{
		ours: replayer(`bench-run --replay ./$STACK --speed max --in-place $STACK >/dev/null`),
		peer: replayer(`PGOPTIONS='-c lock_timeout=20ms' timeout 120 pgreplay -r -j -s 1000000 -h $PGHOST -p $PGPORT $STACK.replay`),
	}, err
}

// loggingServer returns a server whose log pgreplay can read. It finds no
// parameters in that of PostgreSQL 18.
func (l *lab) loggingServer() (*pgtest.Server, error) {
	if l.logging != nil {
		return l.logging, nil
	}
	var err error
	l.logging, err = pgtest.Start(pgtest.Options{Version: pgtest.Oldest, Settings: map[string]string{
		"log_line_prefix": pgreplayPrefix, "log_connections": "on", "log_disconnections": "on", "autovacuum": "off",
	}})
	return l.logging, err
}

func replayMemoryPair(l *lab) (pair, error) {
	env, err := l.realServer("disable")
	if err != nil {
		return pair{}, err
	}
	if err := saveServerLog(l, 1e9); err != nil {
		return pair{}, err
	}
	_, err = l.run(`bench-capture -o large server.log; rm server.log; createdb large
		psql -qc 'create table accounts as select id, 0 as balance from generate_series(0, 999999) id;
			alter table accounts add primary key (id); create table history (delta int, id int, at timestamptz)' large`, env...)
	ours := func() (reading, error) {
		_, measured, err := l.time(nil, fmt.Sprintf("bench-run --replay ./large --speed max '%s' >/dev/null", l.postgres.ConnInfo("large")))
		return measured, err
	}
	return pair{ours, func() (reading, error) { return reading{}, nil }}, err
}
