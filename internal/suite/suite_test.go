package suite

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const fixture = "testdata/format-1"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// dump shows all that the tools take from a suite.
func dump(choice string, given ...Assignment) (string, error) {
	s, err := Open(choice)
	if err != nil {
		return "", err
	}
	var out strings.Builder
	in := s.Bind(1, 0, given)
	fmt.Fprintf(&out, "%s\n%s\n%q\n%v\n%v\n", s.Hash(), s.Description, s.Variables, s.Mixes, s.Run)
	tables, err := in.Tables()
	for _, t := range tables {
		fmt.Fprintf(&out, "%s rows=%d by=%s..%d scale=%v\n", t.Name, t.Rows, t.PartitionBy, t.PartitionMax, t.GivesScale)
		if t.Rows > 0 && err == nil {
			var lines string
			lines, err = rowsOf(in, t, 1, t.Rows)
			out.WriteString(lines)
		}
	}
	for _, file := range []string{SchemaFile, AfterLoadFile, IndexesFile, ForeignKeysFile, WarningsFile} {
		statements, failure := in.Statements(file)
		if failure != nil {
			return "", failure
		}
		for _, statement := range statements {
			created, columns, _ := statement.Creates()
			altered, _ := statement.Alters()
			fmt.Fprintf(&out, "%s %q creates=%s(%v) alters=%s\n", filepath.Base(statement.Origin), statement.SQL, created.Table, columns != "", altered.Table)
		}
	}
	if err != nil {
		return "", err
	}
	checks, err := in.Checks()
	for _, check := range checks {
		fmt.Fprintf(&out, "%s: %s\n", check.File, check.Rule)
	}
	return out.String(), err
}

func rowsOf(in *Instance, t Table, first, last int64) (string, error) {
	rows, err := in.Rows(t)
	if err != nil {
		return "", err
	}
	var lines []byte
	for writer, row := rows.NewWriter(), first; row <= last && err == nil; row++ {
		var parts int64
		for parts, err = writer.Start(row); parts > 0 && err == nil; parts-- {
			lines, err = writer.Append(lines)
		}
	}
	return string(lines), err
}

// edited returns a copy of the fixture with each file passed through edit.
func edited(t *testing.T, edit func(file, text string) string) string {
	t.Helper()
	dir := t.TempDir()
	must(0, os.CopyFS(dir, os.DirFS(fixture)))
	must(0, fs.WalkDir(os.DirFS(dir), ".", func(file string, entry fs.DirEntry, err error) error {
		if path := filepath.Join(dir, file); err == nil && !entry.IsDir() {
			return os.WriteFile(path, []byte(edit(file, string(must(os.ReadFile(path))))), 0o600)
		}
		return err
	}))
	return dir
}

func TestFormat1KeepsItsMeaning(t *testing.T) {
	want := string(must(os.ReadFile(fixture + ".txt")))
	if got := must(dump("./" + fixture)); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	fromWindows := edited(t, func(file, text string) string {
		if strings.HasPrefix(file, "data/") {
			return text
		}
		return "\ufeff" + strings.ReplaceAll(text+"\n", "\n", "\r\n")
	})
	must(0, os.WriteFile(filepath.Join(fromWindows, "run.log"), nil, 0o600))
	if got := must(dump(fromWindows)); got != want {
		t.Errorf("as saved on Windows: got\n%s", got)
	}
}

func TestEveryFileIsInTheHash(t *testing.T) {
	original := must(Open("./" + fixture)).Hash()
	for _, changed := range []string{"suite.ini", "schema.sql", "rows/shelf.txt", "functions.txt", "scripts/look.sql", "checks/readers.sql", "session.sql"} {
		dir := edited(t, func(file, text string) string {
			if file == changed {
				return text + "x-more = 1\n"
			}
			return text
		})
		if must(Open(dir)).Hash() == original {
			t.Errorf("%s is not", changed)
		}
	}
}

func TestErrorsNameTheFileAndLine(t *testing.T) {
	for _, test := range []struct{ file, old, new, want string }{
		{"suite.ini", "format = 1\n", "format = 2\nnew_key = 1\n", "suite.ini:3: this suite is in format 2, and this release reads formats up to 1"},
		{"suite.ini", "format = 1\n", "", "suite.ini: want a section [suite] with format = 1"},
		{"suite.ini", "rows = 2", "row = 2", "suite.ini:21: row = 2: unknown key; [table shelf] takes copies, "},
		{"suite.ini", "rows = 2", "", "suite.ini:19: there is "},
		{"suite.ini", "rows = 2", "rows = 2\nROWS = 3", "suite.ini:22: rows is set twice"},
		{"suite.ini", "rows = 2", "rows = 2,000", "suite.ini:21: rows: syntax error"},
		{"suite.ini", "rows = 2", "rows = -2", "suite.ini:21: rows = -2: this comes to -2"},
		{"suite.ini", "rows = 2", "rows = :size", `suite.ini:21: rows = :size: undefined variable "size"`},
		{"suite.ini", "[table visits]", "[tables visits]", "suite.ini:30: want one of the sections"},
		{"suite.ini", "[table visits]", "[table a, b]", "suite.ini:30: want a table's name"},
		{"suite.ini", "[table visits]", "[table shelf2]", `suite.ini:30: there is already a table "shelf2"`},
		{"suite.ini", "[table visits]", "[table " + strings.Repeat("v", 64) + "]", "longer than 63 bytes"},
		{"suite.ini", "[table visits]", "[table \"../../x\"]\nrows = 1", "suite.ini:30: could not read"},
		{"suite.ini", "visit = 3", "../session = 3", "suite.ini:33: ../session = 3: a script is a file in the folder scripts"},
		{"suite.ini", "visit = 3", "visits = 3", "scripts/visits.sql: no such file"},
		{"suite.ini", "visit = 3", "visit = 75%", "suite.ini:33: visit = 75%: want a whole number"},
		{"suite.ini", "1..9", "3..9", "suite.ini:13: shelves = 3..9: want LOW..HIGH"},
		{"suite.ini", "genre = poetry\n", "scale = 1\n", "suite.ini:10: scale = 1: the tools set this variable"},
		{"suite.ini", "genre = poetry\n", "genre = 'poetry'\n", "suite.ini:10: genre = 'poetry': a default is a value"},
		{"suite.ini", "scale_table = library.readers", "scale_table = shelf", "suite.ini:5: scale_table = shelf: want a [table]"},
		{"functions.txt", ":n / 2", "half(:n)", "functions.txt:2: half(n): unexpected function name (half)"},
		{"rows/shelf.txt", "id = :row", "id = :price", "rows/shelf.txt:1: :price is neither a variable nor set on an earlier line"},
		{"rows/shelf.txt", "id = :row", "id = :row -- 1", "rows/shelf.txt:1: a comment needs a line of its own"},
		{"rows/shelf.txt", "id = :row", "id = 1 / (2 - :row)", "rows/shelf.txt:1: id: division by zero, in row 2"},
		{"rows/shelf.txt", "random(1, 999)", "length(:genre)", `rows/shelf.txt:4: :genre could be the variable or the column`},
		{"rows/shelf.txt", "price", "ID", "rows/shelf.txt:4: there is already a column ID"},
		{"schema.sql", `\endfor`, "\\shell true\n\\endfor", `schema.sql:9: schema.sql may have only SQL, \set, \if and \for`},
		{"schema.sql", `\for`, "\\for i 1, 1000000000\n\\endfor\n\\for", "more than 1000000 commands"},
		{"after-load.sql", "SELECT", "copy visits (town)\nFROM /* here */ stdin; SELECT", "after-load.sql:1: COPY FROM STDIN would wait"},
		{"suite.ini", "[table visits]", "[table old.readers]\nrows = 1", "rows/library.readers.txt: no such file"},
		{"checks/readers.sql", "\nSELECT", "\n\\if false\nSELECT 1;\n\\endif\n--", "checks has a query, so nothing could fail"},
		{"checks/readers.sql", "\nSELECT", "\n--", "checks/readers.sql has no query"},
	} {
		_, err := dump(edited(t, func(file, text string) string {
			if file == test.file {
				return strings.Replace(text, test.old, test.new, 1)
			}
			return text
		}))
		if err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s with %q: got %v, want %q", test.file, test.new, err, test.want)
		}
	}
}

func TestAMisnamedFileIsRefused(t *testing.T) {
	for name, refused := range map[string]bool{"index.sql": true, "Indexes.SQL": true, "x-indexes.sql": false, ".#indexes.sql": false} {
		dir := edited(t, func(_, text string) string { return text })
		must(0, os.Rename(filepath.Join(dir, IndexesFile), filepath.Join(dir, name)))
		if _, err := Open(dir); strings.Contains(fmt.Sprint(err), name+" would never be run") != refused || (err != nil) != refused {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestLinksDoNotLeadOutOfTheFolder(t *testing.T) {
	dir := edited(t, func(_, text string) string { return text })
	outside := filepath.Join(t.TempDir(), "outside.sql")
	must(0, os.WriteFile(outside, []byte("select 1"), 0o600))
	must(0, os.Symlink(outside, filepath.Join(dir, "checks", "linked.sql")))
	if _, err := Open(dir); err == nil || !strings.Contains(err.Error(), "linked.sql: path escapes") {
		t.Errorf("got %v", err)
	}
}

func TestChoosing(t *testing.T) {
	for choice, want := range map[string]string{
		"sysbench":                "sysbench read_write",
		"sysbench:insert":         "sysbench insert",
		"./" + fixture + ":night": "format-1 night",
		"sysbench:reading":        `no mix "reading"; it has: read_write, read_only`,
		"testdata":                "as in ./testdata",
		"./testdata":              "could not read testdata/suite.ini",
		"./suite.go":              "a suite is a folder",
	} {
		s, err := Open(choice)
		got := fmt.Sprint(err)
		if err == nil {
			got = s.Name + " " + s.Mix.Name
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", choice, got, want)
		}
	}
}

func TestScaleFromRows(t *testing.T) {
	in := must(Open("./"+fixture)).Bind(1, 0, nil)
	for rows, want := range map[int64]int{0: 0, 2: 0, 3: 1, 5: 1, 6: 2, 3_000_001: 1_000_000} {
		if got := must(in.ScaleFor(rows)); got != want {
			t.Errorf("%d rows: got scale %d, want %d", rows, got, want)
		}
	}
}
