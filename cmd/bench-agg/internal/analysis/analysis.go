// Package analysis gives the collector's types the names that the writers use.
package analysis

import (
	"github.com/benchpipe/benchpipe/internal/collect"
	"github.com/benchpipe/benchpipe/internal/table"
)

// The collector's types.
type (
	Report  = collect.Report
	Total   = collect.Total
	Subject = collect.Subject
	Row     = collect.Row
	Window  = collect.Window
)

// Timestamp is collect.Timestamp.
func Timestamp(micros int64) string { return collect.Timestamp(micros) }

// OneLine is table.OneLine.
func OneLine(text string) string { return table.OneLine(text) }
