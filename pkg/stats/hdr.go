package stats

import (
	"bytes"
	"compress/zlib"
	"encoding/base64"
	"encoding/binary"
	"math"
	"sync"
)

// HdrHistogram's V2 encoding. Producers write it every second for every step,
// beside the load, and the library's encoder allocates a compressor of about a
// megabyte for each histogram.
const (
	hdrCookie           = 0x1c849313
	hdrCompressedCookie = 0x1c849314
	hdrHeaderSize       = 40
	hdrDigits           = 3
)

type hdrEncoder struct {
	plain      []byte
	compressed bytes.Buffer
	compressor *zlib.Writer
}

var hdrEncoders = sync.Pool{New: func() any {
	compressor, _ := zlib.NewWriterLevel(nil, zlib.BestSpeed) // it fails only for an unknown level
	return &hdrEncoder{plain: make([]byte, hdrHeaderSize), compressor: compressor}
}}

func (h *Histogram) encodeHDR() string {
	e := hdrEncoders.Get().(*hdrEncoder)
	defer hdrEncoders.Put(e)

	// The counts are zigzag varints, and a negative one stands for that many
	// empty buckets. Below 2^55 those of HdrHistogram and of Go are the same.
	plain, next := e.plain[:hdrHeaderSize], 0
	for value, count := range h.Buckets() {
		bucket := bucketOf(value)
		if gap := bucket - next; gap == 1 {
			plain = append(plain, 0)
		} else if gap > 1 {
			plain = binary.AppendVarint(plain, int64(-gap))
		}
		plain, next = binary.AppendVarint(plain, count), bucket+1
	}
	e.plain = plain
	order := binary.BigEndian
	order.PutUint32(plain, hdrCookie)
	order.PutUint32(plain[4:], uint32(len(plain)-hdrHeaderSize))
	order.PutUint32(plain[8:], 0) // the normalizing index offset
	order.PutUint32(plain[12:], hdrDigits)
	order.PutUint64(plain[16:], 1) // the lowest and the highest trackable value
	order.PutUint64(plain[24:], uint64(max(h.max, 2)))
	order.PutUint64(plain[32:], math.Float64bits(1)) // the conversion ratio

	var prefix [8]byte
	e.compressed.Reset()
	e.compressed.Write(prefix[:])
	e.compressor.Reset(&e.compressed)
	_, _ = e.compressor.Write(plain) // a bytes.Buffer cannot fail
	_ = e.compressor.Close()
	whole := e.compressed.Bytes()
	order.PutUint32(whole, hdrCompressedCookie)
	order.PutUint32(whole[4:], uint32(len(whole)-len(prefix)))
	return base64.StdEncoding.EncodeToString(whole)
}
