//go:build linux

package main

import (
	"errors"
	"fmt"
)

const (
	sysbenchPeer = "sysbench 1.0"
	// Both tools work on the same 4 tables of 250,000 rows.
	ourSysbench = " --suite sysbench -D tables=4 -D table_size=250000 "
	sysbench    = `sysbench oltp_read_write --db-driver=pgsql --pgsql-host="$PGHOST" --pgsql-port="$PGPORT" --pgsql-user="$PGUSER" ` +
		`--pgsql-db="$PGDATABASE" --tables=4 --table-size=250000 `
)

func sysbenchRows(stretch int) []row {
	return []row{
		{name: "sysbench-load", work: "4 sysbench tables of 250,000 rows, on 4 connections, without a vacuum", peer: sysbenchPeer,
			targets: []target{{wallTime, faster, 2}}, prepare: sysbenchLoadPair},
		{name: "sysbench-read-write", work: "`--suite sysbench:read_write -c 16`", peer: sysbenchPeer,
			targets: []target{{totalCPU, atMost, 0.5}, {kernelCPU, atMost, 0.5}, {throughput, atLeast, 1}},
			prepare: func(l *lab) (pair, error) { return sysbenchRunPair(l, 4*stretch) }},
	}
}

func sysbenchLoadPair(l *lab) (pair, error) {
	env, err := l.realServer("disable")
	const drop = "bench-init" + ourSysbench + "-I d --replace" // The peer leaves tables without our mark.
	return pair{loader(l, env, drop, "bench-init"+ourSysbench+"-q -n -j 4"), loader(l, env, drop, sysbench+"--threads=4 prepare")}, err
}

// sysbenchRunPair counts each program's whole CPU time, with its start.
func sysbenchRunPair(l *lab, seconds int) (pair, error) {
	env, err := l.realServer("disable")
	if err != nil {
		return pair{}, err
	}
	read := func(s summary) reading {
		total := float64((s.user + s.system).Microseconds()) / s.transactions
		return reading{throughput: s.tps, totalCPU: total, kernelCPU: total}
	}
	// Without autovacuum, each side would inherit the dead rows of the one before.
	fresh := func() error {
		_, err := l.run("bench-init"+ourSysbench+"-q -j 4 --replace; psql -c checkpoint", env...)
		return err
	}
	ours := func() (reading, error) {
		if err := fresh(); err != nil {
			return nil, err
		}
		s, err := summarize(l, env, fmt.Sprintf("bench-run%s-c 16 -T %d >/dev/null", ourSysbench, seconds))
		measured := read(s)
		measured[kernelCPU] = float64(s.system.Microseconds()) / s.transactions
		return measured, err
	}
	peer := func() (reading, error) {
		if err := fresh(); err != nil {
			return nil, err
		}
		r, err := l.run(fmt.Sprintf("%s--threads=16 --time=%d run", sysbench, seconds), env...)
		transactions, countErr := r.number(`^ +transactions: +`, ``)
		tps, tpsErr := r.number(`^ +transactions: +\d+ +\(`, ` per sec`)
		return read(summary{r, transactions, tps}), errors.Join(err, countErr, tpsErr)
	}
	return pair{ours, peer}, nil
}
