// Package gunzip decompresses gzip (RFC 1952 and RFC 1951).
//
// Inflating is the largest single cost of reading a profile. The usual readers
// take their input a byte at a time, so as not to read past the end of the
// stream. This one owns its input and reads eight bytes at a time, which nearly
// doubles the speed. As always, the stream's checksum guards the result.
package gunzip

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
)

// The errors for a damaged stream. One that is cut short gives io.ErrUnexpectedEOF.
var (
	ErrHeader   = errors.New("gzip: invalid header")
	ErrCorrupt  = errors.New("gzip: invalid compressed data")
	ErrChecksum = errors.New("gzip: invalid checksum")
	// ErrTrailing comes after all of the data, which has passed its check.
	ErrTrailing = errors.New("gzip: something else follows the compressed data")
)

// Magic is how gzip data begins.
const Magic = "\x1f\x8b"

// Both buffers have a power of two as their size, and some slack after that.
// A masked index then needs no bounds check, even for a load of several bytes.
const (
	inputSize  = 1 << 15
	outputSize = 1 << 17
	history    = 1 << 15 // how far back a match may reach
	// outputFull leaves room for the longest step: two literals and a match.
	outputFull = outputSize - 512
)

// A Reader decompresses a stream of one or more gzip members.
// Call Reset before anything else.
type Reader struct {
	source io.Reader
	next   func(*Reader) error // what the stream holds next
	err    error

	position  uint // in input, in bits
	available uint // bytes in input; zeros follow them once the source has ended
	sourceErr error

	// Indexes into output: the first byte of this member, if it is still there, the
	// first that the caller has not had, and the end.
	memberStart, delivered, written uint

	lastBlock  bool
	storedLeft uint
	checksum   uint32 // of what this member has delivered
	size       uint32

	*buffers
}

// buffers has no pointers, so the collector does not scan it.
type buffers struct {
	lengths, distances table
	input              [inputSize + 8]byte
	output             [outputSize + 16]byte
}

// Reset makes r read from source, and keeps its buffers.
func (r *Reader) Reset(source io.Reader) {
	if r.buffers == nil {
		r.buffers = new(buffers)
	}
	*r = Reader{source: source, next: (*Reader).header, buffers: r.buffers}
}

// Read delivers all that can be decompressed before it reports any error.
func (r *Reader) Read(p []byte) (int, error) {
	for r.delivered == r.written {
		if r.err != nil {
			return 0, r.err
		}
		if r.written >= outputFull {
			shift := r.written - history
			copy(r.output[:], r.output[shift:r.written])
			r.memberStart, r.delivered, r.written = max(r.memberStart, shift)-shift, history, history
		}
		r.err = r.next(r)
		fresh := r.output[r.delivered:r.written]
		r.checksum, r.size = crc32.Update(r.checksum, crc32.IEEETable, fresh), r.size+uint32(len(fresh))
	}
	n := copy(p, r.output[r.delivered:r.written])
	r.delivered += uint(n)
	return n, nil
}

// require makes the next n bytes of input ready, or zeros for any that are missing.
func (r *Reader) require(n uint) {
	start := r.position / 8
	if start+n <= r.available || r.sourceErr != nil {
		return
	}
	r.available, r.position = uint(copy(r.input[:], r.input[start:r.available])), r.position%8
	for r.available < n && r.sourceErr == nil {
		var read int
		read, r.sourceErr = r.source.Read(r.input[r.available : inputSize-longestHeader])
		r.available += uint(read)
	}
	if r.sourceErr != nil {
		clear(r.input[r.available:][:longestHeader])
	}
}

// overrun returns an error if more input has been used than there was.
func (r *Reader) overrun() error {
	switch {
	case r.position <= 8*r.available:
		return nil
	case errors.Is(r.sourceErr, io.EOF):
		return io.ErrUnexpectedEOF
	}
	return r.sourceErr
}

// peek returns the next 57 bits or more.
func (b *buffers) peek(position uint) uint64 {
	return binary.LittleEndian.Uint64(b.input[position/8%inputSize:]) >> (position % 8)
}

func (r *Reader) take(bits uint) uint {
	value := r.peek(r.position) & (1<<bits - 1)
	r.position += bits
	return uint(value)
}

func (r *Reader) skipToByte() { r.position = (r.position + 7) &^ 7 }

func (r *Reader) header() error {
	const deflate = 8
	const hasChecksum, hasExtra, hasName, hasComment = 2, 4, 8, 16
	var checksum uint32
	next := func() uint {
		if r.overrun() != nil {
			return 0
		}
		r.require(1)
		b := r.take(8)
		checksum = crc32.Update(checksum, crc32.IEEETable, r.input[r.position/8-1:][:1])
		return b
	}
	skip := func(n uint) {
		for range n {
			next()
		}
	}
	valid := string([]byte{byte(next()), byte(next())}) == Magic && next() == deflate
	if valid {
		flags := next()
		skip(6) // the time, the level and the system
		if flags&hasExtra != 0 {
			skip(next() | next()<<8)
		}
		for _, text := range [...]uint{hasName, hasComment} {
			for more := flags&text != 0; more; {
				more = next() != 0
			}
		}
		if want := uint(checksum) & 0xffff; flags&hasChecksum != 0 {
			valid = next()|next()<<8 == want
		}
	}
	if err := r.overrun(); err != nil {
		return err
	} else if !valid {
		return ErrHeader
	}
	r.memberStart, r.checksum, r.size, r.next = r.written, 0, 0, (*Reader).blockHeader
	return nil
}

func (r *Reader) trailer() error {
	r.skipToByte()
	r.require(8 + 1) // and the first byte of another member
	checksum, size := uint32(r.take(32)), uint32(r.take(32))
	switch err := r.overrun(); {
	case err != nil:
		return err
	case checksum != r.checksum || size != r.size:
		return ErrChecksum
	case r.position == 8*r.available:
		return r.sourceErr
	case byte(r.peek(r.position)) != Magic[0]:
		return ErrTrailing
	}
	r.next = (*Reader).header
	return nil
}
