package script

import (
	"strings"
	"testing"

	"github.com/benchpipe/benchpipe/internal/dataset"
	"github.com/benchpipe/benchpipe/internal/expr"
)

func TestAPickThatReplacesAnUnreadValueIsWarnedOf(t *testing.T) {
	const declarations = "select 1 \\dataset a\nselect 2 \\dataset b\n"
	for source, want := range map[string]int{
		"\\pick a\n\\pick b\nselect :id, :id;":                     1,
		"\\pick a\n\\set first :id\n\\pick b\nselect :first, :id;": 0,
		"\\pick a\nselect :id;\n\\pick b\nselect :id;":             0,
		"\\pick a\n\\pick a\nselect :id;":                          0,
		"\\pick a\n\\pick b\nselect 1;":                            0,
		"\\pick a\n\\if true\n\\pick b\n\\endif\nselect :id;":      0,
	} {
		var symbols expr.Symbols
		s, err := Parse("s", []byte(declarations+source), Simple, &symbols)
		if err != nil {
			t.Fatal(err)
		}
		declared, err := LinkDatasets([]*Script{s})
		if err != nil {
			t.Fatal(err)
		}
		var sets []*Rows
		for _, d := range declared {
			table, err := dataset.ReadCSV(strings.NewReader("id\n1\n"), "ids.csv")
			if err != nil {
				t.Fatal(err)
			}
			rows, err := d.Fill(table, &symbols)
			if err != nil {
				t.Fatal(err)
			}
			sets = append(sets, rows)
		}
		got := ClashingPicks([]*Script{s}, Simple, sets)
		if len(got) != want || want > 0 && !strings.Contains(got[0], `\pick b replaces the :id of \pick a`) {
			t.Errorf("%q: got %q, want %d warnings", source, got, want)
		}
	}
}
