package stats

import (
	"bytes"
	"compress/zlib"
	"encoding/base64"
	"encoding/binary"
	"hash/adler32"
	"io"
	"math"
	"slices"
	"sync"

	quickzlib "github.com/klauspost/compress/zlib"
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

	plain := h.appendPacked(e.plain[:hdrHeaderSize])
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
	if len(plain) <= maxStored {
		e.compressed.Write(appendStored(e.compressed.AvailableBuffer(), plain))
	} else {
		e.compressor.Reset(&e.compressed)
		_, _ = e.compressor.Write(plain) // a bytes.Buffer cannot fail
		_ = e.compressor.Close()
	}
	whole := e.compressed.Bytes()
	order.PutUint32(whole, hdrCompressedCookie)
	order.PutUint32(whole[4:], uint32(len(whole)-len(prefix)))
	return base64.StdEncoding.EncodeToString(whole)
}

// maxStored is the size up to which compressing saves next to nothing, while
// its code tables would take longer to read than the samples do as lines.
const maxStored = 256

// appendStored appends a zlib stream of one block that is not compressed.
func appendStored(dst, plain []byte) []byte {
	dst = append(dst, 0x78, 0x01, 0x01)
	dst = binary.LittleEndian.AppendUint16(dst, uint16(len(plain)))
	dst = binary.LittleEndian.AppendUint16(dst, ^uint16(len(plain)))
	return binary.BigEndian.AppendUint32(append(dst, plain...), adler32.Checksum(plain))
}

// maxUsualPayload is more than the counts of all buckets can take.
const maxUsualPayload = 1 << 20

type hdrDecoder struct {
	compressed []byte
	source     bytes.Reader
	inflater   io.ReadCloser
	plain      bytes.Buffer
}

var hdrDecoders = sync.Pool{New: func() any { return new(hdrDecoder) }}

// decodeUsualHDR returns the counts of a histogram that has our buckets. It
// returns nil for any other text, which is left to the library: that takes ten
// times as long.
func decodeUsualHDR(text string) packed {
	d := hdrDecoders.Get().(*hdrDecoder)
	defer hdrDecoders.Put(d)
	order := binary.BigEndian
	whole, err := base64.StdEncoding.AppendDecode(d.compressed[:0], []byte(text))
	if d.compressed = whole; err != nil || len(whole) < 8 || order.Uint32(whole) != hdrCompressedCookie || int(order.Uint32(whole[4:])) != len(whole)-8 {
		return nil
	}
	plain := d.inflate(whole[8:])
	if len(plain) <= hdrHeaderSize || order.Uint32(plain) != hdrCookie || int(order.Uint32(plain[4:])) != len(plain)-hdrHeaderSize ||
		order.Uint32(plain[8:]) != 0 || order.Uint32(plain[12:]) != hdrDigits || order.Uint64(plain[16:]) != 1 {
		return nil
	}
	return slices.Clone(plain[hdrHeaderSize:])
}

// inflate returns nil after an error, or else bytes that the next call overwrites.
func (d *hdrDecoder) inflate(compressed []byte) []byte {
	var err error
	d.source.Reset(compressed)
	if inflater, reusable := d.inflater.(quickzlib.Resetter); reusable {
		err = inflater.Reset(&d.source, nil)
	} else {
		d.inflater, err = quickzlib.NewReader(&d.source)
	}
	if err != nil {
		return nil
	}
	d.plain.Reset()
	if n, err := d.plain.ReadFrom(io.LimitReader(d.inflater, maxUsualPayload)); err != nil || n == maxUsualPayload {
		return nil
	}
	return d.plain.Bytes()
}
