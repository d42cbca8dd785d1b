package command

import (
	"fmt"
	"strings"

	"github.com/benchpipe/benchpipe/internal/table"
	"github.com/benchpipe/benchpipe/internal/trace"
)

// traceReport says what the trace covers. It holds no logged value.
func traceReport(h *trace.Header) string {
	if h.Absent != "" {
		return "There is no trace for --replay: " + h.Absent + ".\n"
	}
	kept := h.Logged - h.LeftOutStatements()
	text := fmt.Sprintf("traced %d of %d statements (%s) for --replay, in %d sessions\n", kept, h.Logged, percent(float64(kept), float64(h.Logged)), h.Sessions)
	if len(h.LeftOut) == 0 {
		return text
	}
	omissions := table.New(table.Numbers("statements"), table.Texts("left out of the trace", "tables", "reason"))
	for _, omission := range h.LeftOut {
		omissions.Add(fmt.Sprint(omission.Statements), omission.Command, tableList(omission.Tables), omission.Reason)
	}
	return text + "\n" + omissions.String()
}

// tableList returns names as one line.
func tableList(names []string) string {
	shown := make([]string, len(names))
	for i, name := range names {
		shown[i] = name
		if !plainWord.MatchString(name) {
			shown[i] = fmt.Sprintf("%q", name)
		}
	}
	return strings.Join(shown, ", ")
}
