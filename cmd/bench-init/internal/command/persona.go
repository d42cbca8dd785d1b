package command

import (
	"strings"

	"github.com/benchpipe/benchpipe/cmd/bench-init/internal/progress"
	"github.com/benchpipe/benchpipe/pkg/cli"
)

// A persona is all that depends on the name that the program was started
// under. No other code looks at that name.
type persona struct {
	moreOptions   func(*options) []cli.Option
	terminalStyle progress.Style
	abortStatus   int // after an interrupt or a lost connection
	suites        bool
	utf8          bool // the client encoding is UTF-8 by default, and not the database's
	allNotices    bool // see loader.Loader
}

func choosePersona(env *cli.Env) persona {
	if env.Program == "pgbench" { // bench-run, started under that name, has handed over its -i
		return persona{moreOptions: (*options).otherPgbenchOptions, terminalStyle: progress.Lines, abortStatus: cli.ExitUsage, allNotices: true}
	}
	return persona{moreOptions: (*options).ownOptions, terminalStyle: progress.Bar, abortStatus: cli.ExitIncomplete, suites: true, utf8: true}
}

// benchmarkingOptions are pgbench's options that -i rules out: the long name,
// any letter after a slash, and = if it takes a value.
const benchmarkingOptions = `builtin/b= file/f= skip-some-updates/N select-only/S
	client/c= connect/C define/D= jobs/j= log/l latency-limit/L= protocol/M= progress/P=
	report-per-command/r rate/R= transactions/t= time/T= vacuum-all/v
	aggregate-interval= continue-on-error exit-on-abort failures-detailed log-prefix= max-tries=
	progress-timestamp random-seed= sampling-rate= verbose-errors`

// otherPgbenchOptions returns the rest of pgbench's options, so that they are
// refused in its words and abbreviations are as ambiguous as they are there.
func (o *options) otherPgbenchOptions() []cli.Option {
	options := []cli.Option{{Long: "debug", Help: "has no effect on initialization", Set: ignore}}
	for spec := range strings.FieldsSeq(benchmarkingOptions) {
		names, takesValue := strings.CutSuffix(spec, "=")
		long, letter, _ := strings.Cut(names, "/")
		option := cli.Option{Long: long, Help: "not with -i", Set: cli.Switch(&o.benchmarking)}
		if letter != "" {
			option.Short = rune(letter[0])
		}
		if takesValue {
			option.Arg = "VALUE"
		}
		options = append(options, option)
	}
	return options
}
