package input

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"example.com/hotpath/internal/gunzip"
	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/textprofile"
)

// decode reads a profile in any format.
func (o *Opener) decode(r rewinder) (*profile.Profile, error) {
	p, err := o.decoder.Decode(r)
	if err == nil {
		return p, nil
	}
	if again, ok := r.rewind(); ok && r.failure() == nil {
		p, err = o.decodeOther(again, err)
	}
	if r.failure() != nil { // the true cause, which a parser takes for damage
		return nil, r.failure()
	}
	return p, err
}

// decodeOther reads input that the protobuf decoder refused with protobufErr.
func (o *Opener) decodeOther(r io.Reader, protobufErr error) (*profile.Profile, error) {
	content, head, layers, err := inflate(r)
	if err != nil {
		return nil, err
	}
	if err := refuseForeign(head); err != nil {
		return nil, err
	}
	switch {
	case isLegacyCPU(head):
		return o.decodeLegacyCPU(content)
	case isText(head):
		return o.decodeText(content, head)
	case layers > 1: // the decoder inflates only once
		p, err := o.decoder.Decode(content)
		if err == nil {
			return p, nil
		}
		protobufErr = err
	}
	if errors.Is(protobufErr, profile.ErrNotProtobuf) {
		return nil, errUnknownFormat
	}
	return nil, protobufErr
}

// inflate removes the layers of gzip from r, and shows the head of what is left.
// A second layer is the work of a proxy, or of gzip run on a .pb.gz file.
func inflate(r io.Reader) (content io.Reader, head []byte, layers int, err error) {
	const maxLayers = 2

	for ; ; layers++ {
		buffered := bufio.NewReader(r)
		head, err = buffered.Peek(headLength)
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, nil, 0, readError(err)
		}
		if layers == maxLayers || !bytes.HasPrefix(head, []byte(gunzip.Magic)) {
			return buffered, bytes.Clone(head), layers, nil
		}
		inflater := new(gunzip.Reader)
		inflater.Reset(buffered)
		r = inflater
	}
}

// readError adds the next step to the inflater's errors.
func readError(err error) error {
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("the profile is cut short; check that it was written and copied to its end")
	case errors.Is(err, gunzip.ErrCorrupt), errors.Is(err, gunzip.ErrHeader), errors.Is(err, gunzip.ErrChecksum):
		return fmt.Errorf("the profile is damaged: %w; record or copy it again", err)
	}
	return err
}

func (o *Opener) decodeText(r io.Reader, head []byte) (*profile.Profile, error) {
	p, err := textprofile.Parse(r)
	if legacy, ok := errors.AsType[*textprofile.LegacyError](err); ok {
		return o.decodeLegacy([]byte(legacy.Text))
	}
	if errors.Is(err, textprofile.ErrUnknownFormat) {
		return nil, refuseText(head)
	}
	return p, readError(err)
}
