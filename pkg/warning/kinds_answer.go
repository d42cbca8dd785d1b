package warning

// The kinds that a reader finds when it looks at what runs mean.
const (
	NotMeasured      Kind = "not_measured"      // The input has only a load or a warm-up.
	LeftOut          Kind = "left_out"          // An incomplete run is left out of the medians.
	NothingSucceeded Kind = "nothing_succeeded" // No transaction of the run succeeded.
	Unlabelled       Kind = "unlabelled"        // Some runs lack the subject, the label that is compared.
	Unmatched        Kind = "unmatched"         // Only one side of a comparison has some configuration.
	NoTurns          Kind = "no_turns"          // The sides of a comparison ran one after the other.
	SearchesOnly     Kind = "searches_only"     // The sides of a comparison are capacity searches, which get no verdict.
	ThinPercentile   Kind = "thin_percentile"   // The subject, a gate, holds by too few samples.
	Disturbed        Kind = "disturbed"         // The subject, a kind of event, disturbed some of the runs that are compared.
	Outage           Kind = "outage"            // The clients lost their connections. The subject is when.
)
