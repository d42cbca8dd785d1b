package command

import (
	"io"
	"net"
	"os"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/benchpipe/benchpipe/pkg/cli"
)

// answer plays a server that gives every statement one row.
func answer(conn net.Conn) {
	defer conn.Close()
	backend := pgproto3.NewBackend(conn, conn)
	message, err := backend.ReceiveStartupMessage()
	for backend.Send(&pgproto3.AuthenticationOk{}); err == nil; message, err = backend.Receive() {
		switch message.(type) {
		case *pgproto3.Query, *pgproto3.Execute:
			backend.Send(&pgproto3.RowDescription{Fields: []pgproto3.FieldDescription{{Name: []byte("n")}}})
			backend.Send(&pgproto3.DataRow{Values: [][]byte{[]byte("42")}})
			backend.Send(&pgproto3.CommandComplete{CommandTag: []byte("SELECT 1")})
		}
		switch message.(type) {
		case *pgproto3.StartupMessage, *pgproto3.Query, *pgproto3.Sync:
			backend.Send(&pgproto3.ReadyForQuery{TxStatus: 'I'})
			_ = backend.Flush() // the next Receive fails too
		}
	}
}

func listen(t *testing.T) (connInfo string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go answer(conn)
		}
	}()
	return "host=127.0.0.1 sslmode=disable port=" + strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}

// clientAllocations counts what the clients and their scheduler have allocated
// so far, but for the pages of histograms, of which there is a fixed number.
func clientAllocations(t *testing.T) (count int64) {
	runtime.GC() // publishes the profile
	records := make([]runtime.MemProfileRecord, 1<<14)
	n, complete := runtime.MemProfile(records, true)
	if !complete {
		t.Fatalf("the profile has %d records", n)
	}
	for _, record := range records[:n] {
		var stack string
		for frames, more := runtime.CallersFrames(record.Stack()), true; more; {
			var frame runtime.Frame
			frame, more = frames.Next()
			stack += frame.Function + " "
		}
		if strings.Contains(stack, "/internal/sched.") && !strings.Contains(stack, "/stats.(*Histogram).") {
			count += record.AllocObjects
		}
	}
	return count
}

func TestTransactionsDoNotAllocate(t *testing.T) {
	const statements = `\set a random(1, 100000) * :scale + hash(:client_id) % 7
		\set b random_gaussian(1, 100, 2.5) / 3.0
		\if :a > 50
		select :a, :b \gset
		\endif
		select :n;
		`
	const pipeline = "\\startpipeline\nselect :a;\nselect :b;\n\\endpipeline\n"
	defer func(rate int) { runtime.MemProfileRate = rate }(runtime.MemProfileRate)
	runtime.MemProfileRate = 1
	connInfo := listen(t)
	t.Chdir(t.TempDir())
	for options, script := range map[string]string{
		"-M simple -r":                      statements,
		"-M extended -l":                    statements + pipeline,
		"-M prepared --stream window":       statements + pipeline,
		"-R 20000 --reconnect --timeout 1m": statements,
	} {
		if err := os.WriteFile("script", []byte(script), 0o600); err != nil {
			t.Fatal(err)
		}
		var stderr strings.Builder
		env := &cli.Env{Program: "bench-run", Stdout: io.Discard, Stderr: &stderr,
			Args: append(strings.Fields(options+" -n -f script -D n=0 -c 2 -t 1000"), connInfo)}
		before := clientAllocations(t)
		if New(env).Execute(t.Context(), env) != 0 {
			t.Fatal(stderr.String())
		}
		// Starting and growing the buffers takes some; one a transaction would be 2000.
		if count := clientAllocations(t) - before; count == 0 || count > 250 {
			t.Errorf("%s: %d allocations", options, count)
		}
	}
}
