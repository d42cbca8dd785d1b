package report

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/config"
	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/engine"
	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/grid"
	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/figure"
)

func (c *console) setting(settings *config.Config, setups map[string]engine.Setup, results *grid.Results) {
	c.printf("bench-kv %s\n", cli.Version())
	if host := maps.Clone(results.Host); host != nil {
		if memory, err := strconv.ParseFloat(host["memory_bytes"], 64); err == nil {
			delete(host, "memory_bytes")
			host["memory"] = figure.Bytes.Format(memory)
		}
		c.facts("system", host)
	}
	c.facts("build", results.Versions)
	c.facts("settings", settings.Settings())
	c.facts("ctx", settings.ShownDefines())
	c.facts("stores", storeFacts(settings))
	c.backends(settings.Backends, setups)
	if shard := settings.Load.Shard; shard.Count > 1 {
		c.printf("\nThese are the figures of shard %d/%d alone; bench-agg adds up the shards' streams.\n", shard.Index, shard.Count)
	}
}

// storeFacts says where the stores come from, and how their files are cached at the start.
func storeFacts(settings *config.Config) map[string]string {
	facts := map[string]string{}
	if settings.From != "" {
		facts["from"] = settings.From
	}
	switch {
	case settings.Cold:
		facts["page_cache"] = "cold"
	case settings.Persistent() && (settings.Settle || settings.Keep || settings.From != ""):
		facts["page_cache"] = "warm"
	}
	return facts
}

// backends prints the settings of each engine's first tuning, and what is
// different in its other variants. Configurations name what --vary changes.
func (c *console) backends(backends []config.Backend, setups map[string]engine.Setup) {
	first, shown := map[string]map[string]string{}, map[string]bool{}
	for _, b := range backends {
		if shown[b.Name] {
			continue
		}
		shown[b.Name] = true
		settings := maps.Clone(setups[b.String()].Settings)
		for label := range b.Labels {
			_, key, _ := strings.Cut(label, ".")
			delete(settings, key)
		}
		if earlier, seen := first[b.Driver.Name]; seen {
			maps.DeleteFunc(settings, func(key, value string) bool { return earlier[key] == value })
		} else {
			first[b.Driver.Name] = settings
		}
		c.facts(b.Name, settings)
	}
}

// caveats says how the engines differ in ways that no setting matches.
func (c *console) caveats(settings *config.Config, setups map[string]engine.Setup) {
	var lines []string
	for _, b := range settings.Backends {
		caveats := setups[b.String()].Caveats
		for _, topic := range slices.Sorted(maps.Keys(caveats)) {
			if line := fmt.Sprintf("  %s: %s\n", b.Driver.Name, caveats[topic]); !slices.Contains(lines, line) {
				lines = append(lines, line)
			}
		}
	}
	if lines != nil {
		c.printf("\nWhere engines differ, beyond their settings:\n%s", strings.Join(lines, ""))
	}
}

// facts prints key=value pairs as a wrapped paragraph beside a title.
func (c *console) facts(title string, facts map[string]string) {
	const indent, width = 9, 100
	if len(facts) == 0 {
		return
	}
	line := fmt.Sprintf("%-*s", indent, title)
	for i, key := range slices.Sorted(maps.Keys(facts)) {
		value := facts[key]
		if strings.ContainsAny(value, " \t\r\n") {
			value = strconv.Quote(value)
		}
		pair := " " + key + "=" + value
		if i > 0 && len(line)+len(pair) > width {
			c.printf("%s\n", line)
			line = strings.Repeat(" ", indent)
		}
		line += pair
	}
	c.printf("%s\n", line)
}
