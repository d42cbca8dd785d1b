package input_test

import (
	"fmt"
	"strings"
	"time"

	"github.com/benchpipe/benchpipe/pkg/input"
)

// This cuts a pgbench log of one run into seconds. A stream is read the same way.
func Example() {
	stdin := strings.NewReader("0 1 400 0 1798000000 100000\n0 2 900 0 1798000000 700000\n0 3 500 0 1798000002 300000\n")
	files, err := input.Open(nil, stdin)
	if err != nil {
		panic(err)
	}
	reader := input.NewReader(files, input.Options{})
	defer reader.Close()

	show := func(window *input.Window) error {
		all := window.Groups.Of(input.Key{})
		_, err := fmt.Println(window.StartMicros/1e6, all.OK(), all.Latency.Max())
		return err
	}
	var cutter *input.Cutter
	for reader.Scan() {
		if cutter == nil {
			cutter = input.NewCutter(reader.Entry().Run, input.Cut{Interval: time.Second}, show)
		}
		if err := cutter.Add(reader.Entry()); err != nil {
			panic(err)
		}
	}
	if err := reader.Err(); err != nil {
		panic(err)
	}
	if err := cutter.Finish(); err != nil {
		panic(err)
	}
	fmt.Println("total", cutter.Totals.Of(input.Key{}).OK(), "problems", reader.Problems())
	// Output:
	// 1798000000 2 900µs
	// 1798000001 0 0s
	// 1798000002 1 500µs
	// total 3 problems []
}
