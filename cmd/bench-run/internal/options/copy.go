package options

import "github.com/benchpipe/benchpipe/pkg/cli"

func (e *Experiment) copyOptions() []cli.Option {
	return []cli.Option{
		{Long: "copy", Set: cli.Switch(&e.Copy), Help: "give each run its own copy of the database, and remove it afterwards (default with --replay)"},
		{Long: "in-place", Set: cli.Switch(&e.inPlace), Help: "run on the database itself, even with --replay"},
	}
}

// CopyByDefault turns --copy on, unless --in-place was given. A work that
// wants that calls it before the options' rules are checked.
func (e *Experiment) CopyByDefault() { e.Copy = e.Copy || !e.inPlace }

func (o *Options) copyRules() []rule {
	timetabled := o.Load.Shard.Count > 1 && !o.Meeting()
	return []rule{
		{o.Copy && o.inPlace, "--copy and --in-place contradict each other"},
		{o.Copy && timetabled, "--copy cannot be used with shards that keep to a timetable; without --start-at they wait for each other"},
	}
}
