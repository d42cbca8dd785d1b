package docs

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

// wordsOfASentence is how much of a line of prose belongs to its shape. What
// follows them tends to depend on what was measured.
const wordsOfASentence = 5

var (
	// wrapped matches the break before the rest of a sentence, but not before that of a table's cell.
	wrapped = regexp.MustCompile(`\n# \.\.\. (\S)`)
	// incidental matches the lines that come and go with the measurements.
	incidental = regexp.MustCompile(`^(# )?(\.\.\. |note:|warning:|disturbed|event |trial \d|bench-\w+: (warning|hint):)`)
	// causes matches the list of what got slower or faster, which only a clear verdict has.
	causes = regexp.MustCompile(`(?m)^# what got .*\n(#( +(added |change |[-+]\d|\.\.\.)).*\n)*`)

	runID     = regexp.MustCompile(`^# run \w+`)
	setting   = regexp.MustCompile(`^# differs: setting .*`)
	number    = regexp.MustCompile(`(^|[\s=(])[-+<>]?\d[^\s)]*( (ns|µs|ms|s|B|[kKMG]i?B)\b)?`)
	noNumber  = regexp.MustCompile(`^(~|-|[-+]?(inf|∞)%?)$`)
	objective = regexp.MustCompile(`\bp[\d.]+<\S+`)
	verdict   = regexp.MustCompile(`\b(better|worse|same|inconclusive):.*`)
)

// shapeOf returns what an output has in common with that of any other run of
// the same command. A table keeps all its columns, and a sentence its first
// words. Numbers become N, and lines that then repeat count once.
func shapeOf(output string) string {
	output = causes.ReplaceAllString(output, "")
	output = wrapped.ReplaceAllString(output, " $1")
	var shapes []string
	for line := range strings.Lines(output) {
		if strings.TrimSpace(line) != "" && !incidental.MatchString(line) {
			shapes = append(shapes, shapeOfLine(line)+"\n")
		}
	}
	return strings.Join(slices.Compact(shapes), "")
}

func shapeOfLine(line string) string {
	inTable := strings.Contains(strings.TrimSpace(line), "  ")
	line = runID.ReplaceAllString(line, "# run ID")
	line = setting.ReplaceAllString(line, "# differs: setting")
	line = objective.ReplaceAllString(line, "OBJECTIVE")
	line = verdict.ReplaceAllString(line, "VERDICT")
	words := strings.Fields(number.ReplaceAllString(line, "${1}N"))
	if !inTable {
		return strings.Join(words[:min(len(words), wordsOfASentence)], " ")
	}
	for i, word := range words {
		words[i] = noNumber.ReplaceAllString(word, "N")
	}
	return strings.Join(words, " ")
}

// hasShape reports whether an output has the shape of the one that a page
// shows, in which a line of three dots stands for any lines.
func hasShape(output, shown string) bool {
	pattern := "^"
	for line := range strings.Lines(shapeOf(shown)) {
		if line == "...\n" {
			pattern += `(.*\n)*`
		} else {
			pattern += regexp.QuoteMeta(line)
		}
	}
	return regexp.MustCompile(pattern + "$").MatchString(shapeOf(output))
}

func TestShapes(t *testing.T) {
	const shown = `# run abc phase=run
#  time  ok  p99_ms
      0  10   1.5
      5  12   2.5
# note: too few samples
# verdict better: tps +3%
...
# answer: 743 transactions a second for 10 s.
`
	output := strings.NewReplacer("...\n", "# more\n", "abc", "x7", "      5  12   2.5\n", "", "743", "1,200").Replace(shown)
	for _, test := range []struct {
		old, new string
		want     bool
	}{
		{"1.5", "-", true},
		{"# note: too few samples\n", "", true},
		{"better: tps +3%", "inconclusive: run more rounds", true},
		{"# more\n", "", true},
		{"better:", "invalid:", false},
		{"p99_ms", "p95_ms", false},
		{"1.5", "1.5  7", false},
		{"#  time", "# labels\n#  time", false},
		{"      0  10   1.5\n", "", false},
		{"transactions", "requests", false},
		{"10 s.\n", "10 s.\n# end\n", false},
	} {
		if got := hasShape(strings.Replace(output, test.old, test.new, 1), shown); got != test.want {
			t.Errorf("with %q for %q, hasShape is %v", test.new, test.old, got)
		}
	}
}
