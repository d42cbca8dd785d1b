package report

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/config"
	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/workload"
)

// The files of a report folder.
const (
	consoleFile  = "report.txt"
	pointsFile   = "points.tsv"
	timelineFile = "timeline.tsv"
	replayFile   = "replay.cnf"
	streamFile   = "stream.log.zst"
	plotFile     = "report.html"
)

// A Folder is the report folder of one invocation. Writing to it adds to its stream.
type Folder struct {
	Path       string
	Stream     *os.File
	compressor *zstd.Encoder
}

func createFolder(c *config.Config, workloads []*workload.Workload) (*Folder, error) {
	path, err := newTimeStamped(c.ReportDir)
	if err != nil {
		return nil, err
	}
	f := &Folder{Path: path}
	names, err := f.keepWorkloads(workloads)
	if err != nil {
		return nil, err
	}
	// A replay gets a new folder, and must not overwrite the reports outside it.
	if err := writeFile(f.file(replayFile), c.INI(names, "report")); err != nil {
		return nil, err
	}
	if f.Stream, err = os.Create(f.file(streamFile)); err != nil {
		return nil, err
	}
	f.compressor, err = zstd.NewWriter(f.Stream, zstd.WithEncoderConcurrency(1), zstd.WithEncoderLevel(zstd.SpeedFastest))
	return f, err
}

func newTimeStamped(parent string) (string, error) {
	if err := os.MkdirAll(parent, 0o777); err != nil {
		return "", err
	}
	stamp := filepath.Join(parent, time.Now().UTC().Format("20060102T150405Z"))
	for path, number := stamp, 2; ; path, number = fmt.Sprint(stamp, "-", number), number+1 {
		if err := os.Mkdir(path, 0o777); !errors.Is(err, fs.ErrExist) {
			return path, err
		}
	}
}

func (f *Folder) file(name string) string { return filepath.Join(f.Path, name) }

// keepWorkloads copies the user's scripts, so that a replay is not changed by
// later edits, and returns what the replay calls each workload.
func (f *Folder) keepWorkloads(workloads []*workload.Workload) ([]string, error) {
	names := workloadNames(workloads)
	for i, w := range workloads {
		if w.Path == "" || w.Path != "-" && !w.SelfContained() {
			continue
		}
		names[i] = "./" + filepath.Join("workloads", strconv.Itoa(i+1), w.File())
		if err := os.MkdirAll(filepath.Dir(f.file(names[i])), 0o777); err != nil {
			return nil, err
		}
		if err := writeFile(f.file(names[i]), []byte(w.Source)); err != nil {
			return nil, err
		}
	}
	return names, nil
}

// workloadNames returns names that find the workloads from any directory.
func workloadNames(workloads []*workload.Workload) []string {
	names := make([]string, len(workloads))
	for i, w := range workloads {
		names[i] = w.Path
		if w.Path == "" {
			names[i] = w.Name
		} else if absolute, err := filepath.Abs(w.Path); err == nil && w.Path != "-" {
			names[i] = absolute
		}
	}
	return names
}

// Write flushes, so that the stream can be read up to here whatever happens next.
func (f *Folder) Write(lines []byte) (int, error) {
	n, err := f.compressor.Write(lines)
	if err == nil {
		err = f.compressor.Flush()
	}
	return n, err
}

func (f *Folder) closeStream() error { return errors.Join(f.compressor.Close(), f.Stream.Close()) }
