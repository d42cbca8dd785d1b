package command

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/benchpipe/benchpipe/pkg/stream"
)

const plainLog = "0 1 1689 0 1798000000 343535 7\n0 2 skipped 0 1798000000 343836 9\n1 1 165 1 1798000001 4459 0\n"

func TestALogThatWentThroughASpreadsheet(t *testing.T) {
	t.Parallel()
	const header = "client_id transaction_no time script_no time_epoch time_us schedule_lag\n"
	want := agg(t, plainLog, asJSON, "--seventh-column=lag").exits(0).total()
	commas := strings.ReplaceAll(header+plainLog, " ", ",")
	for how, text := range map[string]string{
		"commas":             commas,
		"semicolons, a mark": "\ufeff" + strings.ReplaceAll(commas, ",", ";"),
		"tabs":               strings.ReplaceAll(commas, ",", "\t"),
		"exponents":          strings.ReplaceAll(commas, "1689", "1.689E+03"),
		"blanks":             header + plainLog,
		"CR":                 strings.ReplaceAll(commas, "\n", "\r"),
		"title, empty rows":  "Friday's run,,\n,,,\n" + strings.ReplaceAll(commas, "\n", ",,\r\n") + ",,,,\n",
		"quotes":             `"` + strings.NewReplacer(",", `","`, "\n", "\"\n\"").Replace(strings.TrimSpace(commas)) + `"`,
		"moved columns": "note;Time;client_id;transaction_no;script_no;time_epoch;time_us;schedule_lag\n" +
			"\"a; b\";1689,00;0;1;0;1798000000;343535;7\n;skipped;0;2;0;1798000000;343836;9\n;165;1;1;1;1798000001;4459;0\n",
	} {
		equal(t, how, agg(t, text, asJSON).exits(0).total(), want)
	}
	agg(t, strings.ReplaceAll("a b c d e f g\n"+plainLog, " ", ","), asJSON).exits(0, "seventh column").wantOK("total", 2)
	agg(t, strings.ReplaceAll(commas, "1798000000", "1.798E+09")).exits(1, "standard input:2", "without separators or exponents")
	agg(t, strings.ReplaceAll(commas, "1689", `"1,689"`)).exits(1, "standard input:2", "without separators or exponents")
}

func TestCREndsALine(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	log := write(t, dir, "a.log", strings.ReplaceAll(plainLog, "\n", "\r"))
	run := write(t, dir, "b.log", strings.ReplaceAll(steady("r", 2, 5, time.Millisecond).at(9).String(), "\n", "\r"))
	agg(t, "", asJSON, log, run).exits(0).wantOK("total", 2, 10)
}

func TestOldAggregatedLogsCountTheSkippedTwice(t *testing.T) {
	t.Parallel()
	const log = "1798000000 13 180000 5718024756 11359 40163 109502 2687006210 166 29519 7\n1798000001 30 120000 3700000000 22152 46301 0 0 0 0 26\n"
	total := agg(t, log, asJSON).exits(0).total()
	equal(t, "ok, skipped and mean", []float64{float64(total.OK), float64(total.Skipped), total.Latency["mean"]}, []float64{10, 33, 30})
}

func TestAnUnknownLagIsNotZero(t *testing.T) {
	t.Parallel()
	agg(t, plainLog, "--slowest=1").exits(0).prints("1.689 - 0.343535")
	agg(t, plainLog, "--slowest=1", asJSON).exits(0).prints(`"latency_ms":1.689,"lag_ms":null`)
}

func TestASliverJoinsTheWindowBeforeIt(t *testing.T) {
	t.Parallel()
	late := func(r run) run {
		r.micros += 1000
		r.transactions = append(r.transactions, stream.Transaction{EndMicros: r.micros - 1, Name: "a", Latency: time.Second})
		return r
	}
	text := late(steady("a", 2, 100, time.Millisecond)).String()
	archive := agg(t, text, "--format=stream").exits(0).stdout
	for _, input := range []string{text, archive} {
		last := agg(t, input, asJSON, "-i1").exits(0).wantOK("window", 100, 101).lines("window")[1]
		equal(t, "seconds and max", []float64{last.Secs, last.Latency["max"]}, []float64{1.001, 1000})
	}
	dir, other := t.TempDir(), steady("b", 2, 100, time.Millisecond)
	other.StartMicros += 20_000
	agg(t, "", asJSON, "--merge", "-i1", write(t, dir, "a", text), write(t, dir, "b", other.String())).exits(0).wantOK("window", 198, 203)

	stalled := steady("a", 1, 100, time.Millisecond)
	stalled.micros += second
	agg(t, late(stalled).String(), asJSON, "-i1").exits(0).wantOK("window", 100, 0, 1)
}

func TestArchivesSideBySideAreAllRead(t *testing.T) {
	t.Parallel()
	dir, args := t.TempDir(), []string{asJSON, "--merge", "-i1"}
	for i := range 40 {
		args = append(args, write(t, dir, fmt.Sprint(i, ".zst"), compress(t, ".zst", steady(fmt.Sprint("r", i), 2, 500, time.Millisecond).String())))
	}
	agg(t, "", args...).exits(0).wantOK("window", 20_000, 20_000)
}

func TestASampledLogIsNotReadAsAWholeOne(t *testing.T) {
	t.Parallel()
	var log string
	for i := range 20 {
		log += fmt.Sprintf("%d %d 412 0 1798000000 %d\n", i%2, 1+i/2*100, i*1000)
	}
	agg(t, log).exits(1, "is sampled", "about 0.01 of", "--sampling-rate")
	agg(t, log, "--skip-bad").exits(1, "is sampled")
	agg(t, log, asJSON, "--sampling-rate=0.01").exits(0).wantOK("total", 2000)
	agg(t, log, asJSON, "--sampling-rate=1").exits(0).wantOK("total", 20)
	if archive := agg(t, log, "--format=stream").exits(1).stdout; strings.Contains(archive, "#end") {
		t.Errorf("its archive looks whole:\n%s", archive)
	}
}

func TestShardsWithDifferentWorkAreRefused(t *testing.T) {
	t.Parallel()
	part := func(index int, fingerprint *stream.Fingerprint, setting, value string) string {
		r := steady("r", 1, 10, time.Millisecond)
		r.Shard = &stream.Shard{Index: index, Count: 2}
		r.Fingerprint = fingerprint
		r.Settings = map[string]string{setting: value}
		return r.String()
	}
	work := &stream.Fingerprint{Scripts: "a", Load: "b"}
	agg(t, part(0, work, "host", "db1")+part(1, work, "host", "db2"), asJSON).exits(0).wantOK("total", 20)
	other := &stream.Fingerprint{Scripts: "c", Load: "d"}
	agg(t, part(0, work, "host", "db1")+part(1, other, "host", "db1"), "--skip-bad").exits(1, "different scripts and load options", "shard 1")
	agg(t, shard(0, 2)+shard(1, 3)).exits(1, "different numbers of shards")

	// Older streams have no fingerprint.
	for setting, what := range map[string]string{"script_hash.a": "scripts", "define.n": "variables", "set.jit": "targets", "duration": "load options"} {
		agg(t, part(0, nil, setting, "1")+part(1, nil, setting, "2")).exits(1, "different "+what)
	}
	for _, setting := range []string{"host", "database", "threads", "server.work_mem"} {
		agg(t, part(0, nil, setting, "1")+part(1, nil, setting, "2")).exits(0)
	}
}

func TestAnExperimentThatWasKilledBetweenRunsIsIncomplete(t *testing.T) {
	t.Parallel()
	made := func(id string, second int64, invocation string, moreFollow bool) string {
		keys := fmt.Sprintf("#end\t{\"invocation\":%q,\"more_follow\":%t,", invocation, moreFollow)
		return strings.Replace(steady(id, 1, 10, time.Millisecond).at(second, "name", id).String(), "#end\t{", keys, 1)
	}
	killed := made("a", 0, "x", true) + made("b", 5, "x", true)
	last := made("c", 10, "x", false)
	const message = "more runs were to follow run b"
	agg(t, killed+last).exits(0)
	agg(t, last+killed).exits(0)
	agg(t, killed, asJSON).exits(2, message).wantOK("total", 10, 10)
	agg(t, killed+made("d", 10, "y", false)).exits(2, message)
	agg(t, agg(t, killed, "--format=stream").exits(2).stdout).exits(2, message)
	excerpt := agg(t, killed+last, "--format=stream", "--where=run=a").exits(0).stdout
	agg(t, excerpt, asJSON).exits(0).wantOK("total", 10)
}
