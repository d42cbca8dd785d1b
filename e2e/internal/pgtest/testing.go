package pgtest

import (
	"fmt"
	"net/netip"
	"path/filepath"
	"sync"
	"syscall"
	"testing"
)

// Must fails the test on an error, as in pgtest.Must(t, server.Restart()).
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// New starts a server that lasts as long as the test.
func New(t testing.TB, options Options) *Server {
	t.Helper()
	s, err := Start(options)
	Must(t, err)
	t.Cleanup(func() { Must(t, s.Close()) })
	return s
}

// NewStandby starts a streaming standby of s that lasts as long as the test.
func (s *Server) NewStandby(t testing.TB) *Server {
	t.Helper()
	standby, err := s.StartStandby()
	Must(t, err)
	t.Cleanup(func() { Must(t, standby.Close()) })
	return standby
}

// shared holds the servers of Shared, each a func() (*Server, error) by Version.
var shared sync.Map

// Shared returns the one server of a version that all tests in this process
// share. It trusts all connections and has no TLS. Tests must not stop it.
func Shared(t testing.TB, v Version) *Server {
	t.Helper()
	start, _ := shared.LoadOrStore(v, sync.OnceValues(func() (*Server, error) { return Start(Options{Version: v}) }))
	s, err := start.(func() (*Server, error))()
	Must(t, err)
	return s
}

// MustFreePort is [FreePort] for a test, which it fails on an error.
func MustFreePort(t testing.TB) int {
	t.Helper()
	port, err := FreePort()
	Must(t, err)
	return port
}

// ClosedPort returns a loopback port that refuses connections until the test ends.
// It stays bound, since a port that is merely free can go to another test's server.
func ClosedPort(t testing.TB) int {
	t.Helper()
	socket, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM, 0)
	Must(t, err)
	syscall.CloseOnExec(socket)
	t.Cleanup(func() { _ = syscall.Close(socket) }) // Nothing was sent on it.
	Must(t, syscall.Bind(socket, &syscall.SockaddrInet4{Addr: netip.MustParseAddr(Host).As4()}))
	address, err := syscall.Getsockname(socket)
	Must(t, err)
	return address.(*syscall.SockaddrInet4).Port
}

// Program returns the path of one of a version's programs, such as pgbench or psql.
func Program(t testing.TB, v Version, name string) string {
	t.Helper()
	dir, err := BinDir(v)
	Must(t, err)
	return filepath.Join(dir, name)
}

// NewDB creates an empty database.
func (s *Server) NewDB(t testing.TB) *DB {
	t.Helper()
	return s.DB(t, "template1").Clone(t)
}

// DB returns a handle on a database that exists, as on a standby.
func (s *Server) DB(t testing.TB, name string) *DB {
	return &DB{Server: s, Name: name, t: t}
}

// Clone creates a copy of a database that has no open connections, which is
// quicker than loading another.
func (db *DB) Clone(t testing.TB) *DB {
	t.Helper()
	clone := db.Server.DB(t, fmt.Sprintf("test_%d_%d", db.Server.Port, db.Server.databases.Add(1)))
	db.Server.DB(t, "postgres").Exec(fmt.Sprintf("create database %s template %s", clone.Name, db.Name))
	return clone
}
