package traffic

import (
	"maps"
	"slices"

	"github.com/benchpipe/benchpipe/cmd/bench-capture/internal/statement"
)

// settings follows what sessions set, by the setting's name.
type settings map[string]*setting

// A SettingSet has a bit for each of some settings.
type SettingSet uint64

type setting struct {
	bit    SettingSet
	amount Amount            // of the statements that set it
	values map[string]*value // by their SQL
}

type value struct {
	of           *setting
	transactions int64 // that were captured while it held
}

// set notes a statement of a session that holds the given values, and returns those
// that it holds then, and whether there was room for the setting.
func (all settings) set(held []*value, set *statement.Statement, amount Amount) ([]*value, bool) {
	const mostNames, mostValues, longest = 64, 200, 2000
	text := set.Text[0]
	if all[set.Subject] == nil && len(all) < mostNames {
		all[set.Subject] = &setting{bit: 1 << len(all), values: map[string]*value{}}
	}
	s := all[set.Subject]
	if s == nil {
		return held, false
	}
	if len(text) > longest || s.values[text] == nil && len(s.values) >= mostValues {
		text = "" // stands for all that are not kept
	}
	s.amount.Add(amount)
	if s.values[text] == nil {
		s.values[text] = &value{of: s}
	}
	return append(all.reset(held, set.Subject), s.values[text]), true
}

// reset returns the values that a session holds after RESET. Transactions that
// wait to be passed on share the given slice, so it stays as it is.
func (all settings) reset(held []*value, name string) []*value {
	return slices.DeleteFunc(slices.Clone(held), func(v *value) bool { return name == "all" || v.of == all[name] })
}

// A Setup is what the suite's sessions set. Its lists but the first hold settings' names.
type Setup struct {
	Statements []string
	taken      []string
	Disputed   []string // had other values too
	Presumed   []string // are not known to have held for most transactions
	Omitted    []string
}

// Sets reports whether the sessions set a setting.
func (s *Setup) Sets(name string) bool { return slices.Contains(s.taken, name) }

// Settle drops the doubts about a setting that the scripts set themselves.
func (s *Setup) Settle(name string) {
	for _, list := range []*[]string{&s.Disputed, &s.Omitted} {
		*list = slices.DeleteFunc(*list, func(other string) bool { return other == name })
	}
}

// Setup takes the commonest value of each setting that held for the suite's
// scripts, and not only for a backup or for somebody's psql. Few of an
// application's own SETs may be in the log, since its sessions began earlier or
// were sampled, so a script that was once seen under a setting counts in full:
// under gives the transactions of such scripts, and for no settings those of all.
func (g *Grouper) Setup(under func(SettingSet) int64) (setup Setup) {
	total := under(0)
	for _, name := range slices.Sorted(maps.Keys(g.settings)) {
		s, best := g.settings[name], ""
		var known, most int64
		for _, text := range slices.Sorted(maps.Keys(s.values)) {
			n := s.values[text].transactions
			if known += n; n > most && text != "" {
				best, most = text, n
			}
		}
		if best == "" || 2*under(s.bit) < total {
			setup.Omitted = append(setup.Omitted, name)
			g.Coverage.LeaveOut(OthersSettings, s.amount)
			continue
		}
		setup.Statements = append(setup.Statements, best)
		setup.taken = append(setup.taken, name)
		g.Coverage.Setup.Add(s.amount)
		if most < known {
			setup.Disputed = append(setup.Disputed, name)
		}
		if 2*known < total {
			setup.Presumed = append(setup.Presumed, name)
		}
	}
	return setup
}
