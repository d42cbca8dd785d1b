package textfile

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"

	"github.com/klauspost/compress/zstd"
)

const (
	maxZstdWindow = 128 << 20 // as in the zstd command
	// A decoder takes up to 10 MB. Files that are read while more than this many
	// are in use go to the spool, as far as maxSpooled.
	maxDecoders = 1
	maxSpooled  = 64 << 20
)

// shared is what the files of one call of Open have in common.
type shared struct {
	disk sync.Mutex // held while a diskReader has a descriptor

	pool  sync.Mutex
	spare *zstd.Decoder // each takes megabytes, so the next file gets the last one's
	inUse int

	spooling sync.Mutex
	spool    *os.File // temporary
	spooled  int64
}

func (s *shared) decoder(compressed io.Reader) (*zstd.Decoder, error) {
	s.pool.Lock()
	defer s.pool.Unlock()
	s.inUse++
	if decoder := s.spare; decoder != nil {
		s.spare = nil
		return decoder, decoder.Reset(compressed)
	}
	// Without concurrency the decoder has no goroutines, and needs no closing.
	return zstd.NewReader(compressed, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow))
}

func (s *shared) release(decoder *zstd.Decoder) {
	s.pool.Lock()
	defer s.pool.Unlock()
	if decoder != nil {
		s.spare = decoder
		s.inUse--
	}
}

func (s *shared) crowded() bool {
	s.pool.Lock()
	defer s.pool.Unlock()
	return s.inUse > maxDecoders
}

// spoolIfCrowded trades the file's decoder for room on disk, so that the
// archives of many shards can be read side by side.
func (f *File) spoolIfCrowded() {
	s := f.shared
	if f.zstd == nil || !s.crowded() {
		return
	}
	s.spooling.Lock()
	defer s.spooling.Unlock()
	if s.spool == nil {
		var err error
		if s.spool, err = os.CreateTemp("", "benchpipe-spool-"); err != nil {
			return // it takes the memory instead
		}
		_ = os.Remove(s.spool.Name()) // so that not even a kill leaves it behind
	}
	var rest io.Reader = f.text
	n, err := io.CopyN(io.NewOffsetWriter(s.spool, s.spooled), rest, maxSpooled)
	if pathError, is := errors.AsType[*os.PathError](err); is && pathError.Path == s.spool.Name() {
		err = fmt.Errorf("could not decompress it into the temporary folder; set TMPDIR to another: %w", err)
	}
	if err != nil {
		f.finish(err)
		rest = f.text
	}
	f.text = bufio.NewReaderSize(io.MultiReader(io.NewSectionReader(s.spool, s.spooled, n), rest), 0)
	s.spooled += n
}

func (s *shared) removeSpool() {
	s.spooling.Lock()
	defer s.spooling.Unlock()
	if s.spool != nil {
		_ = s.spool.Close() // nothing in it is needed
	}
}

// A diskReader opens its file anew for each read, so that any number of files
// can be merged under any limit on descriptors.
type diskReader struct {
	file   *File
	offset int64
}

func (r *diskReader) Read(p []byte) (int, error) {
	r.file.shared.disk.Lock()
	defer r.file.shared.disk.Unlock()
	file, err := os.Open(r.file.Name)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || !os.SameFile(info, r.file.info) {
		return 0, errors.New("the file was replaced while it was being read")
	}
	n, err := file.ReadAt(p, r.offset)
	r.offset += int64(n)
	if n > 0 {
		return n, nil
	}
	return 0, err
}
