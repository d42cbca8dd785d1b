package input

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/benchpipe/benchpipe/pkg/stream"
)

func TestManyFilesTakeNeitherDescriptorsNorMemory(t *testing.T) {
	const count = 100
	for _, apart := range []int64{0, 3600e6} { // shards, and nights
		var names []string
		dir := t.TempDir()
		for i := range int64(count) {
			id, from := fmt.Sprint("r", i), start+i*apart
			text := (&stream.Run{ID: id, StartMicros: from, Phase: stream.PhaseRun}).AppendLine(nil)
			for n := range int64(4000) { // more than a block, so that the frame asks for a whole window
				text = (&stream.Transaction{Run: id, EndMicros: from + n*1000, Name: "n"}).AppendLine(text)
			}
			names = append(names, writeZstd(t, filepath.Join(dir, id), text))
		}
		files, err := Open(names, nil)
		if err != nil {
			t.Fatal(err)
		}
		reader := NewReader(files, Options{})
		for len(reader.Runs()) < count {
			if !reader.Scan() {
				t.Fatalf("the input ended after %d runs", len(reader.Runs()))
			}
		}
		for range count / 2 {
			reader.Scan()
		}
		var memory runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&memory)
		descriptors, _ := os.ReadDir("/dev/fd")
		if reader.Err() != nil || memory.HeapAlloc > 60<<20 || len(descriptors) > count/2 {
			t.Errorf("%d µs apart: %d MB, %d descriptors, error %v", apart, memory.HeapAlloc>>20, len(descriptors), reader.Err())
		}
		reader.Close()
	}
}

func writeZstd(t *testing.T, name string, text []byte) string {
	file, err := os.Create(name)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	encoder, _ := zstd.NewWriter(file, zstd.WithEncoderConcurrency(1), zstd.WithEncoderLevel(zstd.SpeedFastest))
	if _, err := encoder.Write(text); err != nil || encoder.Close() != nil {
		t.Fatal(err)
	}
	return name
}
