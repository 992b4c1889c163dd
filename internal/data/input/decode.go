package input

import (
	"bytes"
	"errors"
	"io"
	"strings"

	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/profile/limit"
	"example.com/hotpath/internal/profile/textprofile"
)

// decode reads a profile in any format.
func (o *Opener) decode(r rewinder) (*profile.Profile, error) {
	p, err := o.decodePacked(r, true)
	if r.failure() != nil { // the true cause, which a parser takes for damage
		return nil, r.failure()
	}
	return p, err
}

func (o *Opener) decodePacked(r rewinder, mayBeBase64 bool) (*profile.Profile, error) {
	size, err := limit.MaxSize()
	if err != nil {
		return nil, err
	}
	c, err := unpack(r, size, &o.inflater)
	if err != nil {
		return nil, err
	}
	c.original = r
	p, err := o.decodeContent(c, mayBeBase64)
	if err == nil && c.hasTrailer {
		p.Defects = append(p.Defects, "something else follows the compressed profile, and is left out")
	}
	return p, err
}

func (o *Opener) decodeContent(c *content, mayBeBase64 bool) (*profile.Profile, error) {
	if isLegacyCPU(c.head) {
		return o.decodeLegacyCPU(c)
	}
	if isTrace(c.head) {
		if o.Trace != nil {
			o.Trace(c)
		}
		return nil, errTrace
	}
	// Protobuf may have so many names in its head that it passes for text, but it has some control character.
	var r io.Reader = c
	protobufErr := profile.ErrNotProtobuf
	if countControls(c.head) > 0 {
		var tried bytes.Buffer
		early := &ahead{source: c}
		if isText(c.head) {
			r = io.TeeReader(c, &tried)
		} else if c.layer != c.packed {
			r = early
		}
		o.decoder.Salvage = true
		p, err := o.decoder.Decode(r)
		early.stop()
		if err == nil {
			return p, nil
		}
		r, protobufErr = io.MultiReader(&tried, c), err
	}
	if err := refuseForeign(c.head); err != nil {
		return nil, c.explain(err)
	}
	if isText(c.head) {
		if p, err := o.decodeText(r, mayBeBase64); !errors.Is(err, errUnknownFormat) {
			return p, err
		}
	}
	if errors.Is(protobufErr, profile.ErrNotProtobuf) {
		return nil, c.explain(refuseUnknown(c.head))
	}
	return nil, protobufErr
}

func (o *Opener) decodeText(r io.Reader, mayBeBase64 bool) (*profile.Profile, error) {
	text, err := textprofile.ReadText(r)
	isCut := errors.Is(err, io.ErrUnexpectedEOF)
	if isCut {
		text = text[:strings.LastIndexByte(text, '\n')+1] // half of a count would be another count
	} else if err != nil {
		return nil, readError(err)
	}
	p, err := o.parseText(text, mayBeBase64)
	switch {
	case isCut && err != nil:
		return nil, profile.ErrCutShort
	case isCut:
		p.Defects = append(p.Defects,
			"the profile is cut short; its whole lines are saved and any number may be lost, so totals and shares may be wrong")
	}
	return p, err
}

func (o *Opener) parseText(text string, mayBeBase64 bool) (*profile.Profile, error) {
	p, err := textprofile.ParseText(text)
	if legacy, ok := errors.AsType[*textprofile.LegacyError](err); ok {
		return o.decodeLegacy([]byte(legacy.Text))
	}
	if !errors.Is(err, textprofile.ErrUnknownFormat) {
		return p, err
	}
	if err = refuseText(text); errors.Is(err, errUnknownFormat) && mayBeBase64 {
		if data := findBase64(text); data != nil {
			return o.decodePacked(inMemory{bytes.NewReader(data)}, false)
		}
	}
	return nil, err
}
