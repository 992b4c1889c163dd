package input

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
)

// A rewinder is input that can be read a second time, so that the protobuf
// decoder may try it first, with nothing in its way.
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
	_, err := f.file.Seek(0, io.SeekStart)
	return f, err == nil
}

func (f regularFile) failure() error { return context.Cause(f.ctx) }

// A recorder makes a stream a rewinder by keeping its start. Binary input that
// the decoder accepts for longer than maxRecorded bytes is protobuf. Text is kept
// whole, as a letter beyond ASCII can look like the length of a huge field.
type recorder struct {
	source   io.Reader
	start    []byte
	overflow bool
	rewound  bool
	err      error
}

const maxRecorded = 256 << 10

func (r *recorder) Read(buffer []byte) (n int, err error) {
	if r.err != nil { // a terminal would go on after its end
		return 0, r.err
	}
	n, r.err = r.source.Read(buffer)
	if !r.overflow && !r.rewound {
		r.start = append(r.start, buffer[:n]...)
		r.overflow = len(r.start) > maxRecorded && !isText(r.start[:headLength])
	}
	return n, r.err
}

func (r *recorder) rewind() (io.Reader, bool) {
	r.rewound = true
	return io.MultiReader(bytes.NewReader(r.start), r), !r.overflow
}

func (r *recorder) failure() error {
	if errors.Is(r.err, io.EOF) {
		return nil
	}
	return r.err
}
