package stream

import "strconv"

// A Shard is one of the producers of a run that has several.
type Shard struct {
	Index int `json:"index"` // from 0
	Count int `json:"count"`
}

// A Clock compares a load host's clock with its server's.
type Clock struct {
	OffsetMicros      int64 `json:"offset_us"`      // by which the host is ahead
	UncertaintyMicros int64 `json:"uncertainty_us"` // either way: half a round trip
}

// ShardName names the producer of a run that has a Shard, as in "shard 1 on load2".
func (r *Run) ShardName() string {
	name := "shard " + strconv.Itoa(r.Shard.Index)
	if host := r.Host["hostname"]; host != "" {
		name += " on " + host
	}
	return name
}

func decodeShard(o *object) *Shard {
	if shard := optional[Shard](o, "shard"); 0 <= shard.Index && shard.Index < shard.Count {
		return &shard
	}
	return nil
}
