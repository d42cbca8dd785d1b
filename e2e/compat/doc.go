// Package compat runs the real pgbench and bench-run, linked as pgbench, side by
// side. For each case it compares the exit status, standard output and error,
// the log files and every protocol message that the server received. Written
// cases that reach the server and take no set time run on both I/O drivers.
//
// The written cases are in testdata. A line that starts with @ is a directive,
// and any other line belongs to the case's script, which runs as "-n -f s.sql":
//
//	@case NAME    start a case
//	@args ARGS    run it with these arguments; repeat for further runs
//	@modes MODES  run each of those in each of these protocols
//	@each         make each script line a case of its own, with ⏎ for a newline
//	@file NAME    put the lines that follow in another file, or in stdin if "-"
//	@env A=B      set an environment variable; PGBENCH_RANDOM_SEED is 42 unless set
//	@setup SQL    run in a database of its own, emptied and set up for each tool
//	@pool MODE    connect through PgBouncer
//	@cut TEXT     hang up on a client, without a word, when it sends this
//	@status N     pgbench's exit status, if it is not 0
//	@want TEXT    something that pgbench must print, to show that the case hits its mark
//	@unordered    clients race, so ignore the order of messages
//	@timed        the clock decides the counts, so ignore numbers and repetitions
//	@differs TEXT a deliberate difference: only require that bench-run prints this
//
// To try more generated cases: go test ./compat -run Generated -seeds 2000
package compat
