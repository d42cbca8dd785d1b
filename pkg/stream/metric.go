package stream

// A Metric sums up the numbers that a script or a workload recorded under one
// name, in the transactions that succeeded. The zero value has none.
type Metric struct {
	Count int64   `json:"count"`
	Mean  float64 `json:"mean"`
	Min   float64 `json:"min"`
	Max   float64 `json:"max"`
}

// Add takes in one number.
func (m *Metric) Add(value float64) { m.Merge(Metric{Count: 1, Mean: value, Min: value, Max: value}) }

// Merge takes in the numbers of another.
func (m *Metric) Merge(other Metric) {
	switch {
	case other.Count <= 0:
	case m.Count <= 0:
		*m = other
	default:
		m.Count += other.Count
		// Unlike a sum, this keeps the mean of equal numbers exact, which a gate may test.
		m.Mean += (other.Mean - m.Mean) * (float64(other.Count) / float64(m.Count))
		m.Min = min(m.Min, other.Min)
		m.Max = max(m.Max, other.Max)
	}
}

// AddMetric merges a metric into those of the details, unless it is empty.
func (d *Details) AddMetric(name string, more Metric) {
	if more.Count <= 0 {
		return
	}
	if d.Metrics == nil {
		d.Metrics = map[string]Metric{}
	}
	sum := d.Metrics[name]
	sum.Merge(more)
	d.Metrics[name] = sum
}
