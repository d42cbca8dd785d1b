package pgconnect

import (
	"context"
	"regexp"

	"github.com/jackc/pgx/v5/pgconn"
)

const encodingSetting = "client_encoding"

var encodingInOptions = regexp.MustCompile(`(?i)\bclient[_-]encoding=`)

// DefaultToUTF8 tells the server that the client's text is UTF-8, unless the
// user has named an encoding. Without it the server assumes the database's
// encoding, as it does for libpq, and stores other bytes than were meant.
func (c *Config) DefaultToUTF8() {
	if c.RuntimeParams[encodingSetting] != "" || encodingInOptions.MatchString(c.RuntimeParams["options"]) {
		return
	}
	c.RuntimeParams[encodingSetting] = "UTF8"
	c.utf8ByDefault = true
}

// settleEncoding takes the default back on a database in SQL_ASCII. There the
// server converts nothing, and would only refuse to send rows that are not UTF-8.
func (c *Config) settleEncoding(ctx context.Context, conn *pgconn.PgConn) error {
	if !c.utf8ByDefault || conn.ParameterStatus("server_encoding") != "SQL_ASCII" || c.RuntimeParams[encodingSetting] != "UTF8" {
		return nil
	}
	return conn.Exec(ctx, "set client_encoding = 'SQL_ASCII'").Close()
}
