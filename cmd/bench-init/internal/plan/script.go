package plan

import (
	"fmt"
	"strings"
)

// Script returns the SQL of the actions, as planned for the AssumedLayout.
func (s Settings) Script(actions []Action) string {
	var script strings.Builder
	layout := s.AssumedLayout()
	for i, action := range actions {
		layout.Earlier = actions[:i]
		layout.Later = actions[i+1:]
		plan := s.Plan(action, layout)
		fmt.Fprintf(&script, "-- %s\n", plan.Label)
		for _, stage := range plan.Stages {
			s.writeStage(&script, stage)
		}
		switch action {
		case Create:
			layout.Ours, layout.HasForeignKeys = true, false
		case ForeignKeys:
			layout.HasForeignKeys = true
		}
	}
	return script.String()
}

func (s Settings) writeStage(script *strings.Builder, stage Stage) {
	connections := min(s.Jobs, len(stage.Jobs))
	if connections > 1 {
		fmt.Fprintf(script, "-- on %d connections at once:\n", connections)
		defer script.WriteString("-- on one connection again:\n")
	}
	for _, job := range stage.Jobs {
		for _, statement := range job {
			if statement.Task != NoTask {
				if statement.SQL != "" {
					script.WriteString(statement.SQL + "\n")
				}
				continue
			}
			end := ";\n"
			if strings.Contains(statement.SQL[strings.LastIndexByte(statement.SQL, '\n')+1:], "--") {
				end = "\n;\n" // the line may end in a comment
			}
			script.WriteString(statement.SQL + end)
		}
	}
}
