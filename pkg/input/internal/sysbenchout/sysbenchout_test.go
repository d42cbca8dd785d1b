package sysbenchout

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/benchpipe/benchpipe/pkg/input/internal/captured"
)

const header = "sysbench 1.0.20 (using system LuaJIT)\nRunning the test with following options:\nNumber of threads: 2\n"

func summaryOf(count, seconds int) string {
	return fmt.Sprintf("General statistics:\n total time: %d.0000s\n total number of events: %d\n"+
		"Latency (ms):\n min: 0.10\n avg: 2.00\n max: 9.00\n 95th percentile: 4.00\n sum: 200.00\n", seconds, count)
}

func read(text string) ([]*captured.Printout, error) {
	return captured.Format{Program{}}.Read(strings.NewReader(text), "out")
}

func TestCheckpointsAddUp(t *testing.T) {
	firstPart := header + "[ 2s ] Checkpoint report:\n" + summaryOf(100, 2)
	runs, err := read(firstPart + summaryOf(50, 3) + firstPart)
	if err != nil || len(runs) != 2 {
		t.Fatalf("got %d runs and the error %v", len(runs), err)
	}
	if whole := runs[0]; whole.Total.OK() != 150 || whole.TotalMicros != 3e6 || whole.Unfinished || whole.LacksHeader {
		t.Errorf("got %+v", whole)
	}
	if !runs[1].Unfinished {
		t.Error("a run that ends at a checkpoint passes for whole")
	}
}

func TestATrimmedRunDoesNotJoinTheOneBefore(t *testing.T) {
	cutShort, _, _ := strings.Cut(summaryOf(100, 2), "Latency")
	runs, err := read(header + cutShort + summaryOf(70, 2) + summaryOf(80, 2))
	if err != nil || len(runs) != 3 {
		t.Fatalf("got %d runs and the error %v", len(runs), err)
	}
	if runs[0].Total != nil || runs[1].Total.OK() != 70 || !runs[1].LacksHeader || runs[2].Total.OK() != 80 {
		t.Errorf("got %+v, %+v and %+v", runs[0], runs[1], runs[2])
	}
}

func TestAnOldVersionIsRefused(t *testing.T) {
	for _, text := range []string{"sysbench 0.4.12:  multi-threaded system evaluation benchmark\n", "OLTP test statistics:\n"} {
		if _, err := read(text); !errors.Is(err, errTooOld) {
			t.Errorf("%q: got the error %v", text, err)
		}
	}
}
