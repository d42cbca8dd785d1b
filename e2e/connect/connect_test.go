// Package connect tests pkg/pgconnect against real servers and against libpq.
package connect

import (
	"errors"
	"fmt"
	"net"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
	"github.com/benchpipe/benchpipe/e2e/internal/pgtest"
	"github.com/benchpipe/benchpipe/pkg/pgconnect"
)

// TestMain hides the user's own settings from the connections made in-process.
func TestMain(m *testing.M) {
	environ := append(pgtest.Environ(), "PGPASSFILE=/nonexistent", "HOME=/nonexistent")
	os.Clearenv()
	for _, entry := range environ {
		name, value, _ := strings.Cut(entry, "=")
		if err := os.Setenv(name, value); err != nil {
			panic(err)
		}
	}
	m.Run()
}

func configure(t *testing.T, conninfo string) *pgconnect.Config {
	t.Helper()
	config, err := pgconnect.Target{Database: conninfo}.Config("tool")
	pgtest.Must(t, err)
	return config
}

// ask connects and returns the one value that a query yields, or the error's text.
func ask(t *testing.T, config *pgconnect.Config, query string) string {
	t.Helper()
	conn, err := pgconnect.Connect(t.Context(), config)
	if err != nil {
		return err.Error()
	}
	defer conn.Close(t.Context())
	results, err := conn.Exec(t.Context(), query).ReadAll()
	pgtest.Must(t, err)
	return string(results[0].Rows[0][0])
}

func TestTLSAndPasswords(t *testing.T) {
	t.Parallel()
	server := pgtest.New(t, pgtest.Options{Version: pgtest.Latest, TLS: true, SCRAM: true})
	root := " sslrootcert=" + server.CertFile()
	for extra, want := range map[string]string{
		"":                                      "TLSv1.3",
		"sslmode=disable":                       "plain",
		"sslmode=allow":                         "plain",
		"sslnegotiation=direct sslmode=require": "TLSv1.3",
		"channel_binding=require":               "TLSv1.3",
		"ssl_max_protocol_version=TLSv1.2":      "TLSv1.2",
		"sslmode=verify-full" + root:            "TLSv1.3",
		"sslmode=verify-full":                   "with sslrootcert=system",
		"password=wrong":                        `FATAL:  password authentication failed for user "postgres"`,
		"host=" + server.SocketDir():            "plain",

		"sslmode=verify-full host=other.invalid hostaddr=127.0.0.1" + root: `does not match host name "other.invalid"`,
		"sslmode=verify-ca host=other.invalid hostaddr=127.0.0.1" + root:   "TLSv1.3",
	} {
		got := ask(t, configure(t, server.ConnInfo("postgres")+" "+extra), "select coalesce(version, 'plain') from pg_stat_ssl where pid = pg_backend_pid()")
		if !strings.HasSuffix(got, want) {
			t.Errorf("%q: got %s, want %s", extra, got, want)
		}
	}

	// Three connections, and so three chances to ask more than once.
	noPassword := func() *harness.Cmd {
		return harness.Command(t, "bench-init", "-I", "d", "-j", "3").Env(server.Env("postgres")...).Env("PGPASSWORD=")
	}
	noPassword().Stdin(server.Password + "\n").Run().WantStatus(1).WantStderr("no password supplied")

	passfile := harness.WriteFile(t, "pgpass", "*:*:*:postgres:"+server.Password+"\r\n")
	noPassword().Env("PGPASSFILE=" + passfile).MustRun()
	pgtest.Must(t, os.Chmod(passfile, 0o644))
	noPassword().Env("PGPASSFILE=" + passfile).Run().WantStatus(1).WantStderr("has group or world access")

	terminal := harness.NewTerminal(t)
	process := noPassword().On(terminal).Start()
	terminal.WaitFor("Password: ")
	terminal.Type(server.Password + "\r")
	process.Wait().WantStatus(0)
	terminal.WaitFor("done in")
	if screen := terminal.Screen(); strings.Count(screen, "Password") != 1 || strings.Contains(screen, server.Password) {
		t.Errorf("want one prompt and no echo, got %q", screen)
	}
}

func TestAConnectionStringInTheWrongPlaceKeepsItsPassword(t *testing.T) {
	t.Parallel()
	db := pgtest.Shared(t, pgtest.Latest).NewDB(t)
	script := harness.WriteFile(t, "one.sql", "select 1")
	for _, secret := range []string{"postgres://me:s3cret@127.0.0.1/db", "user=me password=s3cret", "PGPASSWORD=s3cret"} {
		for _, line := range [][]string{
			{"bench-run", db.URL(), secret}, {"bench-run", "-c", secret}, {"bench-run", "-M", secret},
			{"bench-run", "-n", "-f", script, "-D", "remote=" + secret, "--label", "on=" + secret, db.URL()},
			{"bench-init", db.URL(), secret}, {"bench-init", "-s", secret}, {"bench-agg", secret}, {"bench-plot", secret}, {"bench-kv", secret},
		} {
			result := harness.Command(t, line[0], line[1:]...).Run()
			if output := result.Stdout + result.Stderr; strings.Contains(output, "s3cret") || !strings.Contains(output, "***") {
				t.Errorf("want the password masked\n%v", result)
			}
		}
	}
}

func TestSeveralHosts(t *testing.T) {
	t.Parallel()
	primary := pgtest.Shared(t, pgtest.Latest)
	standby := primary.NewStandby(t)
	const whichPort = "select inet_server_port()"
	hosts := func(attrs string, ports ...int) string {
		list := strings.ReplaceAll(strings.Trim(fmt.Sprint(ports), "[]"), " ", ",")
		return fmt.Sprintf("user=postgres dbname=postgres host=%s port=%s target_session_attrs=%s", strings.Repeat(",127.0.0.1", len(ports))[1:], list, attrs)
	}
	dead, p, s := pgtest.ClosedPort(t), primary.Port, standby.Port
	for conninfo, want := range map[string]int{
		hosts("any", dead, s, p):         s,
		hosts("read-write", dead, s, p):  p,
		hosts("primary", s, p):           p,
		hosts("read-only", p, s):         s,
		hosts("standby", p, dead, s):     s,
		hosts("prefer-standby", p, s):    s,
		hosts("prefer-standby", dead, p): p,
	} {
		if got := ask(t, configure(t, conninfo), whichPort); got != strconv.Itoa(want) {
			t.Errorf("%s: got %s, want port %d", conninfo, got, want)
		}
	}

	balanced := configure(t, hosts("any", p, s)+" load_balance_hosts=random")
	conn, err := pgconnect.Connect(t.Context(), balanced)
	pgtest.Must(t, err)
	defer conn.Close(t.Context())
	spread, pinned := map[string]bool{}, map[string]bool{}
	for try := 0; try < 8 || len(spread) < 2 && try < 100; try++ {
		spread[ask(t, balanced, whichPort)] = true
		pinned[ask(t, balanced.Pinned(conn), whichPort)] = true
	}
	if len(spread) != 2 || len(pinned) != 1 {
		t.Errorf("balanced connections reached %v, pinned ones %v", spread, pinned)
	}
}

func psql(t *testing.T, args ...string) string {
	t.Helper()
	result := harness.Command(t, pgtest.Program(t, pgtest.Latest, "psql"), append([]string{"-X"}, args...)...).
		Env("LC_ALL=C", "PGCLIENTENCODING=UTF8").Run()
	return strings.TrimSuffix(strings.TrimPrefix(result.Stderr, "psql: error: "), "\n")
}

func TestConnectionErrorsReadAsLibpqs(t *testing.T) {
	t.Parallel()
	base := pgtest.Shared(t, pgtest.Latest).ConnInfo("postgres")
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	pgtest.Must(t, err)
	defer silent.Close()
	for _, extra := range []string{
		fmt.Sprintf("port=%d", pgtest.ClosedPort(t)),
		fmt.Sprintf("host=127.0.0.1,127.0.0.1 port=%d,%d", pgtest.ClosedPort(t), pgtest.ClosedPort(t)),
		fmt.Sprintf("port=%d connect_timeout=1", silent.Addr().(*net.TCPAddr).Port),
		"host=/nonexistent",
		"dbname=missing",
		"host=127.0.0.1,127.0.0.1 user=nobody",
		"target_session_attrs=standby",
		"sslmode=require",
	} {
		conninfo := base + " " + extra
		if got, want := ask(t, configure(t, conninfo), "select 1"), psql(t, conninfo, "-c", ""); got != want {
			t.Errorf("%s:\n%s\nlibpq says:\n%s", extra, got, want)
		}
	}
}

func TestServerMessagesReadAsLibpqs(t *testing.T) {
	t.Parallel()
	conninfo := pgtest.Shared(t, pgtest.Latest).ConnInfo("postgres")
	var printed []string
	config := configure(t, conninfo)
	config.OnNotice = func(_ *pgconn.PgConn, notice *pgconn.Notice) {
		printed = append(printed, pgconnect.FormatNotice(notice))
	}
	conn, err := pgconnect.Connect(t.Context(), config)
	pgtest.Must(t, err)
	defer conn.Close(t.Context())

	queries := []string{
		"select 1/0",
		"select 1 +",
		"select 1,\n\t2,\r\n\tnope, \r3",
		"select lower(1, 2)",
		"select '{'::json",
		"select '日本語é', nope",
		"select '" + strings.Repeat("語", 40) + "', nope, '" + strings.Repeat("語", 40) + "'",
		"do $$ begin perform nope; end $$",
		"do $$ begin raise warning 'w' using detail = 'd', hint = 'h'; raise 'e'; end $$",
	}
	for _, before := range []int{0, 42, 43, 44, 49, 50, 100} {
		for _, after := range []int{0, 6, 7, 100} {
			queries = append(queries, "select "+strings.Repeat(" ", before)+"nope"+strings.Repeat(" ", after))
		}
	}
	args := []string{conninfo}
	for _, query := range queries {
		args = append(args, "-c", query)
		_, err := conn.Exec(t.Context(), query).ReadAll()
		refusal, ok := errors.AsType[*pgconn.PgError](err)
		if !ok {
			t.Fatalf("%s: got %v, want a server error", query, err)
		}
		printed = append(printed, pgconnect.FormatError(refusal, query))
	}
	if got, want := strings.Join(printed, "\n"), psql(t, args...); got != want {
		t.Errorf("got:\n%s\nlibpq prints:\n%s", got, want)
	}
}

func TestThroughPgBouncer(t *testing.T) {
	t.Parallel()
	db := pgtest.Shared(t, pgtest.Latest).NewDB(t)
	conninfo := db.StartPgBouncer(harness.Require(t, "pgbouncer", "pgbouncer"))
	harness.Command(t, "bench-init", "-j2", "--partitions=2", conninfo+" keepalives_idle=9 gssencmode=disable target_session_attrs=read-write").MustRun()
	if n := db.Int("select count(*) from pgbench_accounts"); n != 100_000 {
		t.Errorf("got %d accounts", n)
	}
}
