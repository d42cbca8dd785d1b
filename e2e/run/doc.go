// Package run tests what bench-run does beyond pgbench, against real servers:
// its stream, its ways of ending, sweeps, failover, probes and shards.
package run
