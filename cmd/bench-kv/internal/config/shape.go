package config

import (
	"errors"
	"slices"
)

// replacedByShape lists the options that --shape stands in for.
func replacedByShape() []string { return []string{"rate", "secs", "ops"} }

// followShape gives the runs the length of --shape.
func (c *Config) followShape() error {
	if c.Load.Shape == nil {
		return nil
	}
	if slices.ContainsFunc(replacedByShape(), c.has) {
		return errors.New("--shape gives the rate and the length of a run, so it cannot be used with --rate, --secs or --ops")
	}
	c.Duration = c.Load.ShapeDuration()
	return nil
}
