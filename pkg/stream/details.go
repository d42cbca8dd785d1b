package stream

// Details are what a producer knows of a run as a whole, and not of any
// transaction or window. They are keys of its #end line.
type Details struct {
	Errors     map[string]Errors  `json:"errors,omitempty"`     // failed transactions, by SQLSTATE
	Statements []Statement        `json:"statements,omitempty"` // those that took the server longest
	Waits      map[string]float64 `json:"waits,omitempty"`      // seconds that sessions spent, by wait event
	Storage    map[string]float64 `json:"storage,omitempty"`    // a key-value store's figures, such as write_amp
	// Cost has figures such as cpu_ms_per_txn. A shard divides what it accounts for
	// by its own transactions, so Add leaves them out: see [CombinedCost].
	Cost map[string]float64 `json:"cost,omitempty"`
	// Replay has the figures of a replay, such as fidelity_percent.
	Replay map[string]float64 `json:"replay,omitempty"`
	// Metrics are the numbers that the scripts or the workload recorded, by name.
	Metrics map[string]Metric `json:"metrics,omitempty"`

	// These say whether the run did the work that it should.

	Work   []Work  `json:"work,omitempty"`
	Tables []Table `json:"tables,omitempty"`
	Tries  []Tries `json:"tries,omitempty"`
	Flaws  []Flaw  `json:"flaws,omitempty"`
	// PutOffWork means that an interleaved run wrote. What the system left for
	// later may then have been done outside the run's turns.
	PutOffWork bool `json:"put_off_work,omitempty"`

	Verification *Verification `json:"verification,omitempty"` // of bench-run --verify
}

// Errors are the transactions that failed for one reason. All fields but the
// count describe the first of them.
type Errors struct {
	Count int64 `json:"count"`
	// Example says what failed and where, for people. It quotes no data.
	Example string `json:"example,omitempty"`

	// These are the objects that the server named in its error, if any.
	Constraint string `json:"constraint,omitempty"`
	Table      string `json:"table,omitempty"`
	Column     string `json:"column,omitempty"`
}

// MostStatements is how many statements a run records. If it has that many, any
// other may have taken as long as the last.
const MostStatements = 50

// A Statement is what the server counted for one statement during a run.
type Statement struct {
	Query      string  `json:"query"` // normalized, and so the same on every server
	Calls      int64   `json:"calls"`
	Millis     float64 `json:"time_ms"`
	Rows       int64   `json:"rows"`
	BlocksHit  int64   `json:"blocks_hit"`
	BlocksRead int64   `json:"blocks_read"`
	WALBytes   int64   `json:"wal_bytes"`
}

// Add takes in the details of another shard of the run, which may be nil. Each
// shard has errors and work of its own. The rest is the first that any reports.
func (d *Details) Add(shard *Details) {
	if shard == nil {
		return
	}
	for code, more := range shard.Errors {
		if d.Errors == nil {
			d.Errors = map[string]Errors{}
		}
		if known, seen := d.Errors[code]; seen {
			known.Count += more.Count
			more = known
		}
		d.Errors[code] = more
	}
	for name, metric := range shard.Metrics {
		d.AddMetric(name, metric)
	}
	d.addWork(shard)
	if d.Statements == nil {
		d.Statements = shard.Statements
	}
	if d.Waits == nil {
		d.Waits = shard.Waits
	}
	if d.Replay == nil {
		d.Replay = shard.Replay
	}
	if d.Storage == nil {
		d.Storage = shard.Storage
	}
}

func decodeDetails(o *object) *Details {
	d := &Details{
		Errors:     optional[map[string]Errors](o, "errors"),
		Statements: optional[[]Statement](o, "statements"),
		Waits:      optional[map[string]float64](o, "waits"),
		Storage:    optional[map[string]float64](o, "storage"),
		Cost:       optional[map[string]float64](o, "cost"),
		Replay:     optional[map[string]float64](o, "replay"),
		Metrics:    optional[map[string]Metric](o, "metrics"),
		Work:       optional[[]Work](o, "work"),
		Tables:     optional[[]Table](o, "tables"),
		Tries:      optional[[]Tries](o, "tries"),
		Flaws:      optional[[]Flaw](o, "flaws"),
		PutOffWork: optional[bool](o, "put_off_work"),

		Verification: optional[*Verification](o, "verification"),
	}
	ofWork := len(d.Work) + len(d.Tables) + len(d.Tries) + len(d.Flaws)
	if ofWork+len(d.Errors)+len(d.Statements)+len(d.Waits)+len(d.Storage)+len(d.Cost)+len(d.Replay)+len(d.Metrics) == 0 && d.Verification == nil && !d.PutOffWork {
		return nil
	}
	return d
}
