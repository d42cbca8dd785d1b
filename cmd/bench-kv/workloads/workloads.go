// Package workloads holds the workloads that are built into bench-kv. The first
// line of each is a comment that sums it up.
package workloads

import (
	"embed"
	"strings"
)

//go:embed *.lua
var files embed.FS

// Names returns the names of all bundled workloads, in order.
func Names() []string {
	entries, _ := files.ReadDir(".") // the folder is part of the program
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = strings.TrimSuffix(entry.Name(), ".lua")
	}
	return names
}

// Source returns the text of a bundled workload.
func Source(name string) (source string, ok bool) {
	text, err := files.ReadFile(name + ".lua")
	return string(text), err == nil
}

// Summary says in one line what a bundled workload does.
func Summary(name string) string {
	source, _ := Source(name)
	first, _, _ := strings.Cut(source, "\n")
	return strings.TrimPrefix(first, "-- ")
}
