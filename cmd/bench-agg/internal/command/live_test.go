package command

import (
	"bufio"
	"context"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// withSamples puts samples, whose times count from the run's start, behind the run's first line.
func withSamples(r run, samples ...stream.Sample) string {
	head, rest, _ := strings.Cut(r.String(), "\n")
	text := []byte(head + "\n")
	for _, sample := range samples {
		sample.Run = r.ID
		sample.TimeMicros += r.StartMicros
		text = sample.AppendLine(text)
	}
	return string(text) + rest
}

func TestProbeReadingsAsColumns(t *testing.T) {
	server := func(micros int64, metrics map[string]float64) stream.Sample {
		return stream.Sample{TimeMicros: micros, Source: stream.SourceServer, Metrics: metrics}
	}
	log := withSamples(steady("r", 2, 10, time.Millisecond),
		server(0, map[string]float64{"wal_bytes_total": 1000, "active_sessions:CPU": 2, "active_sessions:Lock/tuple": 3, "lag:a": 7, "lag:b": 9}),
		server(second/2, map[string]float64{"wal_bytes_total": 2000}),
		server(3*second/2, map[string]float64{"wal_bytes_total": 8000}),
		server(2*second, map[string]float64{"wal_bytes_total": 5}), // after a restart
		stream.Sample{TimeMicros: second, Source: stream.SourceHost, Metrics: map[string]float64{"cpu_percent": 50}},
		stream.Sample{TimeMicros: second, Source: stream.SourceGenerator, Metrics: map[string]float64{"cpu_percent": 20}})
	const metrics = "--metric=wal_bytes_total,active_sessions,lag,host.cpu_percent"

	agg(t, log, "-i1", metrics).exits(0).
		prints("wal_bytes_per_sec active_sessions lag host.cpu_percent\n", "1.000 4000 2.500 9.000 -\n", "1.000 6000 0.0 - 50.0\n", "1.000 - - - -\n")
	agg(t, log, "-i1", metrics, "--format=csv").exits(0).
		prints(",wal_bytes_per_sec,active_sessions,lag,host.cpu_percent\n", ",4000,2.5,9,\n", ",6000,0,,50\n")
	agg(t, log, "-i1", "--metric=cpu_percent").exits(1, "give host.cpu_percent or generator.cpu_percent")
	agg(t, log, "-i1", "--metric=wal").exits(0, "--metric wal is not in the input", "server.wal_bytes_total")
	agg(t, log, metrics).exits(1, "--metric needs -i")
}

func TestAComparisonShowsItsWindows(t *testing.T) {
	log := steady("a", 2, 10, time.Millisecond).at(0, "side=a").String() + steady("b", 2, 20, time.Millisecond).at(5, "side=b").String()
	agg(t, log, "--compare=side", "-i1", "--format=json").exits(0).wantOK("window", 10, 10, 20, 20)
	agg(t, log, "--compare=side", "--format=json").exits(0).wantOK("window")
	agg(t, log, "--compare=side", "-i1").exits(0).prints("# labels side=b\n", "\n 1 1 20 0 0 20.0", "# verdict")
	agg(t, log, "--compare=side", "-i1", "--format=csv").exits(0, "no room for the windows of -i")
}

// A liveCall is bench-agg reading from a pipe that the test holds open.
type liveCall struct {
	t      *testing.T
	stdin  *io.PipeWriter
	stderr *bufio.Reader
	status chan int
}

func startLive(t *testing.T, args ...string) *liveCall {
	stdin, feed := io.Pipe()
	messages, stderr := io.Pipe()
	call := &liveCall{t: t, stdin: feed, stderr: bufio.NewReader(messages), status: make(chan int, 1)}
	env := &cli.Env{Program: "bench-agg", Args: args, Stdin: stdin, Stdout: io.Discard, Stderr: stderr}
	go func() {
		call.status <- New(env).Execute(context.Background(), env)
		_ = stderr.Close()
	}()
	hang := time.AfterFunc(time.Minute, func() { _ = stderr.Close() })
	t.Cleanup(func() { hang.Stop() })
	return call
}

func (c *liveCall) feed(text string) {
	go func() { _, _ = io.WriteString(c.stdin, text) }()
}

func (c *liveCall) message() string {
	c.t.Helper()
	line, err := c.stderr.ReadString('\n')
	if err != nil {
		c.t.Fatalf("no message came: %v", err)
	}
	return strings.TrimSpace(line)
}

// end closes the input, and returns the remaining messages and the exit status.
func (c *liveCall) end() (string, int) {
	_ = c.stdin.Close()
	rest, _ := io.ReadAll(c.stderr)
	return string(rest), <-c.status
}

func withoutEnd(r run) string {
	text, _, _ := strings.Cut(r.String(), "#end")
	return text
}

func TestAFailingWindowIsReportedBeforeTheInputEnds(t *testing.T) {
	r := steady("r", 20, 10, time.Millisecond)
	for _, slowSecond := range []int{0, 1, 2, 3, 4, 5, 6, 10} {
		r.transactions[10*slowSecond].Latency = time.Second
	}
	call := startLive(t, "-i1", "--assert-window=max<10ms")
	call.feed(withoutEnd(r))
	for _, at := range []string{"0", "1", "2", "3", "4", "10"} {
		if got := call.message(); !strings.Contains(got, "in the window at "+at+" s: max is 1000") {
			t.Fatalf("got %q, want the window at %s s", got, at)
		}
	}
	rest, status := call.end()
	equal(t, "status", status, cli.ExitFailed)
	if strings.Contains(rest, "in the window at") || !strings.Contains(rest, "failed in 8 of 20 windows") {
		t.Errorf("at the end: %s", rest)
	}
}

func TestListenServesWhatHasBeenRead(t *testing.T) {
	call := startLive(t, "--listen=0")
	url := strings.TrimPrefix(call.message(), "bench-agg: serving ")
	if !strings.HasPrefix(url, "http://127.0.0.1:") {
		t.Fatalf("a bare port is served at %s", url)
	}
	address := strings.TrimSuffix(strings.TrimPrefix(url, "http://"), "/metrics")
	agg(t, "", "--listen", address).exits(1, "cannot serve --listen")
	agg(t, "", "--listen=grafana").exits(1, "want a port")

	// This scraper never reads its answer.
	stuck, err := net.Dial("tcp", address)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = stuck.Close() }()
	_, _ = io.WriteString(stuck, strings.Repeat("GET /metrics HTTP/1.1\r\nHost: test\r\n\r\n", 1000))

	// One repeat comes as lines, and the other as windows.
	first := steady("a", 2, 10, 2*time.Millisecond).at(0, "work mem=4MB", "repeat=1")
	first.transactions[0].Status = stream.Deadlock
	folded := agg(t, steady("b", 2, 10, 4*time.Millisecond).at(5, "work mem=4MB", "repeat=2").String(), "--format=stream").exits(0).stdout
	folded, _, _ = strings.Cut(folded, "#end")
	sample := stream.Sample{Run: "b", TimeMicros: epoch + 7*second, Source: stream.SourceServer,
		Metrics: map[string]float64{"wal_bytes_total": 8, "active_sessions:IO/WALSync": 3}}
	call.feed(first.String() + folded + string(sample.AppendLine(nil)))

	var page string
	for deadline := time.Now().Add(time.Minute); !strings.Contains(page, "benchpipe_server_") && time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		response, err := http.Get(url)
		if err != nil {
			t.Fatal(err)
		}
		body, _ := io.ReadAll(response.Body)
		_ = response.Body.Close()
		page = string(body)
	}
	for _, want := range []string{
		`benchpipe_transactions_total{name="a",phase="run",status="ok",work_mem="4MB"} 19`,
		`benchpipe_transactions_total{name="a",phase="run",status="deadlock",work_mem="4MB"} 1`,
		`benchpipe_transaction_latency_seconds_bucket{name="a",phase="run",work_mem="4MB",le="0.0015"} 0`,
		`benchpipe_transaction_latency_seconds_bucket{name="a",phase="run",work_mem="4MB",le="0.002"} 9`,
		`benchpipe_transaction_latency_seconds_bucket{name="a",phase="run",work_mem="4MB",le="0.005"} 19`,
		`benchpipe_transaction_latency_seconds_count{name="b",phase="run",work_mem="4MB"} 20`,
		`# TYPE benchpipe_server_wal_bytes_total counter`,
		`benchpipe_server_active_sessions{name="IO/WALSync",phase="run",work_mem="4MB"} 3`,
	} {
		if !strings.Contains(page, want+"\n") {
			t.Errorf("want %s in\n%.2000s", want, page)
		}
	}
	_, status := call.end()
	equal(t, "status", status, cli.ExitIncomplete)
}
