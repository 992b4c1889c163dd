package input

import (
	"encoding/binary"
	"errors"
	"io"

	"github.com/klauspost/compress/zstd"
)

var errZstd = errors.New("zstd: invalid compressed data, or a window above 8 MiB")

// isZstd reports whether head is the start of a stream. A frame to skip may come first.
func isZstd(head []byte) bool {
	const frame, skippableFrame = 0xfd2fb528, 0x184d2a50
	if len(head) < 4 {
		return false
	}
	magic := binary.LittleEndian.Uint32(head)
	return magic == frame || magic&^0xf == skippableFrame
}

// A zstdReader tells a damaged stream from one that is cut short or cannot be read.
type zstdReader struct {
	decoder *zstd.Decoder
	source  *layer
}

func newZstdReader(source *layer) (io.Reader, error) {
	// With one decoder, it starts no goroutine and needs no Close.
	decoder, err := zstd.NewReader(source, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(8<<20))
	return zstdReader{decoder, source}, err
}

func (r zstdReader) Read(buffer []byte) (int, error) {
	n, err := r.decoder.Read(buffer)
	if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) && !errors.Is(err, r.source.err) {
		err = errZstd
	}
	return n, err
}
