package cli

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// generate returns the manual page or a shell's completion script.
func (c *Command) generate(kind string) (string, error) {
	switch kind {
	case "man":
		return c.manPage(), nil
	case "bash":
		return c.bashCompletion(), nil
	case "zsh":
		return c.zshCompletion(), nil
	case "fish":
		return c.fishCompletion(), nil
	}
	return "", errors.New("want man, bash, zsh or fish")
}

func (c *Command) visibleOptions() []Option {
	return slices.DeleteFunc(c.options(io.Discard), func(o Option) bool { return o.Hidden })
}

// choices returns the words of a placeholder such as "txn|window|none".
func (o Option) choices() string {
	if !strings.Contains(o.Arg, "|") {
		return ""
	}
	return strings.ReplaceAll(o.Arg, "|", " ")
}

func (c *Command) manPage() string {
	escaper := strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, "\n", "\n\\&")
	roff := func(text string) string { return `\&` + escaper.Replace(text) }
	var b strings.Builder
	fmt.Fprintf(&b, ".TH %s 1 \"\" \"benchpipe %s\" \"User Commands\"\n", strings.ToUpper(c.Name), Version())
	fmt.Fprintf(&b, ".SH NAME\n%s \\- %s\n.SH SYNOPSIS\n%s\n", c.Name, escaper.Replace(c.Summary), roff(c.synopsis()))
	if c.Description != "" {
		b.WriteString(".SH DESCRIPTION\n")
		for paragraph := range strings.SplitSeq(strings.TrimSpace(c.Description), "\n\n") {
			if strings.Contains("\n"+paragraph, "\n ") { // indented lines are laid out by hand
				fmt.Fprintf(&b, ".PP\n.nf\n%s\n.fi\n", roff(paragraph))
			} else {
				fmt.Fprintf(&b, ".PP\n%s\n", roff(paragraph))
			}
		}
	}
	b.WriteString(".SH OPTIONS\n")
	for _, group := range c.visibleGroups() {
		fmt.Fprintf(&b, ".SS %s\n", roff(group.Title))
		for _, option := range group.Options {
			fmt.Fprintf(&b, ".TP\n\\fB%s\\fR\n%s\n", roff(option.spelling()), roff(option.Help))
		}
	}
	b.WriteString(".SH EXAMPLES\n")
	for _, example := range c.Examples {
		fmt.Fprintf(&b, ".TP\n%s\n.nf\n%s\n.fi\n", roff(example.Purpose), roff(example.Line))
	}
	b.WriteString(`.SH EXIT STATUS
0 on success; 1 for bad usage, bad input or a failure to start;
2 if the run was aborted or interrupted, or the input is incomplete;
3 if a gate or a consistency check failed.
.SH SEE ALSO
bench\-init(1), bench\-run(1), bench\-kv(1), bench\-agg(1), bench\-plot(1)
`)
	return b.String()
}

func (c *Command) bashCompletion() string {
	var names []string
	var cases strings.Builder
	for _, option := range c.visibleOptions() {
		pattern := "--" + option.Long
		names = append(names, pattern)
		if option.Short != 0 {
			pattern += fmt.Sprintf("|-%c", option.Short)
		}
		if choices := option.choices(); choices != "" {
			fmt.Fprintf(&cases, "\t%s) words='%s' ;;\n", pattern, choices)
		}
	}
	return fmt.Sprintf(`_%[1]s() {
	local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD-1]} words=
	[[ $current == = ]] && current=
	[[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD-2]}
	case $previous in
%[3]s	*) [[ $current == -* ]] && words='%[4]s' ;;
	esac
	COMPREPLY=($(compgen -W "$words" -- "$current"))
}
complete -o default -F _%[1]s %[2]s
`, strings.ReplaceAll(c.Name, "-", "_"), c.Name, cases.String(), strings.Join(names, " "))
}

func (c *Command) zshCompletion() string {
	escaper := strings.NewReplacer("'", `'\''`, "[", `\[`, "]", `\]`, ":", `\:`, `\`, `\\`)
	var b strings.Builder
	fmt.Fprintf(&b, "#compdef %s\n_arguments -s -S \\\n", c.Name)
	for _, option := range c.visibleOptions() {
		spec := "[" + escaper.Replace(option.Help) + "]"
		long, short := "", ""
		if option.Arg != "" {
			action := "_files"
			if choices := option.choices(); choices != "" {
				action = "(" + escaper.Replace(choices) + ")"
			}
			spec += ":" + escaper.Replace(option.Arg) + ":" + action
			long, short = "=", "+"
		}
		fmt.Fprintf(&b, "\t'*--%s%s%s' \\\n", option.Long, long, spec)
		if option.Short != 0 {
			fmt.Fprintf(&b, "\t'*-%c%s%s' \\\n", option.Short, short, spec)
		}
	}
	b.WriteString("\t'*:operand:_files'\n")
	return b.String()
}

func (c *Command) fishCompletion() string {
	escaper := strings.NewReplacer("'", `\'`, `\`, `\\`)
	var b strings.Builder
	for _, option := range c.visibleOptions() {
		fmt.Fprintf(&b, "complete -c %s -l %s", c.Name, option.Long)
		if option.Short != 0 {
			fmt.Fprintf(&b, " -s '%c'", option.Short)
		}
		if choices := option.choices(); choices != "" {
			fmt.Fprintf(&b, " -x -a '%s'", choices)
		} else if option.Arg != "" {
			b.WriteString(" -r")
		}
		fmt.Fprintf(&b, " -d '%s'\n", escaper.Replace(option.Help))
	}
	return b.String()
}
