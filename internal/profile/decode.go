package profile

import (
	"bufio"
	"errors"
	"fmt"
	"io"

	"example.com/hotpath/internal/profile/gunzip"
	"example.com/hotpath/internal/profile/limit"
)

var (
	// ErrEmpty is the error for input without a single byte.
	ErrEmpty = errors.New("the input is empty")
	// ErrNotProtobuf is the error for input that does not even begin like a
	// profile in pprof's protobuf format. It may be in another format.
	ErrNotProtobuf = errors.New("not a profile in pprof's protobuf format")
	// ErrOpenTelemetry is the error for OTLP, which is protobuf too.
	ErrOpenTelemetry = errors.New(
		"this is OpenTelemetry data (OTLP); have the profiler or its backend export it in pprof's format, or as folded stacks")
	// ErrCutShort is the error for a profile that lacks its end.
	ErrCutShort = errors.New("the profile is cut short; check that it was written and copied to its end")

	errNoSampleTypes = errors.New("it has no sample types")
)

// Decode reads a profile in pprof's protobuf format, gzipped or plain.
func Decode(r io.Reader) (*Profile, error) {
	return new(Decoder).Decode(r)
}

// A Decoder reads one profile after another and reuses its buffers.
// The zero value is ready for use.
type Decoder struct {
	// Salvage asks for what is left of a profile that is cut short, with the
	// loss among its Defects.
	Salvage bool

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
	size, err := limit.MaxSize()
	if err != nil {
		return nil, err
	}
	r = size.Reader(d.input, "it is")
	if string(magic) == gunzip.Magic {
		d.inflater.Reset(r)
		r = size.Reader(&d.inflater, "it inflates to")
	}

	raw := rawProfile{maxSize: size}
	err = streamFields(r, d.window, raw.collect, raw.checkSize)
	raw.cut = errors.Is(err, io.ErrUnexpectedEOF)
	switch {
	case errors.Is(err, ErrOpenTelemetry):
		return nil, err
	case !raw.plausible() && err == nil:
		return nil, ErrNotProtobuf
	case !raw.plausible():
		return nil, fmt.Errorf("%w: %w", ErrNotProtobuf, damaged(err))
	case err != nil && (!raw.cut || !d.Salvage):
		return nil, damaged(err)
	}
	p, err := raw.link()
	if err != nil {
		return nil, damaged(err)
	}
	return p, nil
}

func damaged(cause error) error {
	if past, ok := errors.AsType[*limit.Error](cause); ok {
		return past
	}
	if errors.Is(cause, io.ErrUnexpectedEOF) || errors.Is(cause, errCutShort) {
		return ErrCutShort
	}
	return fmt.Errorf("the profile is damaged: %w; record or copy it again", cause)
}
