package pgtest

import (
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
)

const (
	// Host is the address that every server listens on.
	Host = "127.0.0.1"
	// User is every server's superuser.
	User = "postgres"
)

// Options describe a server. The zero value is a server of any version that
// trusts all connections, has no TLS and does not wait for the disk.
type Options struct {
	Version Version
	// TLS makes the server offer TLS with the certificate in Server.CertFile.
	TLS bool
	// SCRAM makes TCP connections need Server.Password.
	SCRAM bool
	// Settings are written to postgresql.conf after the defaults.
	Settings map[string]string
}

// A Server is a running throwaway PostgreSQL.
type Server struct {
	Port     int
	Password string // of User; empty without Options.SCRAM
	BinDir   string

	options   Options
	box       *sandbox
	databases atomic.Int64
}

// Start creates a server and waits until it accepts connections.
func Start(options Options) (*Server, error) {
	binDir, err := BinDir(options.Version)
	if err != nil {
		return nil, err
	}
	s := &Server{BinDir: binDir, options: options}
	if options.SCRAM {
		s.Password = rand.Text()
	}
	return s, s.create(s.initdb)
}

// StartStandby creates a streaming standby of s, with the same options,
// password and databases, and waits until it accepts connections.
func (s *Server) StartStandby() (*Server, error) {
	standby := &Server{BinDir: s.BinDir, Password: s.Password, options: s.options}
	return standby, standby.create(func() error {
		return standby.run("pg_basebackup", "--pgdata", standby.DataDir(), "--dbname", s.ConnInfo("postgres"),
			"--write-recovery-conf", "--checkpoint=fast", "--no-sync", "--no-manifest")
	})
}

// Close stops the server and removes its files.
func (s *Server) Close() error { return s.box.remove() }

// Stop shuts the server down cleanly, disconnecting its clients.
func (s *Server) Stop() error { return s.control("stop", "--mode=fast") }

// Crash ends the server without a checkpoint, so that Resume runs recovery.
func (s *Server) Crash() error { return s.control("stop", "--mode=immediate") }

// Resume starts a stopped or crashed server on its old port.
func (s *Server) Resume() error {
	if err := s.control("start", "--log", s.LogFile()); err != nil {
		log, _ := os.ReadFile(s.LogFile()) // may not exist; it only adds detail
		return fmt.Errorf("%w\n%s", err, log)
	}
	return nil
}

// Restart is Stop followed by Resume.
func (s *Server) Restart() error {
	if err := s.Stop(); err != nil {
		return err
	}
	return s.Resume()
}

// Promote turns a standby into a primary and waits until it is one.
func (s *Server) Promote() error { return s.control("promote") }

// DataDir returns the server's data directory.
func (s *Server) DataDir() string { return s.box.path("data") }

// SocketDir returns the folder of the server's Unix socket, which needs no password.
func (s *Server) SocketDir() string { return s.box.dir }

// LogFile returns the file that the server logs to.
func (s *Server) LogFile() string { return s.box.path("server.log") }

// CertFile returns the server's self-signed certificate, for use as sslrootcert.
func (s *Server) CertFile() string { return s.box.path("server.crt") }

// MkdirOwned creates an empty folder that the server owns, as a tablespace
// needs, and returns its path.
func (s *Server) MkdirOwned(name string) (string, error) {
	path := s.box.path(name)
	if err := os.Mkdir(path, 0o700); err != nil {
		return "", err
	}
	return path, handOver(path)
}

// Env returns the PG* variables that lead a client to one of the databases.
func (s *Server) Env(database string) []string {
	env := []string{"PGHOST=" + Host, "PGPORT=" + strconv.Itoa(s.Port), "PGUSER=" + User, "PGDATABASE=" + database}
	if s.Password != "" {
		env = append(env, "PGPASSWORD="+s.Password)
	}
	return env
}

// ConnInfo returns the same as Env in the form of a libpq connection string.
func (s *Server) ConnInfo(database string) string {
	info := fmt.Sprintf("host=%s port=%d user=%s dbname=%s", Host, s.Port, User, database)
	if s.Password != "" {
		info += " password=" + s.Password
	}
	return info
}

// create fills a new sandbox with populate and starts the server in it.
func (s *Server) create(populate func() error) (err error) {
	if s.box, err = newSandbox(s.BinDir); err != nil {
		return err
	}
	for _, step := range []func() error{populate, s.writeCertificate, s.listen} {
		if err := step(); err != nil {
			return errors.Join(err, s.Close())
		}
	}
	return nil
}

func (s *Server) initdb() error {
	args := []string{"--pgdata", s.DataDir(), "--username", User, "--encoding=UTF8", "--locale=C", "--no-sync", "--auth-local=trust"}
	if !s.options.SCRAM {
		return s.run("initdb", append(args, "--auth-host=trust")...)
	}
	if err := s.box.writeFile("password", []byte(s.Password)); err != nil {
		return err
	}
	return s.run("initdb", append(args, "--auth-host=scram-sha-256", "--pwfile", s.box.path("password"))...)
}

func (s *Server) writeCertificate() error {
	if !s.options.TLS {
		return nil
	}
	certificate, key, err := selfSigned()
	if err != nil {
		return err
	}
	return errors.Join(s.box.writeFile("server.crt", certificate), s.box.writeFile("server.key", key))
}

// listen starts the server on a free port, trying again if another process
// takes the port first.
func (s *Server) listen() (err error) {
	for range 5 {
		if s.Port, err = FreePort(); err != nil {
			return err
		}
		if err = s.box.writeFile("data/postgresql.conf", s.configuration()); err != nil {
			return err
		}
		if err = s.Resume(); err == nil || !strings.Contains(err.Error(), "Address already in use") {
			return err
		}
	}
	return err
}

func (s *Server) configuration() []byte {
	settings := map[string]string{
		"listen_addresses":        Host,
		"port":                    strconv.Itoa(s.Port),
		"unix_socket_directories": s.SocketDir(),
		"max_connections":         "200",
		"fsync":                   "off",
		"timezone":                "UTC",
	}
	if s.options.TLS {
		settings["ssl"] = "on"
		settings["ssl_cert_file"] = s.CertFile()
		settings["ssl_key_file"] = s.box.path("server.key")
	}
	maps.Copy(settings, s.options.Settings)
	var text []byte
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		text = fmt.Appendf(text, "%s = '%s'\n", name, strings.ReplaceAll(settings[name], "'", "''"))
	}
	return text
}

func (s *Server) control(action string, args ...string) error {
	return s.run("pg_ctl", append([]string{action, "--wait", "--timeout=120", "--pgdata", s.DataDir()}, args...)...)
}

func (s *Server) run(program string, args ...string) error {
	if out, err := unprivileged(filepath.Join(s.BinDir, program), args...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", program, err, out)
	}
	return nil
}
