package dataset

import (
	"os"
	"strings"
	"testing"
)

// readAllColumns shows a file, or the first error of a script that reads every column.
func readAllColumns(text, name string, asText bool) string {
	if table, err := ReadCSV(strings.NewReader(text), name); err == nil {
		for column := range table.Columns {
			if err := table.CheckColumn(column, asText); err != nil {
				return err.Error()
			}
		}
	}
	return show(text, name)
}

func TestExportsGiveTheCleanRowsOrNameTheLine(t *testing.T) {
	for name, want := range map[string]string{
		"joined.csv":        `sku|name "A" "a" "B" "b"`,
		"psql-A.csv":        `psql-A.csv:4: "(2 rows)" is a message of psql`,
		"psql-aligned.csv":  "psql-aligned.csv:2: this line is part of a table",
		"copy-text.tsv":     `copy-text.tsv:2: \N in column name`,
		"decimal-comma.csv": "decimal-comma.csv:2: 12,50 in column price",
	} {
		text, err := os.ReadFile("testdata/" + name)
		if err != nil {
			t.Fatal(err)
		}
		if got := readAllColumns(string(text), name, true); !strings.HasPrefix(got, want) {
			t.Errorf("got %s\nwant %s", got, want)
		}
	}
}

func TestLinesAndFieldsThatAreNotWhatTheySeem(t *testing.T) {
	for text, want := range map[string]string{
		"\"a\",\"b\"\n\"1\",\"\"\n":         "f:2: every field is quoted",
		"a,b\n\"1\",\"\"\n":                 `a|b "1" ""`,
		"a|b\n1|2\n":                        "f:1: the columns are parted by |",
		"-[ RECORD 1 ]\na | 1\n":            "f:1: this is a table",
		"a,b\n1,2\n(1 Zeile)\n":             `f:3: "(1 Zeile)" is a message`,
		"a\nx\nCOPY 1\n":                    `f:3: "COPY 1" is a message`,
		"a\nx\n\\.\n":                       `f:3: "\\." is a message`,
		"a\nx\na\ny\n":                      "f:3: this line repeats the header",
		"a,b\n1,2\nb,a\n2,1\n":              "f:3: another file starts here",
		"a,b\n1,2\n\uFEFFc,d\n":             "f:3: another file starts here",
		"a,b\nx,1\ny,5\nTotal,\n":           "f:4: this looks like a row of totals",
		"a,b\nx,1.5\ny,5\ntotal,6.5\n\n":    "f:4: this looks like a row of totals",
		"a,b\nx,1\ny,5\n,6\n":               "f:4: this looks like a row of totals",
		"a\tb\nx\tone\\ttwo\n":              `f:2: one\ttwo in column b`,
		"a,b\nx,7\ny,\"1,234.50\"\n":        "f:3: 1,234.50 in column b",
		"a;b\nx;1.234,50 €\n":               "f:2: 1.234,50 € in column b",
		"a\nx\n\uFEFF\"a\"\ny\n":            `a "x" "y"`,
		"a\n\"(1 row)\"\n\"a\"\n\"\\N\"\n":  `a "(1 row)" "a" "\\N"`,
		"a,b\nx,1\ny,5\ntotal,2\n":          `a|b "x" "1" "y" "5" "total" "2"`,
		"a,b\nx,1\ny,2\nz,3\n":              `a|b "x" "1" "y" "2" "z" "3"`,
		"a,b\nTotal,1\ny,2\nTotal,3\n":      `a|b "Total" "1" "y" "2" "Total" "3"`,
		"a\tb\nC:\\Users\t1, 2\nx\\y\t3\n":  `a|b "C:\\Users" "1, 2" "x\\y" "3"`,
		"a;b\nx;1,2\ny;red\nz;blue,green\n": `a|b "x" "1,2" "y" "red" "z" "blue,green"`,
	} {
		if got := readAllColumns(text, "f", false); !strings.HasPrefix(got, want) {
			t.Errorf("%q:\n got %s\nwant %s", text, got, want)
		}
	}
	if got := readAllColumns("a\n\"12,50\"", "f", true); got != `a "12,50"` {
		t.Errorf("quoted text, read as text: got %s", got)
	}
}
