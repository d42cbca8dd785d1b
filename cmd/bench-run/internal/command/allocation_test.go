package command

import (
	"io"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/wiretest"
	"github.com/benchpipe/benchpipe/pkg/cli"
)

// clientAllocations counts what the clients and their scheduler have allocated
// so far, but for the pages of histograms, of which there is a fixed number.
func clientAllocations(t *testing.T) (count int64) {
	runtime.GC() // publishes the profile
	records := make([]runtime.MemProfileRecord, 1<<14)
	n, complete := runtime.MemProfile(records, true)
	if !complete {
		t.Fatalf("the profile has %d records", n)
	}
	for _, record := range records[:n] {
		var stack string
		for frames, more := runtime.CallersFrames(record.Stack()), true; more; {
			var frame runtime.Frame
			frame, more = frames.Next()
			stack += frame.Function + " "
		}
		if strings.Contains(stack, "/internal/sched.") && !strings.Contains(stack, "/stats.(*Histogram).") {
			count += record.AllocObjects
		}
	}
	return count
}

func TestTransactionsDoNotAllocate(t *testing.T) {
	const statements = `\set a random(1, 100000) * :scale + hash(:client_id) % 7
		\set b random_gaussian(1, 100, 2.5) / 3.0
		\if :a > 50
		select :a, :b \gset
		\endif
		select :n;
		`
	const application = `\dataset people people.csv
		\for i 1, 2
		\pick people
		\set text lpad(substr(:name || :i || 1.5, 2), 9, '.') || now() || uuidv4() || uuidv7() || random_pattern('#@')
		\set table random_choice('a', 'b') || random_string(0, 1, 'é')
		select :'text', :'born' from :"table";
		\assert :ROW_COUNT >= 0 and length(:text) > sequence() % 9 and :name < 'z' and :score > 0 and :name <> :born
		\endfor
		\think 0`
	const pipeline = "\\startpipeline\nselect :a;\nselect :b;\n\\endpipeline\n"
	defer func(rate int) { runtime.MemProfileRate = rate }(runtime.MemProfileRate)
	runtime.MemProfileRate = 1
	connInfo := wiretest.Listen(t, func(string) wiretest.Reply { return wiretest.Reply{Row: []string{"42"}} })
	t.Chdir(t.TempDir())
	if err := os.WriteFile("people.csv", []byte("name,born,score\nAda,1815-12-10,1.5\nO'Neil,1888-10-16,7\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for options, script := range map[string]string{
		"-M simple -r":                      statements,
		"-M extended -l":                    statements + pipeline,
		"-M prepared --stream window":       statements + pipeline,
		"-M simple":                         application,
		"-M prepared":                       application,
		"-R 20000 --reconnect --timeout 1m": statements,
	} {
		if err := os.WriteFile("script", []byte(script), 0o600); err != nil {
			t.Fatal(err)
		}
		var stderr strings.Builder
		env := &cli.Env{Program: "bench-run", Stdout: io.Discard, Stderr: &stderr,
			Args: append(strings.Fields(options+" -n -f script -D n=0 -c 2 -t 1000"), connInfo)}
		before := clientAllocations(t)
		if New(env).Execute(t.Context(), env) != 0 {
			t.Fatal(stderr.String())
		}
		// Starting and growing the buffers takes some; one a transaction would be 2000.
		if count := clientAllocations(t) - before; count == 0 || count > 250 {
			t.Errorf("%s: %d allocations", options, count)
		}
	}
}
