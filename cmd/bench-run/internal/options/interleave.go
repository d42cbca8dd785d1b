package options

// interleaveRules refuse what would give a wrong number in turns.
func (o *Options) interleaveRules() []rule {
	if o.Interleave == 0 {
		return nil
	}
	if err := o.Load.CheckInterleave(o.Interleave, o.Duration); err != nil {
		return []rule{{true, err.Error()}}
	}
	const not = "--interleave cannot be used with "
	return []rule{
		{o.Replay != nil, not + "--replay, whose sessions must keep to the log's own timing"},
		{o.Configurations() < 2, "--interleave needs configurations to take turns: give several of --target, or a list to --vary, -M, -c or -R"},
		{o.BeforeEach != "", not + "--before-each: all runs of a round are open at once, so the command for one would undo that for another"},
		{o.Reconnect, not + "--reconnect: an outage goes on during the other turns, so its length would be wrong"},
		{o.ProbeServer || o.ProbeHost || o.ProbeStatements,
			not + "--probe: the counters of a server or host go on during the other turns, and would be charged to the wrong side"},
	}
}

// Configurations returns how many a round has.
func (o *Options) Configurations() int {
	count := 1
	for _, size := range append(o.sizes(), len(o.Clients), len(o.Rates)) {
		count *= max(size, 1)
	}
	return count
}
