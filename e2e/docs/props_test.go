package docs

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
	"github.com/benchpipe/benchpipe/e2e/internal/pgtest"
)

// withStatements are the settings of a server on which --probe statements works.
var withStatements = map[string]string{"shared_preload_libraries": "pg_stat_statements"}

// A prop is something that the manual supposes its reader to have.
type prop struct {
	names   []string
	provide func(*desk)
}

// props are provided to each page whose examples mention one of their names.
var props = []prop{
	// The shop of the demo, in the page's own database.
	{[]string{"$SHOP"}, func(d *desk) {
		d.loadShop(d.db)
		d.set("SHOP", d.db.URL())
	}},
	// Empty databases on the oldest version and on the latest.
	{[]string{"$OLD", "$NEW"}, func(d *desk) {
		d.set("OLD", pgtest.Shared(d.t, pgtest.Oldest).NewDB(d.t).URL())
		d.set("NEW", d.db.Server.NewDB(d.t).URL())
	}},
	// The shop on a server whose settings the page may change, and that server's log.
	{[]string{"$LIVE", "$LOG"}, func(d *desk) {
		server := pgtest.New(d.t, pgtest.Options{Version: pgtest.Oldest})
		shop := server.NewDB(d.t)
		d.loadShop(shop)
		d.set("LIVE", shop.URL())
		d.set("LOG", server.LogFile())
		// A newer pg_dump writes settings that this version refuses.
		d.path = append([]string{server.BinDir}, d.path...)
	}},
	{[]string{"$PRIMARY", "$REPLICA", "$CLUSTER"}, (*desk).startCluster},
	// The start of the shop's log, which began on a database as schema.sql leaves it.
	{[]string{"postgresql.log.gz"}, func(d *desk) {
		const cut = `gzip -dc "$1" | awk '$2 < "08:47:40"' | gzip > postgresql.log.gz`
		harness.Shell(d.t, cut, filepath.Join(demoDir(), "postgresql.log.gz")).Dir(d.dir).MustRun()
	}},
	// The folder of the shop's files, for setups.
	{[]string{"$DEMO"}, func(d *desk) { d.set("DEMO", demoDir()) }},
}

func demoDir() string { return filepath.Join(harness.Root(), "e2e", "demo") }

// furnish provides the props that the examples mention.
func (d *desk) furnish(examples []example) {
	for _, prop := range props {
		if slices.ContainsFunc(examples, func(e example) bool { return slices.ContainsFunc(prop.names, e.mentions) }) {
			prop.provide(d)
		}
	}
}

func (d *desk) set(name, value string) { d.env = append(d.env, name+"="+value) }

func (d *desk) loadShop(db *pgtest.DB) {
	psql := filepath.Join(db.Server.BinDir, "psql")
	harness.Command(d.t, psql, "-v", "ON_ERROR_STOP=1", "-f", filepath.Join(demoDir(), "schema.sql"), db.URL()).MustRun()
}

// startCluster provides a primary with pgbench's tables, its synchronous
// replica, a connection string that names both, and the command ./fail-over.
func (d *desk) startCluster() {
	primary := pgtest.New(d.t, pgtest.Options{Version: pgtest.Latest})
	db := primary.NewDB(d.t)
	harness.Command(d.t, "bench-init").Env(db.Env()...).MustRun()
	replica := primary.NewStandby(d.t)
	db.Exec("alter system set synchronous_standby_names = '*'")
	db.Exec("select pg_reload_conf()")
	db.WaitFor("select count(*) = 1 from pg_stat_replication where sync_state = 'sync'")

	d.set("PRIMARY", db.URL())
	d.set("REPLICA", replica.DB(d.t, db.Name).URL())
	d.set("CLUSTER", fmt.Sprintf("host=%[1]s,%[1]s port=%d,%d user=%s dbname=%s target_session_attrs=read-write",
		pgtest.Host, primary.Port, replica.Port, pgtest.User, db.Name))
	d.set("PRIMARY_PID_FILE", filepath.Join(primary.DataDir(), "postmaster.pid"))
	const failOver = `#!/bin/sh -e
kill -QUIT "$(head -n 1 "$PRIMARY_PID_FILE")"
psql -q -o /dev/null -c 'select pg_promote()' "$REPLICA"
`
	pgtest.Must(d.t, os.WriteFile(filepath.Join(d.dir, "fail-over"), []byte(failOver), 0o700))
}
