package profile

import (
	"bufio"
	"errors"
	"fmt"
	"io"

	"example.com/hotpath/internal/gunzip"
)

var (
	// ErrEmpty is the error for input without a single byte.
	ErrEmpty = errors.New("the input is empty")
	// ErrNotProtobuf is the error for input that does not even begin like a
	// profile in pprof's protobuf format. It may be in another format.
	ErrNotProtobuf = errors.New("not a profile in pprof's protobuf format")

	errNoSampleTypes = errors.New("it has no sample types")
)

// Decode reads a profile in pprof's protobuf format, gzipped or plain.
func Decode(r io.Reader) (*Profile, error) {
	return new(Decoder).Decode(r)
}

// A Decoder reads one profile after another and reuses its buffers.
// The zero value is ready for use.
type Decoder struct {
	input    *bufio.Reader
	inflater gunzip.Reader
	window   []byte
}

// Decode is the function Decode.
func (d *Decoder) Decode(r io.Reader) (*Profile, error) {
	if d.input == nil {
		d.input = bufio.NewReaderSize(nil, 16) // only to peek; large reads pass it by
		d.window = make([]byte, streamWindow)
	}
	d.input.Reset(r)
	magic, err := d.input.Peek(2)
	if len(magic) == 0 {
		if errors.Is(err, io.EOF) {
			err = ErrEmpty
		}
		return nil, err
	}
	r = d.input
	if string(magic) == gunzip.Magic {
		d.inflater.Reset(d.input)
		r = &d.inflater
	}

	var raw rawProfile
	if err := streamFields(r, d.window, raw.collect); err != nil {
		if !raw.plausible() && !errors.Is(err, io.ErrUnexpectedEOF) {
			return nil, fmt.Errorf("%w: %w", ErrNotProtobuf, err)
		}
		return nil, damaged(err)
	}
	if !raw.plausible() {
		return nil, ErrNotProtobuf
	}
	p, err := raw.link()
	if err != nil {
		return nil, damaged(err)
	}
	return p, nil
}

func damaged(cause error) error {
	if errors.Is(cause, io.ErrUnexpectedEOF) || errors.Is(cause, errCutShort) {
		return errors.New("the profile is cut short; check that it was written and copied to its end")
	}
	return fmt.Errorf("the profile is damaged: %w; record or copy it again", cause)
}
