package warning

import "sync"

// A Printer shows warnings as they arise, but leaves out those with the Key of
// an earlier one: each run of an experiment would otherwise say the same. It is
// safe for concurrent use.
type Printer struct {
	print   func(text string)
	lock    sync.Mutex
	printed map[Key]bool
}

// NewPrinter returns a printer that hands each new warning's text to show.
func NewPrinter(show func(text string)) *Printer {
	return &Printer{print: show, printed: map[Key]bool{}}
}

// Warn prints a warning, unless one like it has been printed.
func (p *Printer) Warn(w Warning) {
	p.lock.Lock()
	defer p.lock.Unlock()
	if !p.printed[w.Key()] {
		p.printed[w.Key()] = true
		p.print(w.String())
	}
}
