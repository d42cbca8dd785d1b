package report

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chart"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/digest"
	"github.com/benchpipe/benchpipe/pkg/result"
)

// factsOf returns a run's settings, versions and host facts.
func factsOf(run *result.Run) [3]map[string]string {
	return [...]map[string]string{run.Settings, run.Versions, run.Host}
}

// listFacts lists those facts of a run that hold for every measurement, or else the others.
func (s *study) listFacts(run *result.Run, common bool) []FactList {
	var lists []FactList
	for i, facts := range factsOf(run) {
		list := FactList{Title: [...]string{"Settings", "Versions", "Host"}[i]}
		for _, name := range slices.Sorted(maps.Keys(facts)) {
			if _, shared := s.common[i][name]; shared == common {
				list.Facts = append(list.Facts, Fact{name, factText(name, facts[name])})
			}
		}
		if list.Facts != nil {
			lists = append(lists, list)
		}
	}
	return lists
}

// commonFacts returns what holds for every measurement.
func commonFacts(all []*measurement) [3]map[string]string {
	common := factsOf(&all[0].Run.Run)
	for i := range common {
		common[i] = maps.Clone(common[i])
		for _, m := range all {
			maps.DeleteFunc(common[i], func(name, value string) bool { return factsOf(&m.Run.Run)[i][name] != value })
		}
	}
	return common
}

// factText gives a number of bytes its unit.
func factText(name, text string) string {
	if bytes, err := strconv.ParseFloat(text, 64); err == nil && bytes >= 1024 && strings.HasSuffix(name, "bytes") {
		return chart.Bytes.Format(bytes)
	}
	return cmp.Or(text, chart.Missing)
}

// decisiveSettings are those that more than any others decide who wins.
func decisiveSettings() []string {
	return []string{
		"sync", "cache_size", "memtable_size", "compression", "cold", "settle",
		"scale", "protocol", "server.fsync", "server.synchronous_commit", "server.synchronous_standby_names", "server.shared_buffers",
	}
}

// setting returns one that is in effect. Of those that bench-kv has for all
// engines, that is the engine's own, which may override it or not exist at all.
func (c *configuration) setting(name string) string {
	ownNames := map[string][]string{
		"sync":          {"sync", "sync_writes", "sync_mode"},
		"cache_size":    {"cache_size", "block_cache_size", "block_based_table_factory.block_cache"},
		"memtable_size": {"mem_table_size", "write_buffer_size"},
		"compression":   {"compression"},
	}[name]
	run := c.typical
	if ownNames == nil || run.Engine() == "" {
		return run.Settings[name]
	}
	for _, own := range ownNames {
		if value, has := run.Settings[run.Engine()+"."+own]; has {
			return value
		}
	}
	return ""
}

func (c *configuration) isOnDisk() bool {
	return c.summary.Median[digest.DiskBytes] > 0 || c.summary.Median["write_amp"] > 0
}

// decisiveTable stands beside a ranking. Configurations that agree share a row.
func (g *group) decisiveTable() Table {
	const dataSetting = "data"
	setting := func(c *configuration, name string) string {
		if name == dataSetting {
			return map[bool]string{true: "on disk", false: "in memory"}[c.isOnDisk()]
		}
		return cmp.Or(c.setting(name), chart.Missing)
	}
	names := decisiveSettings()
	// An engine without a size on disk is in memory, if the input gives sizes at all.
	if slices.ContainsFunc(g.configurations, (*configuration).isOnDisk) {
		names = slices.Insert(names, 0, dataSetting)
	}
	same := partition(g.configurations, func(c *configuration) (key string) {
		for _, name := range names {
			key += "\n" + setting(c, name)
		}
		return c.labels[engineLabel] + key
	})
	varying := g.varyingWithin()
	columns := []column[[]*configuration]{textColumn("for", func(some []*configuration) string {
		return cmp.Or(some[0].labels.only(varying...).without(varyingLabels(labelsOf(some))...).String(), "all")
	})}
	for _, name := range names {
		columns = append(columns, textColumn(strings.TrimPrefix(name, "server."), func(some []*configuration) string { return setting(some[0], name) }))
	}
	telling := func(title string) bool { return len(same) > 1 || title != "scale" && title != "protocol" }
	if table := tabulate("Settings that decide the result", same, columns...); len(g.configurations) > 1 && slices.ContainsFunc(table.Columns[1:], telling) {
		return table
	}
	return Table{}
}

// differencesTable gives what each engine states about the ways in which it cannot be made like the others.
func (g *group) differencesTable() Table {
	type statement struct{ engine, text string }
	var all []statement
	for _, same := range partition(g.configurations, func(c *configuration) string { return c.typical.Engine() }) {
		engine, settings := same[0].typical.Engine(), same[0].typical.Settings
		for _, name := range slices.Sorted(maps.Keys(settings)) {
			if strings.HasPrefix(name, engine+".differs.") {
				all = append(all, statement{engine, settings[name]})
			}
		}
	}
	return tabulate("How the engines differ", partition(all, func(s statement) string { return s.text }),
		textColumn("engine", func(same []statement) string {
			return strings.Join(distinct(same, func(s statement) string { return s.engine }), ", ")
		}),
		textColumn("how", func(same []statement) string { return same[0].text }))
}
