package input

import (
	"errors"
	"io"
	"os"
	"sync"

	"github.com/klauspost/compress/zstd"
)

const maxZstdWindow = 128 << 20 // as in the zstd command

// shared is what the files of one call of Open have in common.
type shared struct {
	disk sync.Mutex // held while a diskReader has a descriptor

	pool  sync.Mutex
	spare *zstd.Decoder // each takes megabytes, so the next file gets the last one's
}

func (s *shared) decoder(compressed io.Reader) (*zstd.Decoder, error) {
	s.pool.Lock()
	defer s.pool.Unlock()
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
	if r.offset += int64(n); n > 0 {
		return n, nil
	}
	return 0, err
}
