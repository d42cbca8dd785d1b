package pgtest

import (
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// StartPgBouncer puts the given pgbouncer program, pooling by transaction, in
// front of the database until the test ends, and returns its connection string.
// The settings are further lines of its configuration.
func (db *DB) StartPgBouncer(program string, settings ...string) string {
	db.t.Helper()
	port, err := FreePort()
	Must(db.t, err)
	name := fmt.Sprintf("pgbouncer-%d.ini", port)
	Must(db.t, db.Server.box.writeFile(name, fmt.Appendf(nil, `[databases]
%s = %s
[pgbouncer]
listen_addr = %s
listen_port = %d
unix_socket_dir =
auth_type = any
pool_mode = transaction
%s
`, db.Name, db.ConnInfo(), Host, port, strings.Join(settings, "\n"))))

	// Like a sandbox's watchdog, the shell ends it when our end of the pipe closes.
	cmd := unprivileged("/bin/sh", "-c", `"$@" & read -r _; kill -KILL $!`, "sh", program, db.Server.box.path(name))
	leash, err := cmd.StdinPipe()
	Must(db.t, err)
	Must(db.t, cmd.Start())
	db.t.Cleanup(func() { _, _ = leash.Close(), cmd.Wait() })

	conninfo := fmt.Sprintf("host=%s port=%d user=%s dbname=%s", Host, port, User, db.Name)
	for deadline := time.Now().Add(patience); ; time.Sleep(20 * time.Millisecond) {
		conn, err := pgconn.Connect(db.t.Context(), conninfo)
		if err == nil {
			Must(db.t, conn.Close(db.t.Context()))
			return conninfo
		}
		if time.Now().After(deadline) {
			db.t.Fatalf("pgbouncer did not start: %v", err)
		}
	}
}
