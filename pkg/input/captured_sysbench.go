package input

import (
	"regexp"
	"strconv"
	"strings"
)

const sysbenchTool = "sysbench"

var (
	sysbenchBanner   = regexp.MustCompile(`sysbench (\d\S*) \(using`)
	sysbenchProgress = regexp.MustCompile(`\[ (\d+)s \] thds: (\d+) [te]ps: (\S+)`)
	sysbenchTail     = regexp.MustCompile(`lat \(ms,(\d+)%\): (\S+)`)
)

// Figures that a summary has, and a run does not.
const (
	totalTime  = "total_time"
	queryCount = "queries"
)

func (t *transcript) readSysbench(line string) {
	if strings.Contains(line, "s ] thds: ") {
		t.readSysbenchProgress(line)
		return
	}
	switch {
	case strings.Contains(line, "sysbench ") && sysbenchBanner.MatchString(line): // prepare and cleanup print it too
		t.sysbenchVersion = sysbenchBanner.FindStringSubmatch(line)[1]
	case strings.Contains(line, "Running the test with following options"):
		note(t.begin(sysbenchTool).header.Versions, sysbenchTool, t.sysbenchVersion)
		t.checkpoint = false
	case strings.Contains(line, "SQL statistics:"), strings.Contains(line, "General statistics:"), strings.HasSuffix(line, "Throughput:"):
		if !t.isOpen(sysbenchTool) {
			t.begin(sysbenchTool)
		}
		if t.summary == nil {
			t.summary = figures{}
		}
	case !t.isOpen(sysbenchTool):
	case strings.Contains(line, "FATAL: "):
		t.open.aborted = true
	case strings.Contains(line, "Checkpoint report:"):
		t.checkpoint = true
	case t.summary != nil:
		t.readSysbenchSummary(line)
	default:
		header := &t.open.header
		note(header.Labels, "threads", after(line, "Number of threads: "))
		note(header.Labels, "rate", strings.TrimSuffix(after(line, "Target transaction rate: "), "/sec"))
		for _, test := range [][2]string{{"cpu", "Prime numbers limit"}, {"memory", "memory speed test"}, {"fileio", "Extra file open flags"}} {
			if strings.Contains(line, test[1]) {
				header.Settings["test"] = test[0]
			}
		}
	}
}

func (t *transcript) readSysbenchProgress(line string) {
	parts, tail := sysbenchProgress.FindStringSubmatch(line), sysbenchTail.FindStringSubmatch(line)
	if parts == nil || tail == nil {
		return
	}
	f := figures{}
	f.set("tps", parts[3], 1)
	f.set("ops_per_sec", after(line, "qps: "), 1)
	f.setPercentile(tail[1], tail[2])
	t.addTick(sysbenchTool, parts[1], f)
	if t.isOpen(sysbenchTool) && t.open.header.Labels["threads"] == "" {
		note(t.open.header.Labels, "threads", parts[2])
	}
}

// setPercentile passes over the 0 that stands for a histogram that is empty or off.
func (f figures) setPercentile(rank, milliseconds string) {
	if p, err := strconv.Atoi(rank); err == nil && p > 0 && p <= 100 && strings.Trim(milliseconds, "0.") != "" {
		f.set("p"+strconv.Itoa(p), milliseconds, millisecond)
	}
}

func (t *transcript) readSysbenchSummary(line string) {
	f := t.summary
	rate := strings.TrimPrefix(before(line, " per sec."), "(")
	switch {
	case strings.Contains(line, "transactions: "):
		f.set("tps", rate, 1)
	case strings.Contains(line, "queries: "):
		f.set("ops_per_sec", rate, 1)
		f.set(queryCount, after(line, "queries: "), 1)
	case strings.Contains(line, " percentile: "):
		f.setPercentile(strings.TrimRight(before(line, " percentile: "), "stndrh"), after(line, " percentile: "))
	}
	f.set("retries", after(line, "ignored errors: "), 1) // after each, the transaction starts again
	f.set(totalTime, strings.TrimSuffix(after(line, "total time: ")+after(line, "time elapsed: "), "s"), 1)
	f.set("ok", after(line, "total number of events: "), 1)
	f.set("min", after(line, "min: "), millisecond)
	f.set("mean", after(line, "avg: "), millisecond)
	f.set("max", after(line, "max: "), millisecond)
	if sum := after(line, "sum: "); sum != "" {
		if f["ok"] > 0 && f["mean"] < millisecond { // of which two decimals say too little
			f.set("mean", sum, millisecond/f["ok"])
		}
		t.endSysbenchSummary()
	}
}

// endSysbenchSummary adds a summary to the open run. Each checkpoint has one of
// its own, after which the counts start from 0 again.
func (t *transcript) endSysbenchSummary() {
	run, f := t.open, t.summary
	t.summary = nil
	seconds := f[totalTime] - float64(run.micros)/1e6
	if _, counted := f["ok"]; !counted || seconds <= 0 {
		return
	}
	if _, known := f["tps"]; !known {
		f["tps"] = f["ok"] / seconds
	}
	// The output does not name the test, but this tells the usual ones apart.
	if f[queryCount] > 0 && f["ok"] > 0 {
		run.header.Settings["queries_per_transaction"] = strconv.FormatFloat(f[queryCount]/(f["ok"]+f["retries"]/2), 'f', 0, 64)
	}
	delete(f, totalTime)
	delete(f, queryCount)
	run.conclude(f, seconds)
	if run.partial, t.checkpoint = t.checkpoint, false; !run.partial {
		t.open = nil
	}
}
