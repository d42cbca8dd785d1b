package study

import (
	"slices"
	"strings"
	"time"

	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// Words are what a generator's users call the things that it measures.
type Words struct {
	Transaction string
	Rate        string // of transactions, in short
	Step        string
}

// WordsFor returns the words that fit a run.
func WordsFor(run *result.Run) Words {
	if isKeyValue(run) {
		return Words{Transaction: "workload unit", Rate: "wu/s", Step: "verb"}
	}
	return Words{Transaction: "transaction", Rate: figure.Of(figure.TPS).Title, Step: "command"}
}

func isKeyValue(run *result.Run) bool {
	return run.Tool == "bench-kv" || run.Tool == "" && run.Labels[EngineLabel] != ""
}

// PerSecond returns the rate in full, as in "Transactions per second".
func (w Words) PerSecond() string { return Capitalize(w.Transaction) + "s per second" }

// CountsOps reports whether a run's operations are worth a figure of their own.
// The statements of an SQL script are not, because they are a fixed multiple.
func CountsOps(run *result.Run) bool {
	total := run.Total()
	return isKeyValue(run) && total[figure.OpsPerSec] > 0 && total[figure.OpsPerSec] != total[figure.TPS]
}

// IsDated reports whether a run's times are readings of a clock.
func IsDated(run *result.Run) bool { return !slices.Contains(run.Unrecorded, stream.FieldTime) }

// Timestamp writes a Unix time for people, to the second.
func Timestamp(micros int64) string {
	return time.UnixMicro(micros).UTC().Format("2006-01-02 15:04:05 UTC")
}

// Join joins the parts that are not empty.
func Join(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return part == "" }), separator)
}

// Capitalize makes a name begin a sentence, with spaces for its underscores.
func Capitalize(name string) string {
	name = strings.ReplaceAll(name, "_", " ")
	if name != "" && 'a' <= name[0] && name[0] <= 'z' {
		return strings.ToUpper(name[:1]) + name[1:]
	}
	return name
}

// Plural writes a count with its noun, as in "1 run" or "1,200 runs".
func Plural[N int | int64 | float64](count N, noun string) string {
	if count != 1 {
		noun += "s"
	}
	return figure.Count.Format(float64(count)) + " " + noun
}

// Distinct returns the values that are not empty, once each and in order of appearance.
func Distinct[T any](items []T, value func(T) string) []string {
	var values []string
	for _, same := range result.Partition(items, value) {
		if text := value(same[0]); text != "" {
			values = append(values, text)
		}
	}
	return values
}
