package options

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/client"
	"github.com/benchpipe/benchpipe/pkg/cli"
)

// parse reads a command line. The workload is nil if it was refused.
func parse(t *testing.T, dialect func(*cli.Env) Dialect, line string) (o *Options, workload *client.Workload, messages string) {
	var stderr strings.Builder
	env := &cli.Env{Program: "tool", Args: strings.Fields(line), Stdin: strings.NewReader("select 1;"), Stderr: &stderr}
	o = New(env, dialect(env))
	command := cli.Command{Groups: o.Groups(nil), Run: func(_ context.Context, operands []string) (err error) {
		workload, err = o.Resolve(operands)
		return err
	}}
	if command.Execute(t.Context(), env) != cli.ExitOK {
		workload = nil
	}
	return o, workload, stderr.String()
}

func bareDialect(*cli.Env) Dialect { return Dialect{Advise: func(string, ...any) {}} }

func TestDefaults(t *testing.T) {
	o, workload, messages := parse(t, FullDialect, "")
	if workload == nil || !slices.Equal(workload.Names(), []string{TPCB}) {
		t.Fatal(workload, messages)
	}
	if !slices.Equal(o.Clients, []int{1}) || o.Transactions != 10 || o.MaxTries != 1 || o.Grace != 10*time.Second || o.Sweeping() {
		t.Errorf("%+v", o)
	}
}

func TestValuesArrive(t *testing.T) {
	o, workload, messages := parse(t, FullDialect, "-c1,8 -R 2.5,1e3 -T 3 -L 1.5 -D a=b=c --random-seed=-1 --probe host -b sel@3 -f -@2 mydb")
	if workload == nil {
		t.Fatal(messages)
	}
	got := fmt.Sprintln(o.Clients, o.Rates, o.Duration, o.Transactions, o.LatencyLimit, o.Variables, o.Seed,
		o.ProbeHost, o.ProbeServer, workload.Names(), workload.TotalWeight(), o.Target.Database)
	if want := "[1 8] [2.5 1000] 3s 0 1.5ms [{a b=c}] 18446744073709551615 true false [select-only -] 5 mydb\n"; got != want {
		t.Errorf("got  %swant %s", got, want)
	}
}

func TestRefusalsNameTheCause(t *testing.T) {
	for line, want := range map[string]string{
		"-c 0":                                  "-c/--client must be in range 1..2147483647",
		"-c 1,x -T 1":                           `invalid value "x" for option -c/--client`,
		"-R 0":                                  `invalid rate limit: "0"`,
		"-M Simple":                             "invalid query mode",
		"-D a":                                  "invalid variable definition",
		"-b sel@-1":                             "weight specification out of range",
		"-b sel@0":                              "total script weight must not be zero",
		"-f absent.sql":                         `could not open file "absent.sql": No such file or directory`,
		"--random-seed=soon":                    "unrecognized random seed option",
		"--probe none,host":                     "none cannot be combined",
		"one two":                               `too many command-line arguments (first is "two")`,
		"-F 90":                                 "cannot be used in benchmarking mode",
		"-t 1 -T 1":                             "not both",
		"--sampling-rate 0.1":                   "only when logging transactions",
		"-l -T 5 --aggregate-interval 2":        "must be a multiple",
		"--max-tries 0":                         "unlimited number of transaction tries",
		"-c 1,2":                                "a sweep needs -T or -t",
		"-l --repeat 2":                         "cannot tell several runs apart",
		"--find-rate p99<1ms":                   "--find-rate needs -T",
		"--target a=x --target a=y":             `two targets are named "a"`,
		"--target a=x mydb":                     "there can be no DBNAME",
		"--vary work_mem=1,2 --set WORK_MEM=3":  "both --set and --vary",
		"--vary Work_Mem=1,2 --vary work_mem=3": "already in use",
		"--vary @a.b=1,2 --vary @a_b=3":         "already in use",
		"--vary @target=1,2 --target a=x":       "already in use",
		"--vary @job=1,2 --label job=x":         "already in use",
		"--set user=postgres":                   "no server setting",
		"-M simple,simple":                      "given twice",
		"-l -M simple,prepared":                 "cannot tell several runs apart",
		"-c 4,1 -T 1 --shard 0/2":               "must be at least 2",
		"--shape 1s@5 -T 1":                     "cannot be used with -R, -T or -t",
		"--shape 1s@5 --find-rate p99<1ms":      "cannot be used with --shape",
		"--check -N":                            "--check needs the built-in tpcb-like script",
	} {
		if _, workload, messages := parse(t, FullDialect, line); workload != nil || !strings.Contains(messages, want) {
			t.Errorf("%s: got %q, want a refusal with %q", line, messages, want)
		}
	}
}

func TestOnlyShardsThatMeetCanWaitForEachOther(t *testing.T) {
	for line, want := range map[string]string{"--before-each true": "keep to a timetable", "--repeat 2 -t 5": "needs -T"} {
		line += " -c 2 --shard 0/2 --run-id both"
		if _, _, messages := parse(t, FullDialect, line); messages != "" {
			t.Errorf("%s: %s", line, messages)
		}
		line += " --start-at " + time.Now().Add(time.Hour).Format(time.RFC3339)
		if _, _, messages := parse(t, FullDialect, line); !strings.Contains(messages, want) {
			t.Errorf("%s: got %q, want a refusal with %q", line, messages, want)
		}
	}
}

func TestADialectOffersOnlyWhatItHas(t *testing.T) {
	for _, c := range []struct{ line, full, bare string }{
		{"-c 1,2 -T 1", "", `invalid value "1,2"`},
		{"--repeat 2", "", "unrecognized option"},
		{"-M simple,prepared", "", "invalid query mode"},
		{"--vary @a=1,2", "", "unrecognized option"},
		{"--shape 1s@5", "", "unrecognized option"},
		{"--warmup 2", "", "unrecognized option"},
		{"--fill 90", "unrecognized option", "cannot be used in benchmarking mode"},
		{"-R 5k", "warning: -R 5k is read as 5", ""},
	} {
		_, _, full := parse(t, FullDialect, c.line)
		_, _, bare := parse(t, bareDialect, c.line)
		if !strings.Contains(full, c.full) || !strings.Contains(bare, c.bare) || (full == "") != (c.full == "") || (bare == "") != (c.bare == "") {
			t.Errorf("%s: got %q and %q, want %q and %q", c.line, full, bare, c.full, c.bare)
		}
	}
}
