package traffic

import "fmt"

// A blockTally counts the transaction blocks that the log has only in part.
// Those that the log's start or end cut off, or that the server warned of, are not among them.
type blockTally struct {
	begun        int64
	withoutEnd   int64
	withoutBegin int64
}

// check refuses a log that was sampled by statement. Such a log loses the starts
// and the ends of blocks alike. Other causes lose only one of them: a client that
// dies within a block, or a pool that sends ROLLBACK while warnings are not logged.
func (b blockTally) check() error {
	const tolerated = 0.005 // of all blocks
	const fewest = 3
	if b.withoutEnd+b.withoutBegin < fewest || float64(min(b.withoutEnd, b.withoutBegin)) <= tolerated*float64(b.begun) {
		return nil
	}
	return fmt.Errorf("the log seems to be sampled by statement, so it has no whole transactions: %d lack their COMMIT, and %d their BEGIN; "+
		"in place of log_statement_sample_rate, set log_transaction_sample_rate or log_min_duration_statement=0", b.withoutEnd, b.withoutBegin)
}
