// Package null is an engine that stores nothing, and so measures the harness.
package null

import "github.com/benchpipe/benchpipe/cmd/bench-kv/internal/engine"

// Name is the engine's name.
const Name = "null"

func init() {
	engine.Register(engine.Driver{
		Name:      Name,
		Summary:   "does nothing, and so measures the harness",
		Configure: engine.Untunable(func() engine.Store { return &store{} }),
	})
}

type store struct{}

func (*store) Put(_, _ []byte) error                                    { return nil }
func (*store) Get(_, buffer []byte) ([]byte, bool, error)               { return buffer, false, nil }
func (*store) Delete([]byte) (bool, error)                              { return true, nil }
func (*store) Range(_, _ []byte, _ func(_, _ []byte) bool) error        { return nil }
func (*store) ReverseRange(_, _ []byte, _ func(_, _ []byte) bool) error { return nil }
func (*store) Close() error                                             { return nil }
