// Package stream reads and writes the benchpipe stream: UTF-8 text, one record
// a line, fields separated by tabs. A line that starts with "#word" carries a
// JSON object; any other line is one transaction. docs/stream.md is the
// specification.
//
// A run is one phase of one configuration. A producer opens it with a Run and
// closes it with an End; in between, each transaction is reported exactly
// once, either as a Transaction or folded into a Window.
package stream

import "time"

// Version is the format version that this package writes, and the highest
// that it reads.
const Version = 1

// A Record is the content of one line: a *Transaction, *Run, *Window, *Sample,
// *Event, *End or *Unknown.
type Record interface {
	// AppendLine appends the record's line, with its newline, to dst.
	AppendLine(dst []byte) []byte
}

// An Unknown is a "#" line that this version cannot use. Readers skip it.
type Unknown struct {
	Line string // without the newline
}

// A Transaction is one execution of a script, or one unit of a workload.
type Transaction struct {
	Run       string
	EndMicros int64 // Unix time
	Client    int
	Name      string
	Status    Status
	Latency   time.Duration // from when it was due
	Lag       time.Duration // the part of Latency spent waiting to start
	Retries   int64
	Ops       int64 // SQL statements sent, or primitive key operations
}

// A Phase says what a run is for.
type Phase string

// The phases. Only PhaseRun counts as a measurement.
const (
	PhaseLoad   Phase = "load"
	PhaseWarmup Phase = "warmup"
	PhaseRun    Phase = "run"
	// PhaseBackground is a second load, which lasts as long as a measurement.
	PhaseBackground Phase = "background"
)

// A Run opens a run.
type Run struct {
	Version     int               `json:"v"`
	ID          string            `json:"run"`
	Tool        string            `json:"tool"`
	StartMicros int64             `json:"start_us"`
	Phase       Phase             `json:"phase"`
	Labels      map[string]string `json:"labels"`             // what tells runs apart
	Settings    map[string]string `json:"settings,omitempty"` // in effect, defaults included
	Versions    map[string]string `json:"versions,omitempty"` // of the tool and of what it measures
	Host        map[string]string `json:"host,omitempty"`
	Shard       *Shard            `json:"shard,omitempty"`
	Note        string            `json:"note,omitempty"` // the user's, which does not tell runs apart
	Shape       Shape             `json:"shape,omitempty"`
	PerMinute   *PerMinute        `json:"per_minute,omitempty"`
	QuerySet    *QuerySet         `json:"query_set,omitempty"`
	Design      *Design           `json:"design,omitempty"` // of its experiment, unless the rounds were fixed

	// Defaults are the values of the server's settings that nobody changed, named
	// as in Settings. They do not tell runs apart, but say what differs between servers.
	Defaults map[string]string `json:"defaults,omitempty"`

	// These are of one shard.

	Clock      *Clock `json:"clock,omitempty"`
	LateMicros int64  `json:"late_us,omitempty"` // by which it missed the start, if that spoils the run

	// Fingerprint is equal in shards that were given the same work. Older streams have none.
	Fingerprint *Fingerprint `json:"fingerprint,omitempty"`

	// The rest describes what a log of another tool lacks.

	ActiveMicros int64    `json:"active_us,omitempty"`     // when the load began, if later than StartMicros
	SamplingRate float64  `json:"sampling_rate,omitempty"` // the share of transactions logged, if not all
	Unrecorded   []string `json:"unrecorded,omitempty"`    // the fields that read 0 because nobody knows them
}

// PerMinute defines a suite's own figure: the successes of one script in a minute.
type PerMinute struct {
	Name  string `json:"name"`  // of the script
	Label string `json:"label"` // what people call its transactions, such as "new orders"
}

// MinSamplingRate is the lowest SamplingRate that readers believe.
const MinSamplingRate = 1e-9

// The fields of a transaction that a Run can list as unrecorded.
const (
	FieldLag     = "lag"
	FieldRetries = "retries"
	FieldOps     = "ops"
	// These two are for the runs that readers make of captured output.
	FieldHistogram = "histogram" // there are only the figures that a program printed
	FieldTime      = "time"      // StartMicros orders the run, and is no reading of a clock
)

// A Window sums up samples that are not in the stream as lines: those of one
// name that ended in one span of time. With a Step it describes a part of the
// transactions, and adds nothing to their totals.
type Window struct {
	Run            string           `json:"run"`
	StartMicros    int64            `json:"start_us"`
	DurationMicros int64            `json:"duration_us"`
	Name           string           `json:"name"`
	Step           string           `json:"step,omitempty"`
	Counts         map[string]int64 `json:"counts"` // by status
	Retries        int64            `json:"retries,omitempty"`
	Ops            int64            `json:"ops,omitempty"` // of the ok samples
	Hits           int64            `json:"hits,omitempty"`
	Misses         int64            `json:"misses,omitempty"`
	Latency        *Distribution    `json:"latency_ns,omitempty"` // of the ok samples; nil if there are none
	Lag            *Distribution    `json:"lag_ns,omitempty"`     // likewise; also nil if every lag is 0
}

// Total returns the number of samples in the window, of any status.
func (w *Window) Total() int64 {
	var total int64
	for _, count := range w.Counts {
		total += count
	}
	return total
}

// A Distribution describes a set of durations.
type Distribution struct {
	Min        time.Duration `json:"min"`
	Max        time.Duration `json:"max"`
	Sum        float64       `json:"sum"`
	SumSquares float64       `json:"sum_squares"`
	// HDR is HdrHistogram's compressed V2 encoding, in base64. It is empty if
	// the source kept no histogram.
	HDR string `json:"hdr,omitempty"`
}

// The sources of samples.
const (
	SourceGenerator = "generator"
	SourceHost      = "host"
	SourceServer    = "server"
	SourceEngine    = "engine"
)

// A Sample holds one source's readings at one moment. Metric names end in
// their unit, and then in "_total" if they are cumulative counters. A metric
// that exists several times has its instance behind a colon, as in
// "replication_lag_bytes:standby1". A Sample without metrics is a heartbeat.
type Sample struct {
	Run        string             `json:"run"`
	TimeMicros int64              `json:"time_us"`
	Source     string             `json:"source"`
	Metrics    map[string]float64 `json:"metrics,omitempty"`
	// LoadEnded means that the producer has reported its last transaction. Its time
	// is then that of the #end line, which may take long to follow.
	LoadEnded bool `json:"load_ended,omitempty"`
}

// The kinds of events.
const (
	EventClientAborted  = "client_aborted"
	EventConnectionLost = "connection_lost" // an outage is noticed; it began DurationMicros earlier
	EventConnectionBack = "connection_back" // it ends; DurationMicros is its length
	EventCommitUnknown  = "commit_unknown"  // a failed transaction may have committed
	EventCheckpoint     = "checkpoint"
	EventTrial          = "trial"    // the verdict on one trial of a capacity search
	EventCapacity       = "capacity" // the answer of a search, in its last trial
	EventWriteStall     = "write_stall"
	EventBusyHost       = "busy_host"    // other processes took much of the load host's processor time
	EventWarning        = "warning"      // the producer doubts its own figures
	EventStopped        = "stopped"      // a condition of --stop-if ended the run
	EventCheckFailed    = "check_failed" // the data is not what the transactions should have left
)

// An Event marks a point in time. Its Message is for people: whatever a
// program needs has a field.
type Event struct {
	Run            string `json:"run"`
	TimeMicros     int64  `json:"time_us"`
	Kind           string `json:"kind"`
	Message        string `json:"message,omitempty"`
	DurationMicros int64  `json:"duration_us,omitempty"` // of what ended at this moment

	// Outage is the same in the EventConnectionLost and the EventConnectionBack
	// of one outage, and in no other event of the run, on any shard.
	Outage   string    `json:"outage,omitempty"`
	Trial    *Trial    `json:"trial,omitempty"`    // of an EventTrial
	Capacity *Capacity `json:"capacity,omitempty"` // of an EventCapacity
	Warning  *Warning  `json:"warning,omitempty"`  // of an EventWarning
}

// A Warning says to programs what the message of an EventWarning says to people.
type Warning struct {
	Kind    string `json:"kind"`              // what is wrong, such as "saturated"
	Subject string `json:"subject,omitempty"` // the figure, script, table or setting that it concerns
}

// A Trial is the verdict on one run of a capacity search, at its rate.
type Trial struct {
	Passed   bool   `json:"passed"`
	Findings string `json:"findings,omitempty"` // for people: what failed, or else the figures that passed
}

// A Capacity is the answer of a search: it lies between Rate and Failing.
type Capacity struct {
	Objective []string `json:"objective"`         // conditions such as "p99<10ms"
	Rate      float64  `json:"rate"`              // the highest that was confirmed to pass; 0 if none was
	Failing   float64  `json:"failing,omitempty"` // the lowest above Rate that was confirmed to fail
	Reason    string   `json:"reason,omitempty"`  // for people: why Failing failed
	// GeneratorBound means that the generator was saturated at Failing, so the
	// system's capacity may be higher.
	GeneratorBound bool `json:"generator_bound,omitempty"`
	// Speed and FailingSpeed are a replay's Rate and Failing, as multiples of the log's.
	Speed        float64 `json:"speed,omitempty"`
	FailingSpeed float64 `json:"failing_speed,omitempty"`
	// PassedAbove is the highest rate above Failing that passed a trial, and so
	// contradicts the answer. A replay also has it as a multiple of the log's rate.
	PassedAbove      float64 `json:"passed_above,omitempty"`
	PassedAboveSpeed float64 `json:"passed_above_speed,omitempty"`
	// FailedBelow is the lowest rate, up to the one that passed twice, that failed a
	// trial. It contradicts the answer too.
	FailedBelow      float64 `json:"failed_below,omitempty"`
	FailedBelowSpeed float64 `json:"failed_below_speed,omitempty"`
	// SessionWaits means that Failing failed by waiting for the log's own sessions or
	// their order, and that nothing shows whether the server had room for more.
	SessionWaits bool `json:"session_waits,omitempty"`
	// SessionBound means that the server was idle during such waits, so Speed is a lower bound.
	SessionBound bool `json:"session_bound,omitempty"`
	// Unfinished means that a trial was cut short or that too many were needed.
	Unfinished bool `json:"unfinished,omitempty"`
	// Obstacle says to people why an unfinished search could not go on, if it knows.
	Obstacle string `json:"obstacle,omitempty"`
	// SteadySeconds is the length of the trial that confirmed Rate, if the system
	// had to reach a steady state in it.
	SteadySeconds float64 `json:"steady_secs,omitempty"`
	// IdleWrites name the commands that hardly ever changed a row, for people.
	IdleWrites []string `json:"idle_writes,omitempty"`
}

// An Outcome says how a run ended.
type Outcome string

// The outcomes.
const (
	Complete    Outcome = "complete"
	Interrupted Outcome = "interrupted"
	Aborted     Outcome = "aborted"
)

// An End closes one producer's part of a run.
type End struct {
	Run          string  `json:"run"`
	EndMicros    int64   `json:"end_us"`
	Outcome      Outcome `json:"status"`
	Transactions int64   `json:"transactions"` // of any status, lines and windows together
	// MeasuredMicros, unless it is 0, is when the measured period ended. From then
	// to the end the producer only waited for transactions that were stuck.
	MeasuredMicros int64  `json:"measured_until_us,omitempty"`
	Shard          *Shard `json:"shard,omitempty"` // as in its #run line
	// Invocation is a random name that all runs of one process share. It is empty
	// in older streams, and in a run beside another.
	Invocation string `json:"invocation,omitempty"`
	// MoreFollow means that the invocation was going to make another run. If all
	// its runs say so, it was cut off between two of them.
	MoreFollow bool `json:"more_follow,omitempty"`
	*Details        // nil if there are none
}
