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

// A Fingerprint holds digests of what all shards of a run must be given alike.
// It leaves out how a shard reaches its server, since each may have its own.
type Fingerprint struct {
	Scripts   string `json:"scripts"`   // their texts and weights
	Variables string `json:"variables"` // the values that they are given
	Targets   string `json:"targets"`   // the names of targets or engines, and their settings
	Load      string `json:"load"`      // clients, rate, length and the like
}

// Differences names what two shards were not given alike, such as "scripts".
// If either has no fingerprint, no difference is known.
func (f *Fingerprint) Differences(other *Fingerprint) []string {
	if f == nil || other == nil {
		return nil
	}
	var differences []string
	if f.Scripts != other.Scripts {
		differences = append(differences, "scripts")
	}
	if f.Variables != other.Variables {
		differences = append(differences, "variables")
	}
	if f.Targets != other.Targets {
		differences = append(differences, "targets")
	}
	if f.Load != other.Load {
		differences = append(differences, "load options")
	}
	return differences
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
