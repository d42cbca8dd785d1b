package tables

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/plotted"
	"github.com/benchpipe/benchpipe/internal/answer"
	"github.com/benchpipe/benchpipe/internal/study"
	"github.com/benchpipe/benchpipe/internal/table"
	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/result"
)

// dataSetting is no real setting. It says whether an engine's data is on disk.
const dataSetting = "data"

// decisiveSettings are those that more than any others decide who wins.
func decisiveSettings() []string {
	return []string{
		"sync", "cache_size", "memtable_size", "compression", "cold", "settle",
		"scale", "protocol", "server.fsync", "server.synchronous_commit", "server.synchronous_standby_names", "server.shared_buffers",
	}
}

// DecisiveSettings stands beside a ranking. Configurations that agree share a row.
func DecisiveSettings(g plotted.Group) answer.Table {
	if len(g.Configurations) == 1 {
		return none()
	}
	names := decisiveSettings()
	// An engine without a size on disk is in memory, if the input gives sizes at all.
	if slices.ContainsFunc(g.Configurations, plotted.IsOnDisk) {
		names = slices.Insert(names, 0, dataSetting)
	}
	type alike = []*study.Configuration
	rows := result.Partition(g.Configurations, func(c *study.Configuration) string {
		key := c.Shown[study.EngineLabel]
		for _, name := range names {
			key += "\n" + settingInEffect(c, name)
		}
		return key
	})

	varying := g.Varying()
	columns := []answer.Column[alike]{answer.TextColumn("for", func(some alike) string {
		shared := some[0].Shown.Only(varying...).Without(study.Varying(study.LabelsOf(some))...)
		return cmp.Or(shared.String(), "all")
	})}
	for _, name := range names {
		columns = append(columns, answer.TextColumn(strings.TrimPrefix(name, "server."), func(some alike) string {
			return cmp.Or(settingInEffect(some[0], name), figure.Missing)
		}))
	}
	t := tabulate("Settings that decide the result", rows, columns...)

	// Every run of bench-run has a scale and a protocol. Where all agree, those alone are not worth a table.
	worthShowing := func(c table.Column) bool { return len(rows) > 1 || c.Title != "scale" && c.Title != "protocol" }
	if !slices.ContainsFunc(t.Shown.Columns[1:], worthShowing) {
		return none()
	}
	return t
}

// settingInEffect returns a setting of a configuration, or "". Of those that
// bench-kv has for all engines, it returns the engine's own, which may override
// it or not exist at all.
func settingInEffect(c *study.Configuration, name string) string {
	if name == dataSetting {
		if plotted.IsOnDisk(c) {
			return "on disk"
		}
		return "in memory"
	}
	ownNames := map[string][]string{
		"sync":          {"sync", "sync_writes", "sync_mode"},
		"cache_size":    {"cache_size", "block_cache_size", "block_based_table_factory.block_cache"},
		"memtable_size": {"mem_table_size", "write_buffer_size"},
		"compression":   {"compression"},
	}[name]
	run := c.Typical()
	if ownNames == nil || run.Engine() == "" {
		return cmp.Or(run.Settings[name], run.Defaults[name])
	}
	for _, own := range ownNames {
		if value, has := run.Settings[run.Engine()+"."+own]; has {
			return value
		}
	}
	return ""
}

// EngineDifferences gives what each engine states about the ways in which it
// cannot be made like the others.
func EngineDifferences(g plotted.Group) answer.Table {
	type statement struct{ engine, text string }
	var all []statement
	for _, ofEngine := range result.Partition(g.Configurations, func(c *study.Configuration) string { return c.Typical().Engine() }) {
		run := ofEngine[0].Typical()
		for _, name := range slices.Sorted(maps.Keys(run.Settings)) {
			if strings.HasPrefix(name, run.Engine()+".differs.") {
				all = append(all, statement{run.Engine(), run.Settings[name]})
			}
		}
	}
	return tabulate("How the engines differ", result.Partition(all, func(s statement) string { return s.text }),
		answer.TextColumn("engine", func(same []statement) string {
			return strings.Join(study.Distinct(same, func(s statement) string { return s.engine }), ", ")
		}),
		answer.TextColumn("how", func(same []statement) string { return same[0].text }))
}
