package input

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

var (
	pgbenchBanner = regexp.MustCompile(`(pgbench|bench-run) \((\d.*?)(?:, server (.*))?\)$`)
	clientAborted = regexp.MustCompile(`client \d+ (script \d+ )?aborted`)
)

// readPgbench reports whether a line was taken as pgbench's.
func (t *transcript) readPgbench(line string) bool {
	switch {
	case strings.Contains(line, "progress: ") && strings.Contains(line, " tps, lat "):
		t.addTick(pgbenchTool, after(line, "progress: "), pgbenchProgress(line))
	case strings.HasSuffix(line, ")") && pgbenchBanner.MatchString(line):
		parts, versions := pgbenchBanner.FindStringSubmatch(line), t.begin(pgbenchTool).header.Versions
		note(versions, pgbenchTool, parts[2])
		note(versions, "server", cmp.Or(parts[3], parts[2])) // it is named only if it differs
	case strings.Contains(line, "transaction type: "):
		if !t.isOpen(pgbenchTool) || t.summary != nil {
			t.begin(pgbenchTool)
		}
		_, script, _ := strings.Cut(line, "transaction type: ")
		note(t.open.header.Settings, "scripts", script)
		t.summary = figures{}
	case strings.Contains(line, "Run was aborted") && t.runs != nil:
		t.runs[len(t.runs)-1].aborted = true
	case strings.Contains(line, " aborted") && clientAborted.MatchString(line):
		if !t.isOpen(pgbenchTool) || t.summary != nil {
			t.begin(pgbenchTool)
		}
		t.open.aborted = true
	case t.isOpen(pgbenchTool) && t.summary != nil:
		t.readPgbenchSummary(line)
		return false // it may also be the first of sysbench's
	default:
		return false
	}
	return true
}

func pgbenchProgress(line string) figures {
	f := figures{"failed": 0, "skipped": 0, "retries": 0} // each is printed if it can be more
	f.set("tps", before(line, " tps,"), 1)
	f.set("mean", after(line, ", lat "), millisecond)
	f.set("stddev", after(line, " stddev "), millisecond)
	f.set("lag_mean", after(line, ", lag "), millisecond)
	for _, name := range []string{"failed", "skipped", "retries"} {
		f.set(name, before(line, " "+name), 1)
	}
	return f
}

// Figures that a summary has, and a run does not.
const (
	planned       = "planned"
	tpsConnecting = "tps_connecting" // before version 14: with the time to connect
)

func (t *transcript) readPgbenchSummary(line string) {
	f, settings := t.summary, t.open.header.Settings
	if _, script, found := strings.Cut(line, "SQL script "); found {
		_, script, _ = strings.Cut(script, ": ")
		settings["scripts"] = strings.TrimPrefix(settings["scripts"]+","+script, "multiple scripts,")
	} else if weight := after(line, "- weight: "); weight != "" {
		settings["scripts"] += "@" + weight
	}
	if _, past := f["tps"]; past { // what follows describes single scripts
		return
	}
	for _, setting := range [][2]string{
		{"scale", "scaling factor: "}, {"protocol", "query mode: "}, {"clients", "number of clients: "}, {"threads", "number of threads: "},
		{"max_tries", "maximum number of tries: "}, {"transactions", "number of transactions per client: "},
		{"partition_method", "partition method: "}, {"partitions", "partitions: "},
	} {
		note(settings, setting[0], after(line, setting[1]))
	}
	note(t.open.header.Labels, "clients", settings["clients"])
	if seconds := after(line, "duration: "); seconds != "" && strings.HasSuffix(line, " s") {
		settings["duration"] = seconds + "s"
	}
	if limit := before(line, " ms latency limit"); limit != "" {
		settings["latency_limit"] = limit + "ms"
	}
	done, all, _ := strings.Cut(after(line, "actually processed: "), "/")
	f.set("ok", done, 1)
	f.set(planned, all, 1)
	f.set("failed", after(line, "number of failed transactions: "), 1)
	f.set("skipped", after(line, "number of transactions skipped: "), 1)
	f.set("retries", after(line, "total number of retries: "), 1)
	f.set("stddev", after(line, "latency stddev = "), millisecond)
	switch {
	case strings.Contains(line, "(including failures)"): // our mean is of the successes
	case strings.Contains(line, "rate limit schedule lag: "):
		f.set("lag_mean", after(line, " avg "), millisecond)
		f.set("lag_max", after(line, "(max "), millisecond)
		settings["paced"] = "true"
	case strings.Contains(line, "(including connections establishing)"):
		f.set(tpsConnecting, after(line, "tps = "), 1)
	case strings.Contains(line, "tps = ") && strings.HasSuffix(line, ")"):
		f.set("tps", after(line, "tps = "), 1)
		if strings.Contains(line, "(including reconnection times)") {
			settings["connect"] = "true"
		}
	default:
		f.set("mean", after(line, "latency average = "), millisecond)
	}
}

// endPgbenchSummary concludes the open run, if it has a whole summary by now.
func (t *transcript) endPgbenchSummary() {
	if !t.isOpen(pgbenchTool) || t.summary == nil {
		return
	}
	run, f := t.open, t.summary
	t.open, t.summary = nil, nil
	ok, counted := f["ok"]
	if _, whole := f["tps"]; !counted || ok > 0 && !whole { // without a transaction, pgbench stops at the count
		return
	}
	if _, since15 := f["failed"]; !since15 && ok > 0 && f["skipped"] > 0 {
		f["lag_mean"] *= (ok + f["skipped"]) / ok // it was divided by the skipped ones too
	}
	if slower := f[tpsConnecting]; slower > 0 && slower < 0.9*f["tps"] {
		run.caveat = fmt.Sprintf("its tps leaves out the time to connect; with that, as it counts under -C, pgbench gave %.1f", slower)
	}
	run.aborted = run.aborted || ok+f["failed"]+f["skipped"] < f[planned]
	delete(f, planned)
	delete(f, tpsConnecting)
	for _, name := range []string{"tps", "failed", "skipped", "retries"} {
		f[name] += 0 // each is printed if it can be more
	}
	seconds, _ := strconv.ParseFloat(strings.TrimSuffix(run.header.Settings["duration"], "s"), 64)
	run.conclude(f, max(0, seconds))
}
