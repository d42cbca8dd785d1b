// Package warning holds the readers' reasons to distrust figures, and says
// once what many runs share.
package warning

import "fmt"

// A Warning is about one run, or about the input as a whole.
type Warning struct {
	Run  string // as the reader is to know it, such as "run 3f2a"; empty for the whole input
	Text string
}

func (w Warning) String() string {
	if w.Run == "" {
		return w.Text
	}
	return w.Run + ": " + w.Text
}

// About returns warnings about one run.
func About(run string, texts ...string) []Warning {
	var all []Warning
	for _, text := range texts {
		all = append(all, Warning{run, text})
	}
	return all
}

// General returns warnings about the whole input.
func General(texts ...string) []Warning { return About("", texts...) }

// Gather replaces the runs' warnings that have the same text by one, in the
// place of the first.
func Gather(all []Warning) []Warning {
	runs := map[string]int{}
	for _, w := range all {
		if w.Run != "" {
			runs[w.Text]++
		}
	}
	var gathered []Warning
	for _, w := range all {
		if w.Run != "" {
			switch others := runs[w.Text] - 1; {
			case others < 0:
				continue
			case others == 1:
				w.Run += " and 1 other run"
			case others > 1:
				w.Run += fmt.Sprintf(" and %d other runs", others)
			}
			delete(runs, w.Text)
		}
		gathered = append(gathered, w)
	}
	return gathered
}

// Strings returns the warnings as they are printed.
func Strings(all []Warning) []string {
	var texts []string
	for _, w := range all {
		texts = append(texts, w.String())
	}
	return texts
}
