package dataset

import (
	"bytes"
	"fmt"
	"io"
	"runtime"
	"strings"
	"testing"
)

func show(text, name string) string {
	table, err := ReadCSV(strings.NewReader(text), name)
	if err != nil {
		return err.Error()
	}
	shown := strings.Join(table.Columns, "|")
	for i := range table.Len() {
		row := table.Row(i)
		for range table.Columns {
			if field := row.Next(); field == nil {
				shown += " NULL"
			} else {
				shown += fmt.Sprintf(" %q", field)
			}
		}
	}
	return shown
}

func TestFilesAsTheyAreSaved(t *testing.T) {
	const clean = `id|name "1" "a \"b\"" "2" NULL "3" ""`
	for text, want := range map[string]string{
		"id,name\n1,\"a \"\"b\"\"\"\n2,\n3,\"\"\n":                        clean,
		"\uFEFF\"id\";\"name\"\r\n1;a \"b\"\r\n2;\r\n;\r\n3;\"\"\r\n\r\n": clean,
		"\"id\", \"name\"\n1, \"a \"\"b\"\"\"\n2, \n3, \"\"":              clean,
		"\nid\t name \r1\ta \"b\"\r2\t\r  \r3\t\"\"":                      clean,
		"sep=|\r\nid|name\n1|a \"b\"\n2|\n3|\"\"":                         clean,
		"a,b,\n\"x\r\ny\", z;,\n":                                         `a|b| "x\r\ny" " z;" NULL`,
		"a\n\"\"\n\nx;y\n":                                                `a "" "x;y"`,
		"":                                                                "",
		"a\nx,y":                                                          "f:2: the row has 2 fields, but the header has 1",
		"a,b\n\"1\n\",2\n\n3":                                             "f:5: the row has 1 fields, but the header has 2",
		"Title,\na,b":                                                     "f:2: column 2 has a value, but no name; the first line must name the columns",
		"a\n\"x\n":                                                        "f:2: a quote is never closed",
		"a\n\"x\"y":                                                       `f:2: text follows a closing quote; inside quotes, write a quote as ""`,
		"a\ncaf\xe9":                                                      "f:2: this is not UTF-8 text; save the file as CSV in UTF-8",
	} {
		if got := show(text, "f"); got != want {
			t.Errorf("%q:\n got %s\nwant %s", text, got, want)
		}
	}
	if got := show("a\nx,y", "f.TSV.gz"); got != `a "x,y"` {
		t.Errorf("got %s", got)
	}
}

func TestAMillionRowsTakeLittleMoreThanTheirFile(t *testing.T) {
	const rows = 1_000_000
	file := []byte("n\n")
	for i := range rows {
		file = append(file, byte('0'+i%7), '\n') // the worst case
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	table, err := ReadCSV(bytes.NewReader(file), "f")
	runtime.ReadMemStats(&after)
	if err != nil || table.Len() != rows {
		t.Fatal(err)
	}
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 2*uint64(len(file)) {
		t.Errorf("a file of %d bytes took %d", len(file), allocated)
	}
	for i := range rows {
		if row := table.Row(i); row.Next()[0] != byte('0'+i%7) {
			t.Fatalf("row %d is wrong", i)
		}
	}
}

func TestLimits(t *testing.T) {
	full := Table{Columns: []string{"a"}, bytes: MaxBytes - 3}
	if err := full.Add([][]byte{[]byte("abc")}); err == nil || !strings.Contains(err.Error(), "at most 1 GiB") {
		t.Errorf("got %v", err)
	}
	if _, err := ReadCSV(io.MultiReader(strings.NewReader("a\n"), commas{}), "f"); err == nil || !strings.Contains(err.Error(), "at most 65536 fields") {
		t.Errorf("got %v", err)
	}
}

type commas struct{}

func (commas) Read(p []byte) (int, error) { return copy(p, ",,,,,,,,"), nil }

// FuzzCSV checks that nothing panics, and that any text is read as it was written.
func FuzzCSV(f *testing.F) {
	f.Add("a,\"b\"\r\n", " ")
	f.Add("", "\uFEFF;\t")
	f.Fuzz(func(t *testing.T, a, b string) {
		show(a, b)
		a, b = strings.ToValidUTF8(strings.ReplaceAll(a, "\x00", ""), "?"), strings.ToValidUTF8(strings.ReplaceAll(b, "\x00", ""), "?")
		file := AppendCSV([]byte("a,n,b\n"), [][]byte{[]byte(a), nil, []byte(b)})
		if got, want := show(string(file), "f"), fmt.Sprintf("a|n|b %q NULL %q", a, b); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	})
}
