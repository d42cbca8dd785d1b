package script

import (
	"io"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/benchpipe/benchpipe/internal/dataset"
	"github.com/benchpipe/benchpipe/internal/expr"
	"github.com/benchpipe/benchpipe/internal/random"
)

// additions are scripts that pgbench cannot run.
var additions = map[string][]string{
	"\\set a 'x''\"\\'\nselect :'a', :\"a\", :'no', ':''a''', \\:'a', b:'scale' -- :'a'\n;": {
		`select E'x''"\\', "x'""\", :'no', ':''a''', :'a', b '1' -- :'a'` + "\n;",
	},
	"\\set a null\n:'a'::int :a;": {"NULL ::int NULL;"},
	"\\for i 1, 2\n\\for j :i, 2\n\\if :i = :j\n:i=:j;\n\\else\n:i<:j;\n\\endif\n\\endfor\n\\set i 0\n\\endfor": {"1=1;", "1<2;", "2=2;"},
	"\\for i 1, 0\na;\n\\endfor\n\\for i 9223372036854775807, 9223372036854775807\n:i;\n\\endfor":               {"9223372036854775807;"},
	"\\think 0.5\n\\think 1.5 ms\n\\think .25ms":                                                                {"500ms", "1.5ms", "250µs"},
	"\\set t 0.00001\n\\think :t\n\\think 2ms":                                                                  {"10µs", "2ms"},
	"\\for i null, 1\n\\endfor":                                                                                 {"cannot coerce null to int"},
	"a;\n\\for i 1, 2\n":                                                                                        {`s.sql:2: \for without matching \endfor`},
	"\\if 1\n\\for i 1, 2\n\\endif\n\\endfor":                                                                   {`s.sql:3: \endif inside a \for that is still open`},
	"\\for i 1, 2\n\\if 1\n\\endfor\n\\endif":                                                                   {`s.sql:3: \endfor without matching \for, or inside an \if that is still open`},
	"\\startpipeline\n\\think 1\n\\endpipeline":                                                                 {`s.sql:2: \think is not allowed in a pipeline, whose statements would run unmeasured`},
	"\\startpipeline\na;\n\\assert :ROW_COUNT":                                                                  {`s.sql:3: :ROW_COUNT is not known inside a pipeline; after \endpipeline it is the last statement's`},
	"a;\nb \\dataset x\nc;":                                                                                     {"a;", "c;"},
	"a;\nb \\dataset x\n\\dataset y":                                                                            {"s.sql:3: \\dataset must follow a query, or name a file in command \"dataset\"\n\\dataset y"},
	"a;\nb \\dataset x\n\\gset":                                                                                 {`s.sql:3: \gset must follow an SQL command`},
}

func TestAdditions(t *testing.T) {
	for source, want := range additions {
		if got := perform(source, Simple); !slices.Equal(got, want) {
			t.Errorf("%q:\n got %q\nwant %q", source, got, want)
		}
	}
}

func TestALiteralIsAParameterAndAnIdentifierIsNot(t *testing.T) {
	got := perform("\\set a 'x'\n\\set n null\nselect :'no', :n, :\"a\", :'n' limit:'a';", Prepared)
	if want := []string{`select :'no', $1, "x", $2 limit $3;|NULL||x`}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAUsersOwnRowCountIsLeftAlone(t *testing.T) {
	var symbols expr.Symbols
	slot := symbols.Slot(RowCount)
	env := expr.NewEnv(&symbols, random.New(1), io.Discard)
	env.Report(slot, 1)
	env.Report(slot, 2)
	reported := env.Integer(slot)
	env.SetInt(RowCount, 3)
	if env.Report(slot, 4); reported != 2 || env.Integer(slot) != 3 {
		t.Errorf("got %d and %d", reported, env.Integer(slot))
	}
}

func TestPickingFromAnEmbeddedFile(t *testing.T) {
	var symbols expr.Symbols
	s, err := Parse("s", []byte("\\dataset d ../data/d.csv\n\\pick d\n\\pick d :d_rows + 1\nselect :id, :'name', :name;"), Simple, &symbols)
	must := func(err error) {
		if t.Helper(); err != nil {
			t.Fatal(err)
		}
	}
	must(err)
	s.Folder, s.Path = fstest.MapFS{"data/d.csv": {Data: []byte("id,unused,name\n1,x,\n02,y,null\n3,z,\"\"\n")}}, "scripts/s.sql"
	sets, err := LinkDatasets([]*Script{s})
	must(err)
	file, err := sets[0].Open()
	must(err)
	table, err := dataset.ReadCSV(file, sets[0].Path())
	must(err)
	rows, err := sets[0].Fill(table, &symbols)
	must(err)
	env, loaded := expr.NewEnv(&symbols, random.New(1), io.Discard), []*Rows{rows}
	rows.Announce(env)

	counts := map[string]int{}
	for range 3000 {
		must(s.Commands[0].Pick(env, loaded))
		counts[string(s.Commands[2].AppendSQL(nil, env))]++
	}
	for _, sql := range []string{"select 1, NULL , NULL;", "select 02, 'null', null;", "select 3, '', ;"} {
		if counts[sql] < 900 {
			t.Errorf("%s is too rare in %v", sql, counts)
		}
	}
	if allocations := testing.AllocsPerRun(100, func() { _ = s.Commands[0].Pick(env, loaded) }); allocations != 0 {
		t.Errorf("%v allocations", allocations)
	}
	if err := s.Commands[1].Pick(env, loaded); err == nil || err.Error() != `data set "d" has rows 1 to 3 (not 4)` {
		t.Errorf("got %v", err)
	}
}

func TestOnlyNamesThatNothingCanSetAreWarnedOf(t *testing.T) {
	for source, want := range map[string]string{
		"select :a, :'b', :\"c\", ':d', :a, :given;\n\\sleep :e\n\\for i 1, :f\n\\assert :i = :ROW_COUNT + :g\n\\endfor": "a b c d e f g",
		`select 'HH24:MI', '{"a":true}', x::int /* :c */;`:                                                               "",
		"select count(*), 2 * 3 as N from t where :typo \\gset p_\nselect :p_count, :p_n, :n, :p_typo;":                  "typo n p_typo",
		"select t.* from t \\gset p_\nselect :p_any, :other;":                                                            "other",
		"call p() \\gset\nselect :any;":                                                                                  "",
		"select :later;\n\\set later 1":                                                                                  "",
	} {
		var symbols expr.Symbols
		s, err := Parse("s", []byte(source), Simple, &symbols)
		if err != nil {
			t.Fatal(err)
		}
		var names []string
		for _, warning := range Unset([]*Script{s}, Simple, &symbols, nil, []string{"given"}) {
			names = append(names, warning[strings.LastIndexByte(warning, ':')+1:])
		}
		if got := strings.Join(names, " "); got != want {
			t.Errorf("%q: got %q, want %q", source, got, want)
		}
	}
}

func TestAVariableThatWouldBeSentAsNull(t *testing.T) {
	for source, refused := range map[string]bool{
		"select :typo;": false,
		"\\set a random(1, 2)\nselect :a, :typo;":    false,
		"\\set a uuidv4()\nselect :a, :typo;":        true,
		"\\set a 'text'\nselect :a, :typo;":          true,
		"\\set a 1 || 2\nselect :a, :typo;":          true,
		"select :'given', :typo;":                    true,
		"select :typo;\n\\think 1":                   true,
		"select 1 as n \\gset\nselect :n, :'given';": false,
	} {
		for _, mode := range []Mode{Simple, Extended, Prepared} {
			var symbols expr.Symbols
			s, err := Parse("s", []byte(source), mode, &symbols)
			if err != nil {
				t.Fatal(err)
			}
			err = RefuseUnset([]*Script{s}, mode, &symbols, nil, []string{"given"})
			if (err != nil) != (refused && mode != Simple) {
				t.Errorf("%q, %s: got %v", source, mode, err)
			}
		}
	}
}

func TestLinesMayEndInCarriageReturns(t *testing.T) {
	s, err := Parse("s", []byte("\\set a 1\rselect :a;\r"), Simple, &expr.Symbols{})
	if err != nil || len(s.Commands) != 2 || s.Commands[1].Line != 2 {
		t.Errorf("got %+v, %v", s, err)
	}
}

// FuzzAdditions checks that nothing panics, and that SQL without a quoted
// variable is split and substituted as under the name pgbench.
func FuzzAdditions(f *testing.F) {
	for source := range additions {
		f.Add(source, uint8(0))
		f.Add(source, uint8(2))
	}
	f.Fuzz(func(t *testing.T, source string, number uint8) {
		mode := Mode(number % 3)
		got := perform(source, mode)
		var symbols expr.Symbols
		if s, err := Parse("s.sql", []byte(source), mode, &symbols); err == nil {
			_, _ = LinkDatasets([]*Script{s})
			Unset([]*Script{s}, mode, &symbols, nil, nil)
		}
		if strings.Contains(source, ":'") || strings.Contains(source, `:"`) || strings.Contains(source, "\r") && !strings.Contains(source, "\n") {
			return
		}
		if want, err := performIn(&expr.Symbols{PgbenchOnly: true}, source, mode); err == nil && !slices.Equal(got, want) {
			t.Errorf("%q:\n got %q\nwant %q", source, got, want)
		}
	})
}
