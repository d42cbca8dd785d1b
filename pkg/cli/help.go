package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"
)

const (
	helpWidth  = 80
	helpColumn = 27 // where the descriptions of options start
)

func (c *Command) help() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s %s.\n\nUsage:\n  %s\n", c.Name, c.Summary, c.synopsis())
	if c.Description != "" {
		fmt.Fprintf(&b, "\n%s\n", strings.TrimSpace(c.Description))
	}
	for _, group := range c.visibleGroups() {
		fmt.Fprintf(&b, "\n%s:\n", group.Title)
		for _, option := range group.Options {
			writeOptionHelp(&b, option)
		}
	}
	if len(c.Examples) > 0 {
		b.WriteString("\nExamples:\n")
	}
	for _, example := range c.Examples {
		fmt.Fprintf(&b, "  # %s\n  %s\n", example.Purpose, example.Line)
	}
	if c.Epilogue != "" {
		fmt.Fprintf(&b, "\n%s\n", c.Epilogue)
	}
	return b.String()
}

func (c *Command) synopsis() string {
	return strings.TrimSpace(c.Name + " [OPTION]... " + c.Operands)
}

func (c *Command) visibleGroups() []Group {
	var groups []Group
	for _, group := range c.groups(io.Discard) {
		group.Options = slices.DeleteFunc(slices.Clone(group.Options), func(o Option) bool { return o.Hidden })
		if len(group.Options) > 0 {
			groups = append(groups, group)
		}
	}
	return groups
}

// spelling returns the option as in "-c, --client=NUM".
func (o Option) spelling() string {
	text := "--" + o.Long
	if o.Short != 0 {
		text = fmt.Sprintf("-%c, %s", o.Short, text)
	}
	if o.Arg != "" {
		text += "=" + o.Arg
	}
	return text
}

func writeOptionHelp(b *strings.Builder, option Option) {
	line := "  " + option.spelling()
	for i, word := range strings.Fields(option.Help) {
		if len(line)+1+len(word) > helpWidth || i == 0 && len(line) >= helpColumn {
			b.WriteString(line + "\n")
			line = ""
		}
		line = fmt.Sprintf("%-*s %s", helpColumn-1, line, word)
	}
	b.WriteString(line + "\n")
}
