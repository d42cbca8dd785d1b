// Package zstd stands in for the cgo binding that both Pebbles import in a build
// with cgo. No version of the real one serves the two: Pebble 2 needs 1.5, with
// which Pebble 1 reports its own blocks as corrupt. This has the calls that they
// make, on the library that they use without cgo.
package zstd

import (
	"errors"
	"io"
	"sync"

	"github.com/klauspost/compress/zstd"
)

// Both are safe for concurrent use, and fail only for bad options. Their default
// level matches level 3, the only one that bench-kv has the Pebbles ask for.
var (
	encoder = sync.OnceValue(func() *zstd.Encoder { e, _ := zstd.NewWriter(nil); return e })
	decoder = sync.OnceValue(func() *zstd.Decoder { d, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(0)); return d })
)

// Decompress fills dst, if that is large enough.
func Decompress(dst, src []byte) ([]byte, error) { return decoder().DecodeAll(src, dst[:0]) }

// A Writer writes a frame for each call of Write.
type Writer struct{ to io.Writer }

// NewWriterLevel ignores the level.
func NewWriterLevel(to io.Writer, _ int) *Writer { return &Writer{to} }

func (w *Writer) Write(data []byte) (int, error) {
	_, err := w.to.Write(encoder().EncodeAll(data, nil))
	return len(data), err
}

// Close has nothing left to write.
func (*Writer) Close() error { return nil }

// A Ctx needs no state.
type Ctx struct{}

// NewCtx returns one.
func NewCtx() Ctx { return Ctx{} }

// CompressBound returns the most that compressing can make of a size.
func CompressBound(size int) int { return encoder().MaxEncodedSize(size) }

// CompressLevel fills dst, and ignores the level.
func (Ctx) CompressLevel(dst, src []byte, _ int) ([]byte, error) {
	return encoder().EncodeAll(src, dst[:0]), nil
}

// DecompressInto fills dst, which must have the exact size.
func (Ctx) DecompressInto(dst, src []byte) (int, error) {
	data, err := Decompress(dst, src)
	if err == nil && len(data) != len(dst) {
		err = errors.New("zstd: the data has another size than expected")
	}
	return len(data), err
}
