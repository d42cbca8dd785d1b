package pgconnect

import (
	"net"
	"testing"

	"golang.org/x/sys/unix"
)

func TestSocketOptions(t *testing.T) {
	isolate(t, "PGUSER=u")
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	for _, test := range []struct {
		conninfo            string
		level, option, want int
	}{
		{"dbname=d", unix.SOL_SOCKET, unix.SO_KEEPALIVE, 1},
		{"dbname=d", unix.IPPROTO_TCP, unix.TCP_NODELAY, 1},
		{"keepalives=0", unix.SOL_SOCKET, unix.SO_KEEPALIVE, 0},
		{"keepalives_idle=7", unix.IPPROTO_TCP, unix.TCP_KEEPIDLE, 7},
		{"keepalives_interval=3", unix.IPPROTO_TCP, unix.TCP_KEEPINTVL, 3},
		{"keepalives_count=4", unix.IPPROTO_TCP, unix.TCP_KEEPCNT, 4},
		{"tcp_user_timeout=2000", unix.IPPROTO_TCP, unix.TCP_USER_TIMEOUT, 2000},
	} {
		conn, err := mustConfig(t, Target{Database: test.conninfo}).DialFunc(t.Context(), "tcp", listener.Addr().String())
		if err != nil {
			t.Fatal(err)
		}
		socket, err := conn.(*net.TCPConn).File()
		if err != nil {
			t.Fatal(err)
		}
		if got, err := unix.GetsockoptInt(int(socket.Fd()), test.level, test.option); err != nil || got != test.want {
			t.Errorf("%s: option %d is %d (%v), want %d", test.conninfo, test.option, got, err, test.want)
		}
		socket.Close()
		conn.Close()
	}
}
