package verify

import (
	"context"
	"fmt"
	"strconv"

	"github.com/benchpipe/benchpipe/internal/suite"
)

// A tableColumn is where the server says that a result's column comes from.
type tableColumn struct {
	table  uint32
	number uint16
}

// Ignore makes the pass compare only whether some columns of a table are NULL.
// It is for those in which equal databases differ.
func (s *Session) Ignore(ctx context.Context, table suite.Name, columns []string) error {
	for _, column := range columns {
		rows, err := queryAside(ctx, s.conn, fmt.Sprintf(
			"select attrelid, attnum from pg_catalog.pg_attribute where attrelid = pg_catalog.to_regclass(%s) and attname = %s",
			suite.Literal(table.String()), suite.Literal(column)))
		if err != nil {
			return err
		}
		for _, row := range rows {
			oid, _ := strconv.ParseUint(row[0], 10, 32) // The server's numbers are of these sizes.
			number, _ := strconv.ParseUint(row[1], 10, 16)
			s.pass.ignored[tableColumn{uint32(oid), uint16(number)}] = true
		}
	}
	return nil
}
