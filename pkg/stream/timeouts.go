package stream

// These are the SQLSTATEs of the timeouts that a server enforces. A transaction
// that ends with one has the status Error, or Connection if it loses its session.
const (
	statementTimeout   = "57014"
	transactionTimeout = "25P04" // It ends the session.
	lockTimeout        = "55P03" // NOWAIT gives it too, without any wait.
)

// MayBeTimeout reports whether an SQLSTATE is that of a server's timeout, which
// the load alone can cause.
func MayBeTimeout(sqlState string) bool {
	return sqlState == statementTimeout || sqlState == transactionTimeout || sqlState == lockTimeout
}

// ServerTimeouts returns how many transactions the server ended for taking too
// long. It leaves out those that did not get a lock, which may have been quick.
func (d *Details) ServerTimeouts() int64 {
	return d.Errors[statementTimeout].Count + d.Errors[transactionTimeout].Count
}
