package watch

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
	"github.com/benchpipe/benchpipe/e2e/internal/pgtest"
)

// startPrometheus starts a server that scrapes a target often, and returns its address.
func startPrometheus(t *testing.T, target string) string {
	config := harness.WriteFile(t, "prometheus.yml", fmt.Sprintf(
		"scrape_configs:\n- {job_name: bench, scrape_interval: 250ms, static_configs: [{targets: [%q]}]}\n", target))
	server := harness.Command(t, "prometheus", "--config.file", config, "--storage.tsdb.path", t.TempDir(),
		"--web.listen-address", "127.0.0.1:0").Start()
	server.WaitForStderr("Server is ready")
	server.WaitForStderr("Listening on")
	return regexp.MustCompile(`Listening on" address=(\S+)`).FindStringSubmatch(server.Stderr())[1]
}

func fetch(t *testing.T, address string) []byte {
	t.Helper()
	response, err := http.Get(address)
	pgtest.Must(t, err)
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	pgtest.Must(t, err)
	return body
}

// query waits until an expression has a value, and returns it.
func query(t *testing.T, prometheus, expression string) float64 {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(100 * time.Millisecond) {
		var answer struct {
			Data struct{ Result []struct{ Value [2]any } }
		}
		pgtest.Must(t, json.Unmarshal(fetch(t, "http://"+prometheus+"/api/v1/query?query="+url.QueryEscape(expression)), &answer))
		if found := answer.Data.Result; len(found) > 0 {
			value, err := strconv.ParseFloat(found[0].Value[1].(string), 64)
			pgtest.Must(t, err)
			return value
		}
	}
	t.Fatalf("%s never had a value", expression)
	return 0
}

func TestPrometheusScrapesARun(t *testing.T) {
	t.Parallel()
	db := newDB(t)
	db.Exec("create table t (n int)")
	stream, feed, err := os.Pipe()
	pgtest.Must(t, err)
	reader := harness.Command(t, "bench-agg", "--listen", "0", "-i", "1", "--metric", "wal_bytes_total,active_sessions", "--format", "json").
		StdinFrom(stream).Start()
	pgtest.Must(t, stream.Close())
	reader.WaitForStderr("/metrics")
	target := regexp.MustCompile(`http://(127\.0\.0\.1:\d+)`).FindStringSubmatch(reader.Stderr())[1]
	prometheus := startPrometheus(t, target)

	generator := harness.Command(t, "bench-run", "-n", "-R50", "-T100", "--probe", "server,host", "--label", "job name=α",
		"-f", sqlFile(t, "insert into t select 1 from pg_sleep(0.011)")).Env(db.Env()...).StdoutTo(feed).Start()
	query(t, prometheus, `increase(benchpipe_server_wal_bytes_total{job_name="α"}[1m]) > 0`)
	query(t, prometheus, `benchpipe_generator_rss_bytes > 0`)
	harness.Command(t, "promtool", "check", "metrics").Stdin(string(fetch(t, "http://"+target+"/metrics"))).MustRun()
	generator.Signal(syscall.SIGINT)
	processed := regexp.MustCompile(`actually processed: (\d+)`).FindStringSubmatch(generator.Wait().Stderr)[1]

	// The reader still serves, since the test holds its input open.
	query(t, prometheus, `sum(benchpipe_transactions_total{status="ok"}) == `+processed)
	query(t, prometheus, `sum(benchpipe_transaction_latency_seconds_count) == `+processed)
	if median := query(t, prometheus, `histogram_quantile(0.5, benchpipe_transaction_latency_seconds_bucket)`); !(median > 0.010) {
		t.Errorf("the median is %g s, though each transaction sleeps for 11 ms", median)
	}
	pgtest.Must(t, feed.Close())
	windows := reader.Wait().WantStatus(2).Stdout
	if !regexp.MustCompile(`"readings":\{"active_sessions":[\d.]+,"wal_bytes_per_sec":[1-9]`).MatchString(windows) {
		t.Errorf("no window has the readings: %s", strings.SplitN(windows, "\n", 2)[0])
	}
}
