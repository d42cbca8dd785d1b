//go:build linux

package main

import (
	"errors"
	"fmt"
	"strings"
	"time"
)

const (
	pgbench            = "pgbench 18"
	pipelineStatements = 20 // in pipeline.sql
	realScale          = 10
)

func nullRows(stretch int) []row {
	const streaming, silent = "bench-run >stream.log", "bench-run --stream=none"
	var rows []row
	add := func(name, work, ours, options string, seconds int, targets ...target) {
		rows = append(rows, row{name: "null-" + name, work: "Null server, " + work, peer: pgbench, targets: targets,
			prepare: func(l *lab) (pair, error) { return nullPair(l, ours, options, seconds*stretch) }})
	}
	for _, clients := range []int{1, 8, 64} {
		for _, mode := range []string{"simple", "prepared"} {
			add(fmt.Sprintf("%s-%d", mode, clients), fmt.Sprintf("one select, %s, `-c %d`", mode, clients),
				streaming, fmt.Sprintf("-f select.sql -M %s -c %d", mode, clients), 1, target{throughput, atLeast, 1})
		}
	}
	rows = append(rows, bareRows("bare-", "one select", "bench-run >/dev/null", stretch, 8, 64, 1000)...)
	rows = append(rows, bareRows("bare-pgbench-", "pgbench itself", "pgbench", stretch, 1, 8)...)
	add("rate-1000", "`-c 1000 -R 5000`", streaming, "-f select.sql -c 1000 -R 5000", 2, target{totalCPU, atMost, 0.6})
	add("rate-8", "`-c 8 -R 5000`", streaming, "-f select.sql -c 8 -R 5000", 1, target{scheduleLag, atMost, 0.7})
	add("pipeline", "a pipeline of 20 selects, prepared, `-c 8`", streaming, "-f pipeline.sql -M prepared -c 8", 1, target{statementCPU, atMost, 0.8})
	add("set", "four `\\set` lines and no SQL, `--stream=none`", silent, "-f set.sql", 1, target{throughput, atLeast, 2})
	return rows
}

func nullPair(l *lab, ours, options string, seconds int) (pair, error) {
	env, err := l.nullServer()
	client := func(program string) side {
		return func() (reading, error) { return measureClient(l, env, l.pinned()+program+" -n "+options, seconds) }
	}
	return pair{client(ours), client("pgbench")}, err
}

// bareRows set a program against the system calls alone.
func bareRows(name, work, program string, seconds int, clientCounts ...int) (rows []row) {
	for _, clients := range clientCounts {
		rows = append(rows, row{name: fmt.Sprint(name, clients), work: fmt.Sprintf("Null server, %s, simple, `-c %d`", work, clients),
			peer: "bare C client", targets: []target{{throughput, atLeast, 0.95}},
			prepare: func(l *lab) (pair, error) { return barePair(l, program, clients, seconds) }})
	}
	return rows
}

func barePair(l *lab, program string, clients, seconds int) (pair, error) {
	env, err := l.nullServer()
	if err == nil {
		_, err = l.run("cc -O2 -o bare bare.c")
	}
	client := func(line string) side {
		return func() (reading, error) {
			s, err := summarize(l, env, l.pinned()+line)
			return reading{throughput: s.tps}, err
		}
	}
	return pair{
		client(fmt.Sprintf("%s -n -f select.sql -c %d -T %d", program, clients, seconds)),
		client(fmt.Sprintf(`./bare "$PGPORT" %d %d`, clients, seconds)),
	}, err
}

// measureClient leaves connecting out of the CPU figures by taking off what a
// run of one transaction for each client costs.
func measureClient(l *lab, env []string, line string, seconds int) (reading, error) {
	short, err := summarize(l, env, line+" -t 1")
	if err != nil {
		return nil, err
	}
	full, err := summarize(l, env, fmt.Sprintf("%s -T %d", line, seconds))
	if err != nil {
		return nil, err
	}
	each := func(total time.Duration) float64 {
		return float64(total.Microseconds()) / (full.transactions - short.transactions)
	}
	total := each(full.user + full.system - short.user - short.system)
	r := reading{throughput: full.tps, totalCPU: total, statementCPU: total / pipelineStatements}
	if strings.Contains(line, " -R ") {
		lag, err := full.number(`^rate limit schedule lag: avg `, ``)
		r[scheduleLag] = lag * 1000
		return r, err
	}
	return r, nil
}

// A summary is a run of pgbench or bench-run. Both leave connecting out of tps.
type summary struct {
	result
	transactions, tps float64
}

func summarize(l *lab, env []string, line string) (summary, error) {
	r, err := l.run(line, env...)
	if err != nil {
		return summary{}, err
	}
	transactions, countErr := r.number(`^number of transactions actually processed: `, ``)
	tps, tpsErr := r.number(`^tps = `, ` \(without initial connection time\)`)
	return summary{r, transactions, tps}, errors.Join(countErr, tpsErr)
}

func realRows(stretch int) []row {
	var rows []row
	for _, script := range []string{"select-only", "tpcb-like"} {
		for _, clients := range []int{8, 64} {
			for _, link := range []struct{ name, sslMode string }{{"plain", "disable"}, {"TLS", "require"}} {
				options := fmt.Sprintf("-b %s -c %d -j 2 -T %d", script, clients, 2*stretch)
				rows = append(rows, row{
					name: strings.ToLower(fmt.Sprintf("real-%s-%d-%s", script, clients, link.name)),
					work: fmt.Sprintf("Real server, %s, `-c %d -j 2`, %s, into bench-agg", script, clients, link.name),
					peer: "`pgbench -l`", targets: []target{{throughput, atLeast, 1}},
					prepare: func(l *lab) (pair, error) { return realPair(l, link.sslMode, options) },
				})
			}
		}
	}
	return rows
}

func realPair(l *lab, sslMode, options string) (pair, error) {
	env, err := l.realServer(sslMode)
	if err != nil {
		return pair{}, err
	}
	ours := func() (reading, error) {
		s, err := summarize(l, env, "bench-run "+options+" | bench-agg -i 5 --format json >windows.json; cat windows.json")
		if err == nil {
			err = s.wantTotal(s.transactions)
		}
		return reading{throughput: s.tps}, err
	}
	peer := func() (reading, error) {
		s, err := summarize(l, env, "pgbench -l "+options+"; rm pgbench_log.*")
		return reading{throughput: s.tps}, err
	}
	// Fresh tables, read into the cache, so that the first side pays no more than the second.
	_, err = l.run(fmt.Sprintf("bench-init -q -s %d; psql -c checkpoint; pgbench -S -M prepared -c 8 -j 2 -T 1", realScale), env...)
	return pair{ours, peer}, err
}

func initRows() []row {
	initRow := func(name, options string, speedUp float64) row {
		return row{name: name, work: "`bench-init -j 2 " + options + "`", peer: "`pgbench -i`", targets: []target{{wallTime, faster, speedUp}, {ownShare, under, 5}},
			prepare: func(l *lab) (pair, error) {
				env, err := l.realServer("disable")
				const drop = "pgbench -i -I d"
				return pair{loader(l, env, drop, "bench-init -q -j 2 "+options), loader(l, env, drop, "pgbench -i -q "+options)}, err
			}}
	}
	return []row{initRow("init-plain", "-s 100", 1), initRow("init-partitions", "-s 100 --partitions 8", 2)}
}

// loader times a load that inherits no tables and no dirty pages. Its own share
// of the cores shows how much of the work is the server's.
func loader(l *lab, env []string, drop, line string) side {
	return func() (reading, error) {
		if _, err := l.run(drop+"; psql -c checkpoint", env...); err != nil {
			return nil, err
		}
		r, err := l.run(line, env...)
		seconds := r.elapsed.Seconds()
		return reading{wallTime: seconds, ownShare: 100 * (r.user + r.system).Seconds() / seconds / float64(len(l.cpus))}, err
	}
}
