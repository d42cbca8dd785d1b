package options

import (
	"fmt"
	"slices"
	"time"

	"github.com/benchpipe/benchpipe/pkg/cli"
)

const defaultShardWait = time.Minute

// loadGroups returns the options of every generator, with ours for shards among them.
func (o *Options) loadGroups() []cli.Group {
	groups := o.Load.Groups()
	hosts := &groups[len(groups)-1]
	hosts.Options = append(hosts.Options, cli.Option{Long: "shard-wait", Arg: "DURATION", Set: cli.Parsed(&o.ShardWait, cli.ParsePositiveDuration),
		Help: "without --start-at, shards wait for each other before each run, at most this long (default: 1m)"})
	return groups
}

// Meeting reports whether there are shards that wait for each other. Those with
// --start-at keep to a timetable instead.
func (o *Options) Meeting() bool { return o.Load.Shard.Count > 1 && o.Load.StartAt.IsZero() }

// Leads reports whether this process does what only one of the shards may do.
func (o *Options) Leads() bool { return o.Load.Shard.Index == 0 }

// ClientIDs returns the numbers of this shard's clients, in order. A sweep deals
// them out in turn, so that the first few of each shard are together 0, 1, 2...
func (o *Options) ClientIDs() []int {
	first, count := o.Load.Share(slices.Max(o.Clients))
	step := 1
	if shard := o.Load.Shard; shard.Count > 1 && len(o.Clients) > 1 {
		first, step = shard.Index, shard.Count
	}
	ids := make([]int, count)
	for i := range ids {
		ids[i] = first + i*step
	}
	return ids
}

func (o *Options) shardRules() []rule {
	shards := o.Load.Shard.Count
	timetabled := shards > 1 && !o.Meeting()
	const remedy = "; without --start-at they wait for each other"
	return []rule{
		{o.Check && o.Suite == nil && shards > 1, "--check cannot be used with --shard: no shard knows what the others committed"},
		{o.Verify && shards > 1, "--verify cannot be used with --shard: run it from one host, with a short -t or -T"},
		{shards > slices.Min(o.Clients), fmt.Sprintf("-c is the total for all shards, so it must be at least %d", shards)},
		{timetabled && o.Sweeping() && o.Duration == 0, "--shard with a sweep or --repeat needs -T, so that the shards stay together" + remedy},
		{timetabled && o.BeforeEach != "", "--before-each cannot be used with shards that keep to a timetable" + remedy},
	}
}
