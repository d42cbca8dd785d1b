package stream_test

import (
	"fmt"
	"log"
	"os"
	"strings"
	"time"

	"github.com/benchpipe/benchpipe/pkg/stream"
)

// Any program that writes these lines can feed bench-agg and bench-plot.
func Example() {
	const start = 1798000000_000000
	var lines []byte
	for _, record := range []stream.Record{
		&stream.Run{ID: "r1", Tool: "mine", StartMicros: start, Phase: stream.PhaseRun, Labels: map[string]string{"clients": "1"}},
		&stream.Transaction{Run: "r1", EndMicros: start + 1500, Name: "checkout", Latency: 1500 * time.Microsecond, Ops: 3},
		&stream.End{Run: "r1", EndMicros: start + 2000, Outcome: stream.Complete, Transactions: 1},
	} {
		lines = record.AppendLine(lines)
	}
	if _, err := os.Stdout.Write(lines); err != nil {
		log.Fatal(err)
	}
	// Output:
	// #run	{"v":1,"run":"r1","tool":"mine","start_us":1798000000000000,"phase":"run","labels":{"clients":"1"}}
	// r1	1798000000001500	0	checkout	ok	1500000	0	0	3
	// #end	{"run":"r1","end_us":1798000000002000,"status":"complete","transactions":1}
}

func ExampleReader() {
	reader := stream.NewReader(strings.NewReader("r1\t1798000000001500\t0\tcheckout\tdeadlock\t1500000\t0\t2\t3\n" +
		"#end\t" + `{"run":"r1","end_us":1798000000002000,"status":"complete","transactions":1}` + "\n"))
	for reader.Scan() {
		switch record := reader.Record().(type) {
		case *stream.Transaction:
			fmt.Println(record.Name, record.Status, "after", record.Latency, "and", record.Retries, "retries")
		case *stream.End:
			fmt.Println("run", record.Run, "is", record.Outcome)
		}
	}
	if err := reader.Err(); err != nil {
		log.Fatal(err)
	}
	// Output:
	// checkout deadlock after 1.5ms and 2 retries
	// run r1 is complete
}
