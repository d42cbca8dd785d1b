package config

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/engine"
	"github.com/benchpipe/benchpipe/internal/ini"
	"github.com/benchpipe/benchpipe/pkg/cli"
)

// Settings returns, by key, the values in effect that shape every measurement.
func (c *Config) Settings() map[string]string {
	settings := map[string]string{
		"users": strconv.Itoa(c.Users), "items": strconv.Itoa(c.Items), "seed": strconv.Itoa(c.Seed),
		"seed_once": strconv.FormatBool(c.SeedOnce), "sync": strconv.FormatBool(c.Tuning.Sync),
		"cache_size": engine.FormatSize(c.Tuning.CacheSize), "memtable_size": engine.FormatSize(c.Tuning.MemtableSize),
		"compression": c.Tuning.Compression,
	}
	if c.AutoItems {
		settings["items"] = "auto"
	}
	if c.Duration > 0 {
		settings["secs"] = strconv.FormatFloat(c.Duration.Seconds(), 'f', -1, 64)
	} else {
		settings["ops"] = strconv.Itoa(c.Ops)
	}
	for key, on := range map[string]bool{"settle": c.Settle, "cold": c.Cold, "keep": c.Keep} {
		if on {
			settings[key] = "true"
		}
	}
	if c.Load.Warmup > 0 {
		settings["warmup"] = c.Load.Warmup.String()
	}
	if objective := c.Load.Objective; objective != nil {
		conditions := make([]string, len(objective))
		for i, condition := range objective {
			conditions[i] = condition.String()
		}
		settings["objective"] = strings.Join(conditions, ", ")
	}
	return settings
}

// INI returns a configuration file that repeats this invocation on the given
// names for its Scripts. It spells out the defaults that shape a measurement, and leaves
// out the keys in omit.
func (c *Config) INI(scripts []string, omit ...string) []byte {
	text := []byte("# Run with: bench-kv --config FILE\n[bench]\n")
	for _, workload := range scripts[:len(c.Workloads)] {
		text = ini.AppendSetting(text, "workload", workload)
	}
	settings := c.Settings()
	for _, option := range c.options {
		key := keyOf(option)
		if slices.Contains(omit, key) || c.Load.Shape != nil && slices.Contains(replacedByShape(), key) {
			continue
		}
		values := c.chosen[option.Long]
		if value, always := settings[key]; always {
			values = []string{value}
		} else if b := c.Background; key == "background" && b != nil {
			values = []string{Background{scripts[len(c.Workloads)], b.Threads, b.Rate}.String()}
		} else if len(values) > 0 && !repeatable(option.Long) {
			values = values[len(values)-1:]
		}
		for _, value := range values {
			if option.Arg == "" && settings[key] == "" {
				value = "true"
			} else if absolute, err := filepath.Abs(value); option.Arg == "DIR" && err == nil {
				value = absolute
			}
			text = appendChosen(text, key, value)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.sections)) {
		text = fmt.Appendf(text, "\n[%s]\n", name)
		for _, option := range c.sections[name] {
			text = ini.AppendSetting(text, option.Key, option.Value)
		}
	}
	return text
}

// appendChosen writes a setting without its secrets. A -D that holds one becomes
// a comment, as a workload must not get the mask for the value.
func appendChosen(text []byte, key, value string) []byte {
	switch name, given, _ := strings.Cut(value, "="); key {
	case "define":
		if cli.HideSecret(name, given) != given {
			return fmt.Appendf(text, "# A secret is not saved: add -D %s=VALUE\n", strings.TrimSpace(name))
		}
	case "label", "note":
		value = cli.HidePasswords(value)
	}
	return ini.AppendSetting(text, key, value)
}

// ShownDefines returns the values of -D as reports may show them.
func (c *Config) ShownDefines() map[string]string {
	shown := map[string]string{}
	for name, value := range c.Defines {
		shown[name] = cli.HideSecret(name, value)
	}
	return shown
}
