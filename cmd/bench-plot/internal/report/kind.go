package report

// A Kind is a kind of chart, by the name that users choose it with.
type Kind string

// The kinds of charts.
const (
	Throughput Kind = "throughput"
	Latency    Kind = "latency"
	Heatmap    Kind = "heatmap"
	Spectrum   Kind = "spectrum"
	Steps      Kind = "steps"
	Waits      Kind = "waits"
	Metrics    Kind = "metrics"
	Bars       Kind = "bars"
	Scaling    Kind = "scaling"
	Sweep      Kind = "sweep"
	Rate       Kind = "rate"
	Load       Kind = "load"
	Storage    Kind = "storage"
	Trend      Kind = "trend"
	Tradeoff   Kind = "tradeoff"
)

// Kinds returns every kind of chart.
func Kinds() []Kind {
	return []Kind{Throughput, Latency, Heatmap, Spectrum, Steps, Waits, Metrics, Bars, Scaling, Sweep, Rate, Load, Storage, Trend, Tradeoff}
}

// Needs says what the input must have for a chart of this kind.
func (k Kind) Needs() string {
	switch k {
	case Throughput, Latency:
		return "windows, which bench-agg writes only with -i"
	case Heatmap, Spectrum:
		return "successful transactions in a stream or in a per-transaction pgbench log"
	case Steps:
		return "several scripts, or the commands of bench-run -r, or the verbs of bench-kv"
	case Waits:
		return "a stream of bench-run --probe statements"
	case Metrics:
		return "a stream with probe readings"
	case Bars:
		return "several runs"
	case Scaling:
		return "runs with different numbers of threads or clients"
	case Sweep:
		return "runs of a bench-kv workload at several values of its swept parameter"
	case Rate:
		return "runs at different offered rates"
	case Trend:
		return "complete runs with the same labels from several invocations; --ignore-label names labels that may differ"
	case Tradeoff:
		return "--x and --y, and runs that have both figures"
	case Load:
		return "the load phase of bench-kv"
	default:
		return "several runs of a bench-kv engine that stores data on disk"
	}
}
