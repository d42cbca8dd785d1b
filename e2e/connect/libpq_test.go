package connect

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
	"github.com/benchpipe/benchpipe/e2e/internal/pgtest"
)

// wantAsPsql requires psql and bench-init both to connect, or else both to
// refuse, bench-init with the given words.
func wantAsPsql(t *testing.T, dir, conninfo, refusal string, env ...string) {
	t.Helper()
	theirs := harness.Command(t, pgtest.Program(t, pgtest.Latest, "psql"), "-Xwc", "", conninfo).Dir(dir).Env(env...).Run()
	ours := harness.Command(t, "bench-init", "-I", "d", conninfo).Dir(dir).Env(env...).Run()
	if connects := refusal == ""; (theirs.Status == 0) != connects || (ours.Status == 0) != connects || !strings.Contains(ours.Stderr, refusal) {
		t.Errorf("want the refusal %q with %s\n%v\n%v", refusal, env, ours, theirs)
	}
}

// certifiedServer starts a server that takes only TLS, with a certificate that
// has a common name alone. In template1 it wants a client's certificate.
func certifiedServer(t *testing.T) (server *pgtest.Server, dir string) {
	t.Helper()
	harness.Require(t, "openssl", "openssl")
	script, err := os.ReadFile("testdata/certificates.sh")
	pgtest.Must(t, err)
	dir = t.TempDir()
	harness.Shell(t, string(script)).Dir(dir).MustRun()
	server = pgtest.New(t, pgtest.Options{Version: pgtest.Latest, TLS: true})
	harness.Shell(t, `cat chain.crt >"$1/server.crt"; cat server.key >"$1/server.key"; install -m 644 root.crt "$2"
		echo "ssl_ca_file = 'root.crt'" >>"$2/postgresql.conf"
		printf 'hostssl template1 all all cert\nhostssl all all all trust\n' >"$2/pg_hba.conf"`,
		filepath.Dir(server.CertFile()), server.DataDir()).Dir(dir).MustRun()
	pgtest.Must(t, server.Restart())
	return server, dir
}

func TestCertificatesAreJudgedAsByLibpq(t *testing.T) {
	t.Parallel()
	server, dir := certifiedServer(t)
	const full, client = "sslmode=verify-full sslrootcert=root.crt ", "dbname=template1 sslcert=client.crt "
	base := server.ConnInfo("postgres") + " host=one.db.test hostaddr=127.0.0.1 "
	for extra, refusal := range map[string]string{
		full:                         "",
		full + "host=ONE.db.test":    "",
		full + "host=a.b.db.test":    "does not match host name",
		full + "host=127.0.0.1":      "does not match host name",
		full + "host=''":             "host name must be specified",
		full + "sslcrl=clean.crl":    "",
		full + "sslcrl=absent":       "",
		full + "sslcrl=revoked.crl":  "is revoked",
		full + "sslcrl=expired.crl":  "has expired",
		full + "sslcrl=middle.crl":   "no revocation list",
		full + "sslcrldir=clean":     "",
		full + "sslcrldir=revoked":   "is revoked",
		full + "sslcrldir=absent":    "no revocation list",
		full + "sslrootcert=absent":  "does not exist",
		full + "sslrootcert=ca.cnf":  "could not read root certificate file",
		"sslrootcert=system":         "certificate verify failed",
		"sslrootcert=stranger.crt":   "certificate verify failed",
		"sslnegotiation=direct":      "weak sslmode",
		"sslcert=absent":             "",
		"sslrootcert=absent":         "",
		"sslkey=absent":              "",
		"sslcert=client.crt":         "could not load private key",
		client + "sslkey=client.key": "",
		client + "sslkey=der.key":    "",
		client + "sslkey=sec1.key":   "",
		client + "sslkey=crlf.key":   "",
		client + "sslkey=both.key":   "",
		client + "sslkey=open.key":   "group or world access",
		client + "sslkey=server.key": "does not match",
		client + "sslkey=pkcs8.key":  "set sslpassword",
		"sslmode=verify-ca":          "does not exist",
		"sslcertmode=require":        "without a valid SSL certificate",

		"sslmode=require sslrootcert=absent sslcrl=revoked.crl": "",
		"sslmode=require sslrootcert=system":                    "weak sslmode",
		"sslmode=require sslnegotiation=direct":                 "",
		"sslmode=verify-ca sslrootcert=middle.crt":              "certificate verify failed",
		client + "sslkey=pkcs8.key sslpassword=sesame":          "",
		client + "sslkey=legacy.key sslpassword=sesame":         "",
		client + "sslkey=pkcs8.key sslpassword=wrong":           "could not load private key",
		client + "sslkey=client.key sslcertmode=disable":        "requires a valid client certificate",
	} {
		wantAsPsql(t, dir, base+extra, refusal, "HOME="+dir)
	}
	wantAsPsql(t, dir, base+"sslmode=require", "is revoked", "HOME="+dir+"/revoking")
	wantAsPsql(t, dir, base+"sslmode=require", "", "HOME="+dir+"/revoking", "PGSSLCRL=clean.crl")
	wantAsPsql(t, dir, base+"dbname=template1", "", "HOME="+dir+"/known")
}

func TestThePasswordFileIsReadAsByLibpq(t *testing.T) {
	t.Parallel()
	server := pgtest.New(t, pgtest.Options{Version: pgtest.Latest, SCRAM: true})
	server.DB(t, "postgres").Exec(`create role blank login password 'a:b '`)
	for lines, refusal := range map[string]string{
		"*:*:*:blank:a\\:b \n":                     "",
		"*:*:*:blank:a\\:b \r\n":                   "",
		"# mine\n\n*:*:*:bl\\ank:\\a\\:b :comment": "",
		"*:*:*:blank:a\\:b\n":                      "authentication failed",
		" *:*:*:blank:a\\:b \n":                    "no password supplied",
		"\\*:*:*:blank:a\\:b \n":                   "no password supplied",
	} {
		wantAsPsql(t, "", server.ConnInfo("postgres")+" user=blank password=''", refusal, "PGPASSFILE="+harness.WriteFile(t, "pgpass", lines))
	}
}
