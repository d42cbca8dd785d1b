// Package pgconnect connects to PostgreSQL as libpq does, and words its errors
// as libpq does.
//
// A Target is what the user said on the command line. Its Config adds the
// service file, the environment and the password file. Connect turns a Config
// into a session. No error from this package contains a password.
package pgconnect

import (
	"cmp"
	"fmt"
	"os"
	"os/user"
)

// A Target names a database. Empty fields are left to the service file, the
// environment and libpq's defaults, in that order.
type Target struct {
	Host string // names, addresses or socket folders, separated by commas
	Port string
	User string
	// Database is a name, a connection string or a URL. What a string or URL
	// says wins over the other fields.
	Database string
}

// resolve merges all sources of settings.
func (t Target) resolve() (settings, error) {
	database := cmp.Or(t.Database, os.Getenv("PGDATABASE"))
	s, err := parseDatabase(database)
	if err != nil {
		return nil, err
	}
	s.fill(settings{"host": t.Host, "port": t.Port, "user": t.User})
	if name := cmp.Or(s["service"], os.Getenv("PGSERVICE")); name != "" {
		service, err := readService(name)
		if err != nil {
			return nil, err
		}
		s.fill(service)
	}
	s.fill(environment())
	if fromEnv, err := parseDatabase(os.Getenv("PGDATABASE")); err == nil {
		s.fill(settings{"dbname": fromEnv["dbname"]})
	}
	if database == "" { // pgbench's rule, in which -U plays no part
		s.fill(settings{"dbname": cmp.Or(os.Getenv("PGUSER"), systemUser().Username)})
	}
	if s["user"] = cmp.Or(s["user"], systemUser().Username); s["user"] == "" {
		return nil, fmt.Errorf("user id %d has no name: give a database user with -U or PGUSER", os.Geteuid())
	}
	s["dbname"] = cmp.Or(s["dbname"], s["user"])
	return s, s.check()
}

// systemUser returns the account that we run as, or a blank one if it has no entry.
func systemUser() user.User {
	if account, err := user.Current(); err == nil {
		return *account
	}
	return user.User{}
}
