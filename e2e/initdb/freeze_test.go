package initdb

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"strconv"
	"strings"
	"testing"

	"github.com/benchpipe/benchpipe/e2e/internal/pgtest"
)

// withoutFreeze returns the port of a relay that misspells the option, so that
// the server behind it refuses it as an unknown one.
func withoutFreeze(t *testing.T, server *pgtest.Server) int {
	t.Helper()
	listener, err := net.Listen("tcp", net.JoinHostPort(pgtest.Host, "0"))
	pgtest.Must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	relay := func(client net.Conn) {
		defer client.Close()
		backend, err := net.Dial("tcp", net.JoinHostPort(pgtest.Host, strconv.Itoa(server.Port)))
		if err != nil {
			return
		}
		defer backend.Close()
		go func() { _, _ = io.Copy(client, backend) }()
		for buffer := make([]byte, 1<<16); err == nil; {
			var n int
			n, err = client.Read(buffer)
			_, _ = backend.Write(bytes.ReplaceAll(buffer[:n], []byte("freeze on"), []byte("frosty on")))
		}
	}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go relay(client)
		}
	}()
	return listener.Addr().(*net.TCPAddr).Port
}

func TestLoadsWhereFreezeIsRefused(t *testing.T) {
	t.Parallel()
	server := pgtest.Shared(t, pgtest.Latest)
	port := withoutFreeze(t, server)
	for _, args := range []string{"", "--partitions 3 -j 2"} {
		db := server.NewDB(t)
		result := benchInit(t, db, fmt.Sprint("-I dtg -p ", port, " ", args)).MustRun().WantStderr("100000 of 100000 tuples")
		if n := strings.Count(result.Stderr, "refuses COPY with FREEZE"); n != 1 {
			t.Errorf("said %d times\n%v", n, result)
		}
		wantRows(t, db, "1|100000")
	}
}
