package input

import (
	"bytes"
	"fmt"
	"io"
	"slices"

	pprof "github.com/google/pprof/profile"

	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/profile/limit"
)

func (o *Opener) decodeLegacyCPU(r io.Reader) (*profile.Profile, error) {
	data, err := io.ReadAll(r)
	if err != nil {
		return nil, readError(err)
	}
	return o.decodeLegacy(data)
}

// decodeLegacy has pprof's library read one of its old formats.
func (o *Opener) decodeLegacy(data []byte) (p *profile.Profile, err error) {
	// The library makes an object of each sample, and a profile goes through it twice.
	const growth = 6
	size, err := limit.MaxSize()
	if err != nil {
		return nil, err
	} else if limit.Size(len(data)) > size/growth {
		return nil, size.Exceeded("in memory, this legacy format may take")
	}
	defer func() {
		if cause := recover(); cause != nil { // the library trusts the numbers in its input
			p, err = nil, legacyError(fmt.Errorf("%v", cause))
		}
	}()
	legacy, err := pprof.ParseData(data)
	if err != nil {
		return nil, legacyError(err)
	}
	return o.convertLegacy(legacy)
}

// convertLegacy goes by way of protobuf, which keeps the order and the ids that
// -raw shows. It would lose the label "bytes: 0", so that travels with a unit.
func (o *Opener) convertLegacy(legacy *pprof.Profile) (*profile.Profile, error) {
	for _, sample := range legacy.Sample {
		if slices.Equal(sample.NumLabel["bytes"], []int64{0}) {
			sample.NumUnit = map[string][]string{"bytes": {"bytes"}}
		}
	}
	var encoded bytes.Buffer
	if err := legacy.WriteUncompressed(&encoded); err != nil {
		return nil, err
	}
	p, err := o.decoder.Decode(&encoded)
	if err != nil {
		return nil, err
	}
	return p.MapLabels(func(set profile.LabelSet) profile.LabelSet {
		set = slices.Clone(set)
		for i := range set {
			set[i].Unit = "" // no legacy format has units
		}
		return set
	}), nil
}

func legacyError(cause error) error {
	const maxLength = 200 // the library quotes whole lines

	detail := cause.Error()
	if len(detail) > maxLength {
		detail = "a long line is malformed"
	}
	return fmt.Errorf("the profile is in a legacy format, and damaged (%q); record or copy it again", detail)
}
