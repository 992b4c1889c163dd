package input

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math"
	"os"
)

// A rewinder is input that can be read a second time, while the first reading waits.
type rewinder interface {
	io.Reader
	// rewind returns a reader of all the input, if that is still possible.
	rewind() (io.Reader, bool)
	// failure returns the error that broke off the reading, if one did.
	failure() error
}

// A regularFile is a rewinder that stops when its context ends.
type regularFile struct {
	ctx  context.Context
	file *os.File
}

func (f regularFile) Read(buffer []byte) (int, error) {
	if err := f.failure(); err != nil {
		return 0, err
	}
	return f.file.Read(buffer)
}

func (f regularFile) rewind() (io.Reader, bool) {
	return io.NewSectionReader(f.file, 0, math.MaxInt64), true
}

func (f regularFile) failure() error { return context.Cause(f.ctx) }

// inMemory is a rewinder that never fails.
type inMemory struct{ *bytes.Reader }

func (m inMemory) rewind() (io.Reader, bool) { return io.NewSectionReader(m, 0, m.Size()), true }
func (inMemory) failure() error              { return nil }

// A recorder makes a stream a rewinder by keeping its start, and all that a
// second reading takes ahead of the first.
type recorder struct {
	source   io.Reader
	kept     []byte
	position int // of the first reading, in kept
	overflow bool
	err      error
}

// maxRecorded is more than it takes to notice a bomb.
const maxRecorded = 1 << 20

func (r *recorder) Read(buffer []byte) (int, error) {
	if r.position == len(r.kept) && r.position > maxRecorded {
		r.kept, r.position, r.overflow = nil, 0, true
	}
	return r.readAt(&r.position, buffer)
}

func (r *recorder) readAt(position *int, buffer []byte) (n int, err error) {
	switch {
	case *position < len(r.kept):
		n = copy(buffer, r.kept[*position:])
	case r.err != nil: // a terminal would go on after its end
		return 0, r.err
	default:
		n, r.err = r.source.Read(buffer)
		if r.overflow {
			return n, r.err
		}
		r.kept = append(r.kept, buffer[:n]...)
	}
	*position += n
	return n, nil
}

func (r *recorder) rewind() (io.Reader, bool) { return &replay{recorder: r}, !r.overflow }

func (r *recorder) failure() error {
	if errors.Is(r.err, io.EOF) {
		return nil
	}
	return r.err
}

// A replay is the second reading of a recorder.
type replay struct {
	recorder *recorder
	position int
}

func (r *replay) Read(buffer []byte) (int, error) { return r.recorder.readAt(&r.position, buffer) }
