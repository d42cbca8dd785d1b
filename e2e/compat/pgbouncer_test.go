package compat

import (
	"fmt"
	"os"
	"testing"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
	"github.com/benchpipe/benchpipe/e2e/internal/pgtest"
)

const pgbouncerConfig = `[databases]
* = host=%[1]s port=%[2]d user=%[3]s
[pgbouncer]
listen_addr = %[1]s
listen_port = %[4]d
unix_socket_dir =
auth_type = any
max_client_conn = 1100
default_pool_size = 4
pool_mode = %[5]s
`

// startPgBouncer puts a fresh pooler before a database and returns its port.
func startPgBouncer(t *testing.T, db *pgtest.DB, mode string) int {
	port, err := pgtest.FreePort()
	pgtest.Must(t, err)
	config := fmt.Sprintf(pgbouncerConfig, pgtest.Host, db.Server.Port, pgtest.User, port, mode)
	if os.Geteuid() == 0 {
		config += "user = nobody\n"
	}
	program := harness.Require(t, "pgbouncer", "pgbouncer")
	harness.Shell(t, `ulimit -Sn 2048; exec "$@"`, program, harness.WriteFile(t, "pgbouncer.ini", config)).Start().WaitForStderr("process up")
	return port
}
