package server

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/benchpipe/benchpipe/internal/suite"
	"github.com/benchpipe/benchpipe/pkg/cli"
)

// A SuiteLoad is what bench-init recorded when it loaded a suite's tables.
type SuiteLoad struct {
	Scale     int                // 0 if the tables have no mark of this suite
	Variables []suite.Assignment // in the order of their names
}

// ReadSuiteLoad returns the record in the marks of a suite's tables, and refuses
// a load that began and did not finish. Tables without a mark are no error.
func ReadSuiteLoad(ctx context.Context, conn *pgconn.PgConn, s *suite.Suite) (SuiteLoad, error) {
	var load SuiteLoad
	tables := s.FirstTables()
	if len(tables) == 0 {
		return load, nil
	}
	marks, err := readMarks(ctx, conn, s)
	if err != nil {
		return load, context.Cause(ctx) // A server with other catalogs has no marks.
	}
	for _, name := range tables {
		if mark := marks[name]; s.Made(mark) {
			load = suiteLoad(s, mark.Record)
			break
		}
	}
	// The recorded variables may name further tables. If they do not fit the suite
	// as it is now, the run reports that once it has added those of -D.
	if all, err := s.Bind(max(load.Scale, 1), 0, load.Variables).Tables(); err == nil {
		for _, t := range all {
			tables = append(tables, t.Name)
		}
	}
	for _, name := range tables {
		if mark := marks[name]; mark != nil && mark.Record.Unfinished() != "" {
			return SuiteLoad{}, unfinishedError(s, name, mark.Record)
		}
	}
	return load, nil
}

// suiteLoad leaves out the variables that the suite no longer accepts.
func suiteLoad(s *suite.Suite, record *suite.Record) SuiteLoad {
	load := SuiteLoad{Scale: record.Scale}
	for _, name := range slices.Sorted(maps.Keys(record.Variables)) {
		if v := (suite.Assignment{Name: name, Value: record.Variables[name]}); s.Check(v) == nil {
			load.Variables = append(load.Variables, v)
		}
	}
	return load
}

func unfinishedError(s *suite.Suite, table suite.Name, record *suite.Record) error {
	steps := record.Unfinished()
	return &cli.Error{
		Err: fmt.Errorf("the load of table %s began and did not finish", table.Table),
		Hint: fmt.Sprintf(`If bench-init is no longer at work, repeat its command ("bench-init --suite %s ...") whole, or with -I %s for the steps that are missing.`,
			s.Path(""), strings.Replace(steps, "g", "gv", 1)),
	}
}

// readMarks returns the marks that have a record, by their table's full name.
// They are under its bare name too if that finds the table on the search path.
// So is a mark of this suite whose bare name finds nothing, if it is the only
// one: the suite's session.sql may set the path that leads there.
func readMarks(ctx context.Context, conn *pgconn.PgConn, s *suite.Suite) (map[suite.Name]*suite.Mark, error) {
	rows, err := query(ctx, conn, `select n.nspname, c.relname, d.description, pg_catalog.to_regclass(pg_catalog.quote_ident(c.relname))::oid = c.oid
		from pg_catalog.pg_description d join pg_catalog.pg_class c on c.oid = d.objoid and c.tableoid = d.classoid
		join pg_catalog.pg_namespace n on n.oid = c.relnamespace
		where d.objsubid = 0 and d.description like `+suite.Literal("%"+suite.MarkPrefix+"%"))
	marks := map[suite.Name]*suite.Mark{}
	offPath := map[suite.Name][]*suite.Mark{}
	for _, row := range rows {
		if len(row) != 4 {
			continue
		}
		_, mark := suite.ParseComment(row[2])
		if mark == nil || mark.Record == nil {
			continue
		}
		marks[suite.Name{Schema: row[0], Table: row[1]}] = mark
		bare := suite.Name{Table: row[1]}
		if row[3] == "t" {
			marks[bare] = mark
		} else if row[3] == "" && s.Made(mark) {
			offPath[bare] = append(offPath[bare], mark)
		}
	}
	for name, candidates := range offPath {
		if len(candidates) == 1 {
			marks[name] = candidates[0]
		}
	}
	return marks, err
}
