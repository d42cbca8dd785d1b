package config

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/datadir"
	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/engine"
)

// findStores reads the notes under --from, and takes from them what the user
// has left open: the engines, and the fields of ctx that decided the data.
func (c *Config) findStores() (err error) {
	if c.Keep {
		return errors.New("--from loads nothing, so there is nothing for --keep to keep")
	} else if c.Stores, err = datadir.FindKept(c.From); err != nil {
		return fmt.Errorf("cannot use --from: %w", err)
	}
	var engines []string
	for _, store := range c.Stores {
		if store.Holds(c.DataDir) {
			return fmt.Errorf("--data-dir is inside the store %s, which must not change; choose a folder outside it", store.Path)
		}
		engines = append(engines, store.Engine)
	}
	if engines = slices.Compact(slices.Sorted(slices.Values(engines))); !c.has("backend") {
		if err := c.chooseBackends(strings.Join(engines, ",")); err != nil {
			return fmt.Errorf("cannot use --from: %w", err)
		}
	}
	for _, driver := range c.Engines {
		if !slices.Contains(engines, driver.Name) {
			return fmt.Errorf("--from %s was written by %s, not by %s; load a store for it with --backend %[3]s --keep", c.From, strings.Join(engines, " and "), driver.Name)
		}
	}
	c.Stores = slices.DeleteFunc(c.Stores, func(store datadir.Kept) bool {
		return !slices.ContainsFunc(c.Engines, func(driver engine.Driver) bool { return driver.Name == store.Engine })
	})
	for name, value := range c.Stores[0].Context {
		if !slices.ContainsFunc(c.Stores, func(store datadir.Kept) bool { return store.Context[name] != value }) {
			c.adopt(name, value)
		}
	}
	return nil
}

// adopt sets a field of ctx, unless the user has. One that cannot be set stays
// different from the store's, of which the run warns.
func (c *Config) adopt(name, value string) {
	if count, isCount := map[string]*int{"items": &c.Items, "users": &c.Users}[name]; isCount {
		if number, err := strconv.Atoi(value); err == nil && number > 0 && !c.has(name) {
			*count = number
		}
	} else if _, given := c.Defines[name]; !given && c.define(name+"="+value) == nil {
		c.adopted = append(c.adopted, name)
	}
}

// GivenDefines returns the Defines that the user gave.
func (c *Config) GivenDefines() map[string]string {
	given := maps.Clone(c.Defines)
	maps.DeleteFunc(given, func(name, _ string) bool { return slices.Contains(c.adopted, name) })
	return given
}

// Persistent reports whether any of the engines keeps its data on disk.
func (c *Config) Persistent() bool {
	return slices.ContainsFunc(c.Engines, func(driver engine.Driver) bool { return driver.Persistent })
}
