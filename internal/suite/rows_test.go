package suite

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

func TestARowDependsOnlyOnTheSeedAndItsNumber(t *testing.T) {
	for _, name := range builtinNames() {
		in := must(Open(name)).Bind(30, 7, nil)
		reseeded := *in
		reseeded.seed++
		for _, table := range must(in.Tables()) {
			whole := must(rowsOf(in, table, 1, 30))
			if pieces := must(rowsOf(in, table, 1, 11)) + must(rowsOf(in, table, 12, 30)); pieces != whole {
				t.Errorf("%s differs when it is made in two pieces", table.Name)
			}
			isRandom := table.Family != "tpcc_new_order"
			if (must(rowsOf(&reseeded, table, 1, 30)) != whole) != isRandom {
				t.Errorf("%s: want another seed to matter: %v", table.Name, isRandom)
			}
		}
	}
}

func TestMakingRowsDoesNotAllocate(t *testing.T) {
	in := must(Open("tpcc-like")).Bind(1, 0, nil)
	for _, table := range must(in.Tables()) {
		writer, line, row := must(in.Rows(table)).NewWriter(), make([]byte, 0, 1<<12), int64(0)
		if n := testing.AllocsPerRun(500, func() { row++; must(writer.Start(row)); must(writer.Append(line)) }); n > 0 {
			t.Errorf("%s: %v allocations a row", table.Name, n)
		}
	}
}

func TestSysbenchDistributions(t *testing.T) {
	const rows = 20_000
	line := regexp.MustCompile(`^\d+\t(\d+)\t(?:\d{11}-){9}\d{11}\t(?:\d{11}-){4}\d{11}\n$`)
	// The mean of 12 uniform draws has a standard deviation of 1/12 of the range.
	for _, test := range []struct {
		kind            string
		from, to, share float64
	}{
		{"uniform", 0.1, 0.4, 0.3},
		{"gaussian", 0.5 - 1.0/12, 0.5 + 1.0/12, 0.678},
		{"pareto", 0, 0.2, 0.8},
		{"special", 0.4975, 0.505, 0.75 + 0.25*0.036},
	} {
		in := must(Open("sysbench")).Bind(1, 0, []Assignment{{"rand_type", test.kind}, {"table_size", strconv.Itoa(rows)}})
		inside := 0.0
		for text := range strings.Lines(must(rowsOf(in, must(in.Tables())[0], 1, rows))) {
			k := float64(must(strconv.Atoi(line.FindStringSubmatch(text)[1])))
			if k < 1 || k > rows {
				t.Fatalf("%s drew %v", test.kind, k)
			} else if k > test.from*rows && k <= test.to*rows {
				inside++
			}
		}
		if math.Abs(inside/rows-test.share) > 0.012 {
			t.Errorf("%s: %.3f of the draws are from %.4f to %.4f, want %.3f", test.kind, inside/rows, test.from, test.to, test.share)
		}
	}
}

func BenchmarkSysbenchRow(b *testing.B) {
	in := must(Open("sysbench")).Bind(1, 0, nil)
	writer, line := must(in.Rows(must(in.Tables())[0])).NewWriter(), make([]byte, 0, 1<<12)
	for row := int64(1); b.Loop(); row++ {
		must(writer.Start(row))
		must(writer.Append(line))
	}
}
