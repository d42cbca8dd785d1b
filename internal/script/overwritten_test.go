package script

import (
	"testing"

	"github.com/benchpipe/benchpipe/internal/expr"
)

func TestOverwritten(t *testing.T) {
	for _, test := range []struct {
		sources []string
		want    bool
	}{
		{[]string{"\\set n 5\nselect :n;"}, true},
		{[]string{"\\if true\n\\endif\n\\for n 1, 3\nselect :n;\n\\endfor", "select 1;"}, true},
		{[]string{"select :n;\n\\set n 5"}, false},
		{[]string{"\\set n :n + 1"}, false},
		{[]string{"\\if random(0, 1)\n\\set n 5\n\\endif\nselect :'n';"}, false},
		{[]string{"\\set n 5", "\\sleep :n ms"}, false},
		{[]string{"\\set n 5\nselect :n as id \\dataset ids"}, false},
	} {
		var symbols expr.Symbols
		var scripts []*Script
		for _, source := range test.sources {
			s, err := Parse("s.sql", []byte(source), Simple, &symbols)
			if err != nil {
				t.Fatal(err)
			}
			scripts = append(scripts, s)
		}
		if slot, _ := symbols.Find("n"); Overwritten(scripts, slot) != test.want {
			t.Errorf("%q: want %v", test.sources, test.want)
		}
	}
}
