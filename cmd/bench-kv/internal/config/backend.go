package config

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/engine"
	"github.com/benchpipe/benchpipe/internal/plan"
)

// A Backend is an engine in one of the tunings that are measured.
type Backend struct {
	Driver engine.Driver
	Name   string // the engine's, or a variant's such as "pebble:big"
	// Labels has this tuning's value of each --vary that concerns it.
	Labels map[string]string
	varied []engine.Option
}

// Varied returns the labels as NAME=VALUE words.
func (b Backend) Varied() string {
	var words []string
	for _, name := range slices.Sorted(maps.Keys(b.Labels)) {
		words = append(words, name+"="+b.Labels[name])
	}
	return strings.Join(words, " ")
}

// String tells the backend from all others.
func (b Backend) String() string { return strings.TrimSpace(b.Name + " " + b.Varied()) }

var variantName = regexp.MustCompile(`^[\w-]+$`)

// parseSectionName reads ENGINE or ENGINE:VARIANT, in any letter case.
func parseSectionName(text string) (string, error) {
	name, variant, isVariant := strings.Cut(strings.ToLower(text), ":")
	driver, err := engine.Lookup(strings.TrimSpace(name))
	switch variant = strings.TrimSpace(variant); {
	case err != nil || !isVariant:
		return driver.Name, err
	case !variantName.MatchString(variant):
		return "", errors.New("a variant's name has letters, digits, _ and -, as in pebble:big")
	}
	return driver.Name + ":" + variant, nil
}

// driverOf takes a name that parseSectionName has returned.
func driverOf(section string) engine.Driver {
	name, _, _ := strings.Cut(section, ":")
	driver, _ := engine.Lookup(name)
	return driver
}

func (c *Config) chooseBackends(list string) (err error) {
	c.Engines = nil
	c.backends, err = distinct(parseSectionName)(list)
	for _, name := range c.backends {
		if driver := driverOf(name); !slices.ContainsFunc(c.Engines, func(d engine.Driver) bool { return d.Name == driver.Name }) {
			c.Engines = append(c.Engines, driver)
		}
	}
	return err
}

func (c *Config) addEngineOption(text string) error {
	fullKey, value, hasValue := strings.Cut(text, "=")
	name, key, _ := strings.Cut(fullKey, ".")
	if !hasValue || key == "" {
		return errors.New("want ENGINE.KEY=VALUE, as in pebble.block_size=16K")
	}
	section, err := parseSectionName(name)
	if err == nil {
		c.sections[section] = append(c.sections[section], engine.Option{Key: key, Value: value, Origin: "--engine-option"})
	}
	return err
}

// A variation is one --vary.
type variation struct {
	section, key string
	values       []string
}

func (v variation) label() string { return v.section + "." + v.key }

func (v variation) concerns(b Backend) bool { return v.section == b.Name || v.section == b.Driver.Name }

func (c *Config) addVariation(text string) error {
	parsed, err := plan.ParseVariation(text)
	if err != nil {
		return err
	}
	name, key, _ := strings.Cut(parsed.Name, ".")
	if key == "" {
		return errors.New("want ENGINE.KEY=VALUE,VALUE, as in pebble.mem_table_size=16M,64M")
	}
	v := variation{key: strings.ToLower(key), values: parsed.Values}
	if v.section, err = parseSectionName(name); err != nil {
		return err
	} else if slices.ContainsFunc(c.variations, func(other variation) bool {
		return other.key == v.key && (other.section == v.section || other.section == driverOf(v.section).Name || v.section == driverOf(other.section).Name)
	}) {
		return fmt.Errorf("%s is varied twice; give all its values in one list", v.label())
	}
	c.variations = append(c.variations, v)
	return nil
}

// variantsOf returns what a name in --backend stands for. An engine's stands for
// its variants unless the list picks among them, and a lone variant needs the
// plain engine beside it to be compared with.
func (c *Config) variantsOf(name string) []string {
	isVariant := func(section string) bool { return strings.HasPrefix(section, name+":") }
	variants := slices.DeleteFunc(slices.Sorted(maps.Keys(c.sections)), func(section string) bool { return !isVariant(section) })
	if slices.ContainsFunc(c.backends, isVariant) {
		return []string{name}
	} else if len(variants) < 2 {
		return append([]string{name}, variants...)
	}
	return variants
}

// findBackends works out c.Backends.
func (c *Config) findBackends() error {
	const most = 10_000
	c.Backends = nil
	for _, chosen := range c.backends {
		if _, defined := c.sections[chosen]; strings.Contains(chosen, ":") && !defined {
			return fmt.Errorf("--backend %s needs a section [%[1]s] in the configuration file, or -O %[1]s.KEY=VALUE", chosen)
		}
		for _, name := range c.variantsOf(chosen) {
			base, count := Backend{Driver: driverOf(name), Name: name}, 1
			var dimensions []plan.Dimension[Backend]
			for _, v := range c.variations {
				if !v.concerns(base) {
					continue
				} else if count *= len(v.values); len(c.Backends)+count > most {
					return fmt.Errorf("--vary makes more than %d tunings; vary less at a time", most)
				}
				dimensions = append(dimensions, plan.Over(v.label(), v.values, func(b *Backend, value string) {
					b.varied = append(slices.Clip(b.varied), engine.Option{Key: v.key, Value: value, Origin: "--vary"})
				}))
			}
			for _, tuning := range plan.Cross(base, dimensions...) {
				tuning.Values.Labels = tuning.Labels
				c.Backends = append(c.Backends, tuning.Values)
			}
		}
	}
	for _, v := range c.variations {
		if !slices.ContainsFunc(c.Backends, v.concerns) {
			return fmt.Errorf("--vary %s concerns no engine that is measured; add %s to --backend", v.label(), v.section)
		}
	}
	return nil
}

// Setups configures the backends, and returns them by their String. It also
// checks the sections of this build's other engines.
func (c *Config) Setups() (map[string]engine.Setup, error) {
	all := slices.Clone(c.Backends)
	for _, name := range slices.Sorted(maps.Keys(c.sections)) {
		if driver := driverOf(name); driver.Missing() == nil && !slices.ContainsFunc(all, func(b Backend) bool { return b.Name == name }) {
			all = append(all, Backend{Driver: driver, Name: name})
		}
	}
	setups := map[string]engine.Setup{}
	for _, b := range all {
		options := c.sections[b.Driver.Name]
		if b.Name != b.Driver.Name {
			options = slices.Concat(options, c.sections[b.Name])
		}
		setup, err := b.Driver.Configure(c.Tuning, slices.Concat(options, b.varied))
		if err != nil {
			return nil, fmt.Errorf("engine %s: %w", b.Name, err)
		}
		setups[b.String()] = setup
	}
	return setups, nil
}
