package script

import (
	"fmt"
	"slices"
	"strings"

	"github.com/benchpipe/benchpipe/internal/expr"
)

// RowCount is the variable that holds the rows of the latest statement.
const RowCount = "ROW_COUNT"

// Check runs one of the script's \assert commands. If it does not hold, failure
// says where, and what the variables in it were.
func (s *Script) Check(c *Command, env *expr.Env, symbols *expr.Symbols) (failure string, err error) {
	holds, err := c.expression.Test(env)
	if err != nil {
		return "", c.evaluationError(err)
	}
	if holds {
		return "", nil
	}
	condition := strings.Fields(strings.ReplaceAll(c.Label[1+len(c.name):], "\\\n", " "))
	failure = fmt.Sprintf("%s:%d: assertion failed: %s", s.Name, c.Line, strings.Join(condition, " "))
	var values []string
	for _, slot := range slices.Compact(slices.Sorted(slices.Values(c.expression.Reads()))) {
		if env.IsNull(slot) {
			values = append(values, symbols.Name(slot)+" is NULL")
		} else if _, err := env.Double(slot); err == nil { // other text could be anyone's secret
			number, _ := env.Text(slot)
			values = append(values, fmt.Sprintf("%s is %s", symbols.Name(slot), number))
		}
	}
	if len(values) > 0 {
		failure += " (" + strings.Join(values, ", ") + ")"
	}
	return failure, nil
}

// checkPipelines refuses what would silently measure or test the wrong thing
// while statements wait for their results.
func (p *parser) checkPipelines() error {
	rowCount, counted := p.symbols.Find(RowCount)
	open, queued := false, false
	for i := range p.Commands {
		switch c := &p.Commands[i]; {
		case c.Kind == StartPipeline || c.Kind == EndPipeline:
			open, queued = c.Kind == StartPipeline, false
		case c.Kind == SQL:
			queued = open
		case c.Kind == Think && open:
			return p.errorIn(c.Line, `\think is not allowed in a pipeline, whose statements would run unmeasured`)
		case (c.Kind == Assert || c.Kind == Metric) && queued && counted && slices.Contains(c.expression.Reads(), rowCount):
			return p.errorIn(c.Line, `:ROW_COUNT is not known inside a pipeline; after \endpipeline it is the last statement's`)
		}
	}
	return nil
}
