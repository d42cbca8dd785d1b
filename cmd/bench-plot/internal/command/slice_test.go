package command

import (
	"fmt"
	"image/png"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/streamtest"
	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

func TestFromAndToCutFiguresChartsAndEvents(t *testing.T) {
	log := new(streamtest.Log).Open(stream.PhaseWarmup).Steady(0, 1, 1, ms).Close(1).Open(stream.PhaseRun).Steady(0, 2, 50, 9*ms).
		Event(1, stream.EventConnectionBack, "", 500*ms).Steady(2, 5, 4, ms).Event(3, stream.EventCheckpoint, "", 0).Steady(5, 7, 50, 9*ms).Close(7).String()
	for _, args := range []string{"--from=2 --to=5", "--from=2026-12-23T04:26:43Z --to=2026-12-23T04:26:46Z"} {
		page := plot(t, log, append(strings.Fields(args), "--format=html")...).stdout
		wantAll(t, page, "4 transactions a second for 3 s, with a p99 latency of 1 ms", `"head":"2 s to 3 s"`, `"head":"4 s to 5 s"`, `"head":"4.5 s"`, ">checkpoint<")
		if strings.Contains(page, "Outage of") || strings.Contains(page, ">warm-up<") || strings.Contains(page, `"head":"5.5 s"`) {
			t.Errorf("%s: the page has something from outside", args)
		}
	}
}

func TestTheClockPutsRunsWhereTheyHappened(t *testing.T) {
	log := new(streamtest.Log).Run(5, ms, "a=1").Run(7, ms, "a=2").String()
	wantAll(t, plot(t, log, "--clock", "--format=html").stdout, ">Time in UTC, from 2026-12-23<", ">04:26:42<",
		`"head":"2026-12-23 04:26:41.5","values":["5",""]`, `"head":"2026-12-23 04:26:42.5","values":["","7"]`)
}

func TestStepsDoNotLimitTheWindows(t *testing.T) {
	log := newRun().Steady(0, 1, 20, ms).Window(0, 1, "1: SELECT", ms).Close(1).String()
	wantAll(t, plot(t, log, "-i", "100ms", "--format=html").stdout, `"head":"0.05 s","values":["20"]`, "1: SELECT")
}

func TestAQuestionThatTheInputCannotAnswerIsRefused(t *testing.T) {
	log := new(streamtest.Log).Run(5, ms, "a=1").Run(7, ms, "a=2").String()
	for args, message := range map[string]string{
		"--compare b":             `no run has a label "b"`,
		"--compare a=3":           `has no value "3"`,
		"--chart trend":           "several invocations",
		"--from 9":                "no run has anything between --from and --to",
		"--from 2 --to 1":         "--to must be later",
		"-o out.jpg --format png": "writes no such files",
	} {
		t.Chdir(t.TempDir())
		got := plot(t, log, strings.Fields(args)...)
		if wantAll(t, got.stderr, message); got.status != cli.ExitUsage || got.stdout != "" {
			t.Errorf("%s: exit status %d", args, got.status)
		}
	}
}

func TestAComparisonOfFilesGetsTheFormatOfItsExtension(t *testing.T) {
	t.Chdir(t.TempDir())
	// The baseline is the file that is named first, though it is the newer.
	for name, log := range map[string]*streamtest.Log{"before": new(streamtest.Log).Wait(time.Hour).Run(5, ms), "after": new(streamtest.Log).Run(7, ms)} {
		if err := os.WriteFile(name, []byte(strings.ReplaceAll(log.String(), "r1", name)), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for name, start := range map[string]string{"cmp.html": "<!DOCTYPE html>", "cmp.SVG": "<svg ", "cmp.txt": "Throughput"} {
		plot(t, "", "before", "after", "-o", name)
		text, _ := os.ReadFile(name)
		if wantAll(t, string(text), "after against before", "assuming 10% noise"); !strings.HasPrefix(string(text), start) {
			t.Errorf("%s begins with %.20q", name, text)
		}
	}
}

func TestAPNGOfManyChartsIsBrokenIntoColumns(t *testing.T) {
	log := new(streamtest.Log)
	for i := range 8 {
		log.Run(5, ms, fmt.Sprint("clients=", i+1))
	}
	config, err := png.DecodeConfig(strings.NewReader(plot(t, log.String(), "--format=png", "--chart=heatmap", "--width=320").stdout))
	if err != nil || config.Height > 4096 || config.Width <= 640 {
		t.Errorf("the PNG is %d by %d: %v", config.Width, config.Height, err)
	}
}
