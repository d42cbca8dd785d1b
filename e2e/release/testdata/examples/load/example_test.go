package load_test

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"log"
	"os"

	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/load"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// A load generator of one's own: two workers in a closed loop.
func Example() {
	var stdout bytes.Buffer
	env := &cli.Env{Program: "bench-hash", Stdout: &stdout, Stderr: os.Stderr}
	producer := load.NewProducer(context.Background(), env, "bench-hash", load.Options{})
	spec := load.Spec{Phase: stream.PhaseRun, Names: []string{"sha256"}, Workers: 2}
	result := producer.Run(spec, func(worker *load.Worker) error {
		var digest [sha256.Size]byte
		for range 50 {
			start := worker.Now()
			digest = sha256.Sum256(digest[:])
			worker.Record(&load.Transaction{Client: worker.Index, Due: start, Start: start, End: worker.Now(), Ops: 1})
		}
		return nil
	})
	if err := producer.Close(); err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Outcome, result.Total.OK(), "transactions,", bytes.Count(stdout.Bytes(), []byte("\tsha256\tok\t")), "lines")
	// Output: complete 100 transactions, 100 lines
}
