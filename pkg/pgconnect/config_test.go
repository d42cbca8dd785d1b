package pgconnect

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// isolate replaces the user's PG* variables and home folder.
func isolate(t *testing.T, env ...string) {
	t.Helper()
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "PG") {
			t.Setenv(name, "")
			if err := os.Unsetenv(name); err != nil {
				t.Fatal(err)
			}
		}
	}
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("PGSYSCONFDIR", home)
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		t.Setenv(name, value)
	}
}

func writeInHome(t *testing.T, name, content string) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(os.Getenv("HOME"), name), []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func mustConfig(t *testing.T, target Target) *Config {
	t.Helper()
	c, err := target.Config("tool")
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func summarize(c *Config) string {
	var hosts []string
	for _, e := range c.endpoints {
		hosts = append(hosts, strings.TrimSuffix(fmt.Sprintf("%s:%d=%s", e.host, e.port, e.address), "="))
	}
	return fmt.Sprintf("%s %s %s %s", c.User, c.Password, strings.Join(hosts, ","), c.Database)
}

func TestPrecedence(t *testing.T) {
	const env = "PGHOST=eh PGPORT=1 PGUSER=eu"
	flags := func(database string) Target { return Target{Host: "fh", Port: "2", User: "fu", Database: database} }
	for _, test := range []struct {
		target    Target
		env, want string
	}{
		{Target{}, env, "eu  eh:1 eu"},
		{Target{}, env + " PGDATABASE=ed PGPASSWORD=ep", "eu ep eh:1 ed"},
		{Target{}, env + " PGDATABASE=postgres://uh/ud", "eu  uh:1 ud"},
		{flags(""), env, "fu  fh:2 eu"},
		{flags("my db"), env + " PGDATABASE=ed", "fu  fh:2 my db"},
		{flags("port=3"), env, "fu  fh:3 fu"},
		{flags("port=3"), env + " PGDATABASE=ed", "fu  fh:3 ed"},
		{flags(` host = sh password='a \'b\\' dbname=x\ y `), env, `fu a 'b\ sh:2 x y`},
		{flags("postgresql://"), env, "fu  fh:2 fu"},
		{flags("postgres://u:p%40+?@a:3,[::1],%2Ftmp:5/d%20b"), env, "u p@+? a:3,::1:5432,/tmp:5 d b"},
		{flags("postgres://a/d?host=b&user=q&ssl=true"), env, "q  b:2 d"},
		{flags("host=a,a hostaddr=127.0.0.2,127.0.0.3 dbname=d"), env, "fu  a:2=127.0.0.2,a:2=127.0.0.3 d"},
		{Target{Database: "d"}, "PGUSER=u PGHOSTADDR=::1", "u  ::1:5432=::1 d"},
		{Target{}, env + " PGSERVICE=mine", "vu  vh:1 vd"},
		{Target{Host: "fh", Database: "service=mine dbname=d"}, env, "vu  fh:1 d"},
		{Target{Database: "service=shared"}, env, "eu  system:1 eu"},
	} {
		isolate(t, strings.Fields(test.env)...)
		writeInHome(t, ".pg_service.conf", "\ufeff[mine]\r\n\r\n# comment\r\nhost=vh\r\nuser = vu\r\ndbname=vd")
		writeInHome(t, "pg_service.conf", "[shared]\nhost=system\n")
		if got := summarize(mustConfig(t, test.target)); got != test.want {
			t.Errorf("%+v with %s:\n got %s\nwant %s", test.target, test.env, got, test.want)
		}
	}
}

func TestStartupParametersAreLibpqs(t *testing.T) {
	isolate(t, "PGUSER=u", "PGTZ=UTC", "PGCLIENTENCODING=LATIN1", "PGGEQO=default")
	c := mustConfig(t, Target{Database: "host=h hostaddr=127.0.0.1 keepalives=1 keepalives_idle=5 tcp_user_timeout=9 " +
		"gssencmode=disable load_balance_hosts=random sslcompression=0 ssl_min_protocol_version=TLSv1.3 options='-c a=b'"})
	want := map[string]string{"application_name": "tool", "timezone": "UTC", "client_encoding": "LATIN1", "options": "-c a=b"}
	if !maps.Equal(c.RuntimeParams, want) {
		t.Errorf("got %v, want %v", c.RuntimeParams, want)
	}
}

func TestPasswordFileIsReadForEachHost(t *testing.T) {
	isolate(t, "PGUSER=u")
	writeInHome(t, ".pgpass", "\ufeffa:5432:d:u:one\r\n\r\nb:*:*:*:t\\:wo\r\nlocalhost:*:d:u:socket")
	c := mustConfig(t, Target{Host: "a,b,c,/run", Database: "d"})
	for i, want := range []string{"one", "t:wo", "", "socket"} {
		if got := c.keyring.lookUp(c.endpoints[i], c.Database, c.User); got != want {
			t.Errorf("host %s: got %q, want %q", c.endpoints[i].host, got, want)
		}
	}
}

func TestErrorsNameTheCauseAndNeverThePassword(t *testing.T) {
	for database, want := range map[string]string{
		"password='hunter2":                            "at character 1",
		"password=my hunter2":                          "at character 13",
		"password=my hunter2=":                         "after the password",
		"password=hunter2 search_path=x":               `invalid connection option "search_path"`,
		"password='a hunter2' sslmode=always":          `invalid sslmode value: "always"`,
		`password='a\' hunter2' sslnegotiation=direct`: `weak sslmode "prefer"`,
		"password=hunter2 host=a,b port=1,2,3":         "could not match 3 port numbers to 2 hosts",
		"port=70000":                                   `invalid port number: "70000"`,
		"port=-1":                                      `invalid port number: "-1"`,
		"port=x":                                       `invalid integer value "x" for connection option "port"`,
		"keepalives_idle=soon":                         `"keepalives_idle"`,
		"hostaddr=db1":                                 "not a numeric IP address",
		"gssencmode=require":                           "not supported",
		"requirepeer=postgres":                         `"requirepeer" is not supported`,
		"service=none":                                 `service "none" not found`,
		"postgres://u:hunter2%zz@h/d":                  "percent-encoded",
		"postgres://u:hunter2/x@h/d":                   "percent-encoded",
		"postgres://u:12/hunter2@h/d":                  "percent-encoded",
		"postgres://u:a@hunter2@h/d":                   "percent-encoded",
		"jdbc:postgresql://u:hunter2@h/d":              "must start with postgresql://",
	} {
		isolate(t, "PGUSER=u", "PGHOST=h")
		_, err := Target{Database: database}.Config("tool")
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want %s", database, err, want)
		}
	}
}
