package stream

// CombinedCost returns the cost per transaction of a run from the #end lines of
// all its shards, or nil if none has one. Each weighs as much as its share of
// the transactions. A shard that lacks a figure accounts for none of it, as when
// the first shard reports all that a shared server used.
func CombinedCost(ends []End) map[string]float64 {
	var transactions int64
	for _, end := range ends {
		transactions += end.Transactions
	}
	cost := map[string]float64{}
	for _, end := range ends {
		if end.Details == nil || transactions == 0 {
			continue
		}
		share := float64(end.Transactions) / float64(transactions)
		for name, value := range end.Cost {
			cost[name] += share * value
		}
	}
	if len(cost) == 0 {
		return nil
	}
	return cost
}
