package plot

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
)

// repeat writes a run of one second, with a transaction for each latency in milliseconds.
func repeat(number int, script, outcome string, latencies ...int) string {
	start := 1798000000000000 + number*20_000_000
	text := fmt.Sprintf("#run\t"+`{"v":1,"run":"r%d","tool":"bench-run","start_us":%d,"phase":"run","labels":{"repeat":"%[1]d"},`+
		`"settings":{"script_hash.t":%[3]q}}`+"\n", number, start, script)
	for i, latency := range latencies {
		text += fmt.Sprintf("r%d\t%d\t0\tt\tok\t%d\t0\t0\t1\n", number, start+1000*(i+1), latency*1e6)
	}
	return text + fmt.Sprintf("#end\t"+`{"run":"r%d","end_us":%d,"status":%q,"transactions":%d}`+"\n", number, start+1e6, outcome, len(latencies))
}

func TestRepeatsMeanTheSameInEveryFormOfInput(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		log    string
		status int
		want   map[string]string // headlines
		text   string
	}{
		"a stall": {
			repeat(1, "a", "complete", 3) + repeat(2, "a", "complete", 5000) + repeat(3, "a", "complete", 3),
			0, map[string]string{"Latency, p99": "3 ms", "Latency, max": "5 s"}, "greatest of 3 runs",
		},
		"an interruption": {
			repeat(1, "a", "complete", 1, 1, 1) + repeat(2, "a", "complete", 1, 1, 1, 1, 1) + repeat(3, "a", "interrupted", 9),
			2, map[string]string{"Throughput": "4", "Latency, max": "1 ms"}, "repeat 3 (interrupted)",
		},
		"an edited script": {
			repeat(1, "a", "complete", 1, 1, 1, 1) + repeat(2, "b", "complete", 1, 1, 1, 1, 1),
			0, map[string]string{"tps": "4 to 5"}, "they differ in script_hash.t",
		},
	} {
		inputs := map[string]string{"log": test.log}
		for _, format := range []string{"table", "json"} {
			inputs[format] = harness.Command(t, "bench-agg", "--format", format).Stdin(test.log).Run().WantStatus(test.status).Stdout
		}
		for form, input := range inputs {
			r := report(harness.Command(t, "bench-plot", "--format=html").Stdin(input).Run().WantStatus(test.status).Stdout)
			for label, want := range test.want {
				wantList(t, strings.Join([]string{name, form, label}, ", "), []string{r.headline(label)}, want)
			}
			r.wantText(t, test.text)
		}
	}
}

func TestALogWithItsArchiveIsRefused(t *testing.T) {
	t.Parallel()
	log, archive := harness.WriteFile(t, "base.log", repeat(1, "a", "complete", 1)), filepath.Join(t.TempDir(), "base.log.zst")
	harness.Command(t, "bench-agg", log, "-o", archive).MustRun()
	harness.Command(t, "bench-plot", log, archive).Run().WantStatus(1).WantStderr("run r1 is in ", "counted twice")
}
