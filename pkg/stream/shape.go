package stream

// A Shape is the arrival rate that a run offers over time, on all its shards together.
type Shape []Stage

// A Stage is a time in which the rate, in transactions a second, goes evenly
// from one value to another.
type Stage struct {
	DurationMicros int64   `json:"duration_us"`
	From           float64 `json:"from"`
	To             float64 `json:"to"`
}

// Arrivals returns how many transactions are expected to be due in the first
// micros of the run.
func (s Shape) Arrivals(micros int64) (sum float64) {
	for _, stage := range s {
		if part := min(micros, stage.DurationMicros); part > 0 {
			reached := stage.From + (stage.To-stage.From)*float64(part)/float64(stage.DurationMicros)
			sum += (stage.From + reached) / 2 * float64(part) / 1e6
			micros -= part
		}
	}
	return sum
}
