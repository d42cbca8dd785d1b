package pgconnect

import (
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
)

// MajorVersion returns the number that starts the server's version, as in
// "18.6 (Debian)" and "19beta1". It returns 0 if there is none, so that an
// unknown server counts as an old one.
func MajorVersion(conn *pgconn.PgConn) int {
	version := conn.ParameterStatus("server_version")
	afterDigits := strings.TrimLeft(version, "0123456789")
	major, _ := strconv.Atoi(strings.TrimSuffix(version, afterDigits))
	return major
}
