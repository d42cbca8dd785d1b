package stream

// RepeatAuto is the [Design] whose rounds go on until they give a verdict.
const RepeatAuto = "auto"

// A Design says how an experiment chose its number of rounds, and for which
// question. Readers need it, because an ordinary test is too sure of itself on
// rounds that were stopped as soon as they looked decisive.
type Design struct {
	Repeat       string `json:"repeat"`         // RepeatAuto
	Compare      string `json:"compare"`        // the label whose values are compared
	Base         string `json:"base,omitempty"` // the value that the others are set against, unless it is the first
	BudgetMicros int64  `json:"budget_us"`
	// Tolerance is the change, in percent, that is too small to matter, unless it is the default.
	Tolerance float64 `json:"tolerance_percent,omitempty"`
	// DifferentWork means that the sides are meant to differ in their data or rows.
	DifferentWork bool `json:"different_work,omitempty"`
}
