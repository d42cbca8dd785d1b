package queries

import (
	"fmt"
	"strings"
	"testing"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
)

func TestTheBackgroundRunsBesideEachRunAndIsCountedApart(t *testing.T) {
	t.Parallel()
	db := newDB(t, "create sequence reports")
	// Each order waits for a report, or for its own patience to end, and says which it was.
	orders := harness.WriteFile(t, "orders.sql", `select nextval('reports') as first \gset
		\for try 1, 20 * :patience
			select nextval('reports') - :first - :try > 0 as seen \gset
			\if not :seen
				\sleep 5 ms
			\endif
		\endfor
		select (nextval('reports') - :first > 20 * :patience + 1)::int as beside \gset
		\metric beside :beside`)
	report := harness.WriteFile(t, "report.sql", "select nextval('reports') + :step, pg_sleep(0.002)")
	stream := benchRun(t, db, "-nf", orders, "-t", "1", "-D", "patience=3", "-D", "step=1", "--background", report+":0,2").
		WantStatus(0).WantStderr("in the background").Stdout

	totals := linesOf(t, "total", stream)
	if len(totals) != 2 {
		t.Fatalf("got %+v", totals)
	}
	for _, total := range totals {
		if hadCompany := total.Metrics["beside"].Mean == 1; total.OK != 1 || hadCompany != (total.Labels["background"] == "2") {
			t.Errorf("got %+v", total)
		}
	}
	beside := linesOf(t, "total", stream, "--phase=background")
	if len(beside) != 1 || beside[0].OK == 0 || beside[0].Labels["clients"] != "2" || beside[0].Labels["foreground_clients"] != "1" {
		t.Errorf("the background has %+v", beside)
	}
	if comparisons := linesOf(t, "comparison", stream, "--compare=background"); len(comparisons) != 1 || comparisons[0].Phase != "run" {
		t.Errorf("got %+v", comparisons)
	}
}

func TestTheBackgroundIsComparedApartAndCutOffAtTheEnd(t *testing.T) {
	t.Parallel()
	orders := harness.WriteFile(t, "orders.sql", "select pg_sleep(0.05)")
	reports := folderOf(t, map[string]string{"a.sql": "select 1", "b.sql": "select pg_sleep(600)"})
	stream := benchRun(t, newDB(t, ""), "-nf", orders, "-t", "4", "--vary", "work_mem=4MB,8MB", "--background", reports+":1").WantStatus(0).Stdout
	if comparisons := linesOf(t, "comparison", stream, "--compare=work_mem", "--phase=background"); len(comparisons) == 0 || comparisons[0].Phase != "background" {
		t.Errorf("got %+v", comparisons)
	}
}

func TestARunEndsWhenItsBackgroundAborts(t *testing.T) {
	t.Parallel()
	orders := harness.WriteFile(t, "orders.sql", "select pg_sleep(0.01)")
	broken := harness.WriteFile(t, "broken.sql", "select 1 / 0")
	run := benchRun(t, newDB(t, ""), "-nf", orders, "-T", "30", "--background", broken+":1").WantStatus(2).WantStderr("division by zero", "in the background")
	benchAgg(t, run.Stdout).WantStatus(2)
}

func TestARunIsWarnedOfAFailingBackground(t *testing.T) {
	t.Parallel()
	db := newDB(t, "create sequence calls")
	orders := harness.WriteFile(t, "orders.sql", "select pg_sleep(0.5)")
	oneOfMany := map[string]string{"a.sql": "select 1 / 0"}
	for i := range 30 {
		oneOfMany[fmt.Sprintf("b%d.sql", i)] = "select 1"
	}
	for background, want := range map[string]string{
		harness.WriteFile(t, "mostly.sql", "select 1 / (nextval('calls') % 4 = 1)::int"): "transactions failed, so the server did not have the load",
		folderOf(t, oneOfMany): "of the background always failed",
	} {
		run := benchRun(t, db, "-nf", orders, "-t", "1", "--continue-on-error", "--background", background+":1").WantStatus(0).WantStderr(want)
		if totals := benchAgg(t, run.Stdout, "--format=json").Stdout; !strings.Contains(totals, want) {
			t.Errorf("the main run lacks the warning: %s", totals)
		}
	}
}
