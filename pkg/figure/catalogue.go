package figure

// The names of the figures. They are keys in JSON, and words in gates.
const (
	Secs      = "secs"
	OK        = "ok"
	Failed    = "failed"
	Skipped   = "skipped"
	Retries   = "retries"
	TPS       = "tps"
	OpsPerSec = "ops_per_sec"
	Min       = "min"
	Mean      = "mean"
	Stddev    = "stddev"
	Max       = "max"
	LagMean   = "lag_mean"
	LagMax    = "lag_max"
	Samples   = "samples"
	Hits      = "hits"
	Misses    = "misses"
	Offered   = "offered_tps"
	PerMinute = "per_minute"
	Geomean   = "geomean"

	WriteAmp        = "write_amp"
	ReadAmp         = "read_amp"
	SpaceAmp        = "space_amp"
	DiskReadBytes   = "disk_read_bytes"
	CacheHitPercent = "cache_hit_percent"
	PeakMemoryBytes = "peak_memory_bytes"
	LoadOpsPerSec   = "load_ops_per_sec"
	SustainedTPS    = "sustained_tps"

	WALBytesPerTxn = "wal_bytes_per_txn"
	BlocksPerTxn   = "blocks_per_txn"
	ReadsPerTxn    = "reads_per_txn"
	CPUPerTxn      = "cpu_ms_per_txn"

	FidelityPercent  = "fidelity_percent"
	LeftOutPercent   = "left_out_percent"
	UnmatchedWrites  = "unmatched_writes"
	OrderWaitSeconds = "order_wait_seconds"
	OrderReleases    = "order_releases"

	DiskBytes          = "disk_bytes"
	WriteAmplification = "write_amplification"

	HitRate      = "hit_rate"
	HarnessShare = "harness_share"
	WriteStalls  = "write_stalls"
	StallSeconds = "stall_seconds"
	Settled      = "settled"
	Compacting   = "compacting"
)

// The percentiles that the tools show by default. Percentile makes any other.
const (
	P50  = "p50"
	P90  = "p90"
	P99  = "p99"
	P999 = "p99.9"
)

// catalogue lists every figure but the percentiles, in the order of columns.
// A new figure of a whole run goes last among those, so that no column moves.
var catalogue = []Figure{
	{Name: Secs, Title: "duration", Meaning: "Time that the figures cover", Unit: Seconds, Source: Run},
	{Name: OK, Title: "successful", Meaning: "Transactions that succeeded", Unit: Count, Source: Transactions, Better: Higher},
	{Name: Failed, Title: "failed", Meaning: "Transactions that failed", Unit: Count, Source: Transactions, Better: Lower, Comparable: true, Share: true},
	{Name: Skipped, Title: "skipped", Meaning: "Transactions that were too late to start", Unit: Count, Source: Transactions, Better: Lower, Comparable: true, Share: true},
	{Name: Retries, Title: "retries", Meaning: "Further tries of transactions", Unit: Count, Source: Transactions, Better: Lower, Field: "retries"},
	{Name: TPS, Title: "tps", Meaning: "Successful transactions per second", Unit: PerSecond, Source: Transactions, Better: Higher, Comparable: true},
	{Name: OpsPerSec, Title: "ops/s", Meaning: "Operations per second", Unit: PerSecond, Source: Transactions, Better: Higher, Comparable: true, Field: "ops"},
	{Name: Min, Title: "min", Meaning: "Lowest latency", Unit: Milliseconds, Source: Transactions, Better: Lower, Repeats: Lowest},
	{Name: Mean, Title: "mean", Meaning: "Mean latency", Unit: Milliseconds, Source: Transactions, Better: Lower, Comparable: true},
	{Name: Stddev, Title: "stddev", Meaning: "Standard deviation of the latency", Unit: Milliseconds, Source: Transactions, Better: Lower},
	{Name: Max, Title: "max", Meaning: "Highest latency", Unit: Milliseconds, Source: Transactions, Better: Lower, Repeats: Highest},
	{Name: LagMean, Title: "mean lag", Meaning: "Mean wait to start", Unit: Milliseconds, Source: Transactions, Better: Lower, Field: "lag"},
	{Name: LagMax, Title: "max lag", Meaning: "Longest wait to start", Unit: Milliseconds, Source: Transactions, Better: Lower, Field: "lag", Repeats: Highest},

	{Name: Samples, Title: "samples", Meaning: "Latencies behind the percentiles", Unit: Count, Source: Run},
	{Name: Hits, Title: "hits", Meaning: "Lookups that found their key", Unit: Count, Source: Run},
	{Name: Misses, Title: "misses", Meaning: "Lookups that did not find their key", Unit: Count, Source: Run},
	{Name: Offered, Title: "offered", Meaning: "Transactions due per second", Unit: PerSecond, Source: Run},

	{Name: WriteAmp, Title: "write amp.", Meaning: "Bytes written to disk per byte that the run wrote", Unit: Ratio, Source: Storage, Better: Lower, Comparable: true},
	{Name: ReadAmp, Title: "read amp.", Meaning: "Bytes read from disk per byte that the run asked for", Unit: Ratio, Source: Storage, Better: Lower, Comparable: true},
	{Name: SpaceAmp, Title: "space amp.", Meaning: "Bytes on disk per byte of data", Unit: Ratio, Source: Storage, Better: Lower, Comparable: true},
	{Name: DiskReadBytes, Title: "read from disk", Meaning: "Bytes read from the disk", Unit: Bytes, Source: Storage, Better: Lower, Comparable: true},
	{Name: CacheHitPercent, Title: "cache hits", Meaning: "Share of lookups that the block cache answered", Unit: Percent, Source: Storage, Better: Higher, Comparable: true},
	{Name: PeakMemoryBytes, Title: "peak memory", Meaning: "Peak resident memory", Unit: Bytes, Source: Storage, Better: Lower, Comparable: true},
	{Name: LoadOpsPerSec, Title: "load, ops/s", Meaning: "Operations per second of the load", Unit: PerSecond, Source: Storage, Better: Higher, Comparable: true},

	{Name: PerMinute, Title: "a minute", Meaning: "Successes a minute of the script that the suite counts", Unit: Number, Source: Suite, Better: Higher, Comparable: true},

	{Name: WALBytesPerTxn, Title: "WAL/txn", Meaning: "Write-ahead log per successful transaction", Unit: Bytes, Source: Cost, Better: Lower, Comparable: true},
	{Name: BlocksPerTxn, Title: "blocks/txn", Meaning: "Blocks hit or read per successful transaction", Unit: Number, Source: Cost, Better: Lower, Comparable: true},
	{Name: ReadsPerTxn, Title: "reads/txn", Meaning: "Blocks read into shared buffers per successful transaction", Unit: Number, Source: Cost, Better: Lower, Comparable: true},
	{Name: CPUPerTxn, Title: "CPU/txn", Meaning: "Processor time per successful transaction", Unit: Milliseconds, Source: Cost, Better: Lower, Comparable: true},

	{Name: FidelityPercent, Title: "fidelity", Meaning: "Share of transactions that ended as they did in the log", Unit: Percent, Source: Replay, Better: Higher, Repeats: Lowest},
	{Name: LeftOutPercent, Title: "left out", Meaning: "Share of the log's statements that the replay lacks", Unit: Percent, Source: Replay, Better: Lower},
	{Name: UnmatchedWrites, Title: "unmatched writes", Meaning: "Writes that matched no row", Unit: Count, Source: Replay},
	{Name: OrderWaitSeconds, Title: "order wait", Meaning: "Time that all sessions together waited for the log's order", Unit: Seconds, Source: Replay, Better: Lower},
	{Name: OrderReleases, Title: "order releases", Meaning: "Waits for the log's order that were given up because of a lock", Unit: Count, Source: Replay, Better: Lower},

	{Name: SustainedTPS, Title: "sustained tps", Meaning: "Units per second of the run and of the time that its store took to settle", Unit: PerSecond, Source: Storage, Better: Higher, Comparable: true},
	{Name: Geomean, Title: "geomean", Meaning: "Geometric mean of the queries' times", Unit: Milliseconds, Source: Queries, Better: Lower, Comparable: true},

	{Name: DiskBytes, Title: "on disk", Meaning: "Size on disk at the end of the run", Unit: Bytes, Source: Probe, Better: Lower},
	{Name: WriteAmplification, Title: "write amp.", Meaning: "Bytes written to disk per byte stored, the load included", Unit: Ratio, Source: Probe, Better: Lower},

	{Name: HitRate, Title: "hit rate", Meaning: "Share of lookups that found their key", Unit: Percent, Source: Run},
	{Name: HarnessShare, Title: "harness", Meaning: "Fraction of the threads' working time spent outside the engine", Unit: Ratio, Source: Run},
	{Name: WriteStalls, Title: "write stalls", Meaning: "Times that the engine held writes back", Unit: Count, Source: Run},
	{Name: StallSeconds, Title: "stalled for", Meaning: "Time for which the engine held writes back", Unit: Seconds, Source: Run},
	{Name: Settled, Title: "settled", Meaning: "1 if the store had settled when its size was read", Unit: Count, Source: Run},
	{Name: Compacting, Title: "compacting", Meaning: "1 if the store was compacting when its size was read", Unit: Count, Source: Run},
}
