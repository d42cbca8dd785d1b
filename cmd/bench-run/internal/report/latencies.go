package report

import "github.com/benchpipe/benchpipe/pkg/load"

// Latencies returns a summary's lines on the latency of all of a run's
// transactions, for a work that has no scripts.
func Latencies(result *load.Result) string {
	if result.Total.OK() == 0 {
		return ""
	}
	s := &summary{Measurement: &Measurement{Result: result}}
	s.writeLatency("", &result.Total.Latency)
	s.line("schedule lag: avg %.3f (max %.3f) ms", milliseconds(result.Total.Lag.Mean()), milliseconds(result.Total.Lag.Max()))
	s.writeFigures("latency", &result.Total, "")
	return s.String()
}
