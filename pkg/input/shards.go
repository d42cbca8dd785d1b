package input

import (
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
