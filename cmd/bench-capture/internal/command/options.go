package command

import (
	"github.com/benchpipe/benchpipe/cmd/bench-capture/internal/pglog"
	"github.com/benchpipe/benchpipe/cmd/bench-capture/internal/traffic"
	"github.com/benchpipe/benchpipe/pkg/cli"
)

type options struct {
	folder  string
	prefix  *pglog.Prefix // nil for any well-known one
	filter  traffic.Filter
	sample  int
	noTrace bool
}

func newOptions() *options { return &options{sample: 100_000} }

func (o *options) groups() []cli.Group {
	f := &o.filter
	add := func(names *[]string) func(string) error {
		return func(name string) error {
			*names = append(*names, name)
			return nil
		}
	}
	return []cli.Group{
		{Title: "Input and output options", Options: []cli.Option{
			{Long: "output", Short: 'o', Arg: "DIR", Help: "the suite's folder, which must not exist", Set: cli.Text(&o.folder)},
			{Long: "prefix", Arg: "FORMAT", Help: "the server's log_line_prefix, if it is not a well-known one", Set: cli.Parsed(&o.prefix, pglog.ParsePrefix)},
			{Long: "sample", Arg: "NUM", Help: "keep the values of at most this many transactions for each script (default: 100000)",
				Set: cli.Parsed(&o.sample, cli.IntIn(1, 1_000_000))},
			{Long: "no-trace", Help: "write only the scripts, without the trace for --replay", Set: cli.Switch(&o.noTrace)},
		}},
		{Title: "Filter options", Options: []cli.Option{
			{Long: "database", Arg: "NAME", Help: "keep only this database (repeatable)", Set: add(&f.Databases)},
			{Long: "user", Arg: "NAME", Help: "keep only this user (repeatable)", Set: add(&f.Users)},
			{Long: "application", Arg: "NAME", Help: "keep only this application_name (repeatable)", Set: add(&f.Applications)},
			{Long: "from", Arg: "TIME", Help: "skip transactions that began before this time, as in '2030-01-31 09:00'", Set: cli.Parsed(&f.From, traffic.ParseMoment)},
			{Long: "to", Arg: "TIME", Help: "skip transactions that began at or after this time", Set: cli.Parsed(&f.To, traffic.ParseMoment)},
			{Long: "read-only", Help: "keep only transactions that do not write", Set: cli.Switch(&f.ReadOnly)},
		}},
	}
}
