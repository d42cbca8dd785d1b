package run

import (
	"maps"
	"os"
	"slices"
	"syscall"
	"testing"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
	"github.com/benchpipe/benchpipe/e2e/internal/pgtest"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

func TestRepeatsDifferInTheirSeedAlone(t *testing.T) {
	t.Parallel()
	db := emptyDB(t)
	db.Exec("create table drawn (seed bigint, key bigint)")
	const script = "\\set key random(1, 1000000000000)\ninsert into drawn values (:random_seed, :key);"
	runs := recordings(t, scripted(t, db, script, "-c 2 -t 5 --repeat 3 --random-seed 7").MustRun().Stdout)
	var seeds []string
	for _, run := range runs {
		seeds = append(seeds, run.Settings["seed"])
		if delete(run.Settings, "seed"); !maps.Equal(run.Settings, runs[0].Settings) {
			t.Errorf("the settings %v became %v", runs[0].Settings, run.Settings)
		}
	}
	if got := db.Text("select count(distinct seed), count(distinct key) from drawn"); got != "3|30" || seeds[0] != "7" {
		t.Fatalf("the seeds %q gave seeds and keys %s, want 3|30", seeds, got)
	}
	scripted(t, db, script, "-c 2 -t 5 --random-seed", seeds[2]).MustRun()
	if got := db.Text("select count(*), count(distinct key) from drawn"); got != "40|30" {
		t.Errorf("the last repeat's seed did not replay it: rows and keys %s", got)
	}
}

func TestAnEditedScriptOrOtherOptionsAreNoRepeat(t *testing.T) {
	t.Parallel()
	db, path := emptyDB(t), harness.WriteFile(t, "q.sql", "")
	log := func(script, options string) string {
		pgtest.Must(t, os.WriteFile(path, []byte(script), 0o600))
		return benchRun(t, db, "-n -t 3 --repeat 2 -f", path).Env("PGOPTIONS=" + options).MustRun().Stdout
	}
	original := log("select 1;\n", "")
	for name, test := range map[string]struct {
		log  string
		want []int
	}{
		"saved on Windows": {log("\ufeffselect 1;\r\n\r\n", ""), []int{4}},
		"edited":           {log("select 2;\n", ""), []int{2, 2}},
		"other options":    {log("select 1;\n", "-c work_mem=64MB"), []int{2, 2}},
	} {
		output := harness.Command(t, "bench-agg", "--format", "json").Stdin(original + test.log).MustRun().Stdout
		var repeats []int
		for _, row := range harness.JSONRows[struct{ Runs int }](t, output, "repeats") {
			repeats = append(repeats, row.Runs)
		}
		if !slices.Equal(repeats, test.want) {
			t.Errorf("%s: configurations of %v runs, want %v:\n%s", name, repeats, test.want, output)
		}
	}
}

func TestRecordedOptionsHoldNoPassword(t *testing.T) {
	t.Parallel()
	const options = `-c app.Token=two\ words -c work_mem=8MB --app.peer=postgres://u:hush@h/d`
	run := onlyRecording(t, scripted(t, emptyDB(t), "select 1;", "-t 1").Env("PGOPTIONS="+options).MustRun().Stdout)
	if got, want := run.Settings["pgoptions"], "-c app.Token=*** -c work_mem=8MB --app.peer=postgres://u:***@h/d"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestALongerTrialKeepsItsSettings(t *testing.T) {
	t.Parallel()
	// p50 needs 20 samples, and a second at this rate has fewer.
	process := scripted(t, emptyDB(t), "select 1;", "-T 1 -R 12 --random-seed 1 --find-rate p50<1m").Start()
	process.WaitForStdout(`"trial":"3"`)
	process.Signal(syscall.SIGINT)
	trials := recordings(t, process.Wait().WantStatus(2).Stdout)
	short, long := trials[0], trials[1]
	if verdicts := short.eventsOf(stream.EventTrial); len(verdicts) != 1 || verdicts[0].Trial.Passed {
		t.Errorf("a trial of %d transactions has the verdicts %+v", len(short.transactions), verdicts)
	}
	if len(long.transactions) < 20 || long.Labels["rate"] != "12" || !maps.Equal(short.Settings, long.Settings) {
		t.Errorf("after %v came %v %v with %d transactions", short.Settings, long.Labels, long.Settings, len(long.transactions))
	}
}
