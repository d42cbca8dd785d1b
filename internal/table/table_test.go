package table

import (
	"slices"
	"strings"
	"testing"
)

func causes() *Table {
	t := New(Numbers("added_ms"), []Column{{Title: "wal", Optional: true}}, Numbers("blocks"), Texts("name"))
	t.Add("-14.076", "", "574000000 to 7.1", "=sum(a|b)\t*x*")
	t.Add("+0.5", "", "", "José")
	return t
}

func expect(t *testing.T, got string, lines ...string) {
	t.Helper()
	if want := strings.Join(lines, "\n") + "\n"; got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestTextFitsItsWidestCellAndLeavesOutAnEmptyColumn(t *testing.T) {
	expect(t, causes().String(),
		"added_ms            blocks  name",
		" -14.076  574000000 to 7.1  =sum(a|b) *x*",
		"    +0.5                 -  José")
}

func TestMarkdownKeepsTextAsText(t *testing.T) {
	expect(t, causes().Markdown(),
		"| added_ms | blocks | name |",
		"|--:|--:|---|",
		`| -14.076 | 574000000 to 7.1 | =sum(a&#124;b) \*x\* |`,
		"| +0.5 | - | José |",
		"")
}

func TestSheetsKeepEveryColumnAndHoldNoFormula(t *testing.T) {
	expect(t, causes().CSV(), "added_ms,wal,blocks,name", "-14.076,,574000000 to 7.1,'=sum(a|b)\t*x*", "+0.5,,,José")
	expect(t, causes().TSV(), "added_ms\twal\tblocks\tname", "-14.076\t\t574000000 to 7.1\t"+`'=sum(a|b)\t*x*`, "+0.5\t\t\tJosé")
}

func TestALongLastCellGoesOnBelow(t *testing.T) {
	statements := New(Numbers("ms"), Texts("kind", "name"))
	statements.Add("1.5", "statement", "select count(*), sum(total) from orders where customer = $1")
	expect(t, strings.Join(statements.Lines(50), "\n")+"\n",
		" ms  kind       name",
		"1.5  statement  select count(*), sum(total) from",
		"...             orders where customer = $1")
}

func TestALiveNumberBorrowsBlanksFromItsNeighbours(t *testing.T) {
	columns := []Column{{Title: "a", Width: 5}, {Title: "b", Width: 5}, {Title: "c", Width: 5}, {Title: "name", Kind: Text, Width: 8}}
	for want, cells := range map[string][]string{
		"    1     2     -  x":       {"1", "2", "", "x"},
		"    1 2222222   3  x":       {"1", "2222222", "3", "x"},
		"  1 2222222 33333  x":       {"1", "2222222", "33333", "x"},
		"1111111 2222222 3333333  x": {"1111111", "2222222", "3333333", "x"},
	} {
		if got := LiveLine(columns, cells); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestWrapKeepsALongWordWhole(t *testing.T) {
	got := Wrap("ab cd efghijklmnop q", 8)
	if want := []string{"ab cd", "... efghijklmnop", "... q"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestPrintable(t *testing.T) {
	if got, want := Printable("a\tb\x1b[31m\x00\xff 日本 <&>"), `a\tb\x1b[31m\x00`+"\uFFFD 日本 <&>"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if got, want := PrintableLines("a\n\tb\r"), "a\n\tb\\r"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
