package input

import (
	"bytes"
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

type regularFile struct{ *os.File }

func (f regularFile) rewind() (io.Reader, bool) {
	_, err := f.Seek(0, io.SeekStart)
	return f.File, err == nil
}

func (regularFile) failure() error { return nil }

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
