package input

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/benchpipe/benchpipe/pkg/stream"
)

// shardsListed is the most that one message names.
const shardsListed = 8

func (r *Run) shardCount() int {
	if r.Shard == nil {
		return 1
	}
	return r.Shard.Count
}

func (r *Run) hasShard(index int) bool {
	return slices.ContainsFunc(r.shards, func(header stream.Run) bool { return header.Shard.Index == index })
}

// addShard refuses a shard that was given other work than the first, because
// their figures together would describe nothing.
func (r *Run) addShard(header *stream.Run) error {
	if len(r.shards) > 0 {
		first := &r.shards[0]
		if differences := shardDifferences(first, header); len(differences) > 0 {
			return conflict{fmt.Errorf("the shards of run %s were given different %s: %s differs from %s; give all shards the same options",
				r.ID, strings.Join(differences, " and "), header.ShardName(), first.ShardName())}
		}
	}
	r.shards = append(r.shards, *header)
	return nil
}

// shardDifferences names what two shards were not given alike.
func shardDifferences(a, b *stream.Run) []string {
	switch {
	case a.Shard.Count != b.Shard.Count:
		return []string{"numbers of shards"}
	case a.Fingerprint != nil && b.Fingerprint != nil:
		return a.Fingerprint.Differences(b.Fingerprint)
	}
	return recordedWork(a).Differences(recordedWork(b))
}

// recordedWork stands in for the fingerprint that older streams lack. It has the
// labels and settings of theirs that cannot differ from host to host.
func recordedWork(header *stream.Run) *stream.Fingerprint {
	pick := func(facts map[string]string, names ...string) string {
		picked := maps.Clone(facts)
		maps.DeleteFunc(picked, func(name, _ string) bool {
			family, _, _ := strings.Cut(name, ".")
			return !slices.Contains(names, family)
		})
		return fmt.Sprintf("%q", picked)
	}
	return &stream.Fingerprint{
		Scripts:   pick(header.Settings, "scripts", "script_hash", "suite_hash", "suite_mix"),
		Variables: pick(header.Settings, "define"),
		Targets:   pick(header.Labels, "target", "engine") + pick(header.Settings, "set"),
		Load: pick(header.Labels, "clients", "threads", "rate") + fmt.Sprint(header.Shape) +
			pick(header.Settings, "protocol", "duration", "transactions", "secs", "ops", "max_tries", "latency_limit", "timeout", "connect_each_time"),
	}
}

func (r *Run) missingShards() string {
	var missing []string
	for index := 0; r.Shard != nil && index < r.Shard.Count && len(missing) <= shardsListed; index++ {
		if !r.hasShard(index) {
			missing = append(missing, strconv.Itoa(index))
		}
	}
	return listShards(missing)
}

// shardsThatEnded names, in brackets, the shards with an outcome, or with none
// if that is empty. It returns nothing unless the #end lines say whose they are.
func (r *Run) shardsThatEnded(outcome stream.Outcome) string {
	outcomes := map[int]stream.Outcome{}
	for _, end := range r.ends {
		if end.Shard == nil {
			return ""
		}
		outcomes[end.Shard.Index] = end.Outcome
	}
	var names []string
	for _, header := range r.shards {
		if outcomes[header.Shard.Index] == outcome {
			names = append(names, header.ShardName())
		}
	}
	if names == nil {
		return ""
	}
	return " (" + listShards(names) + ")"
}

func listShards(names []string) string {
	if len(names) > shardsListed {
		return strings.Join(names[:shardsListed], ", ") + " and more"
	}
	return strings.Join(names, ", ")
}
