package textprofile

import "example.com/hotpath/internal/profile"

// A builder makes a profile from frames that have names. They all lie in one
// mapping, which says so, so that nothing tries to symbolise them again.
type builder struct {
	*profile.Builder
	mapping profile.MappingID
	defects defects
}

func newBuilder(header profile.Header, hasLines bool) builder {
	b := builder{Builder: profile.NewBuilder(header)}
	b.mapping = b.Mapping(profile.Mapping{
		HasFunctions: true, HasFiles: hasLines, HasLines: hasLines, HasInlineFrames: hasLines,
	})
	return b
}

// countHeader is the header that Go gives a profile which counts things.
func countHeader(name string) profile.Header {
	count := profile.ValueType{Name: name, Unit: "count"}
	return profile.Header{SampleTypes: []profile.ValueType{count}, PeriodType: count, Period: 1}
}

func (b *builder) goLine(function, file string, line int64) profile.Line {
	return profile.Line{
		Function: b.Function(profile.Function{Name: function, SystemName: function, File: file}), Line: line,
	}
}

func (b *builder) location(address uint64, lines ...profile.Line) profile.LocationID {
	return b.Location(profile.Location{Address: address, Lines: lines, Mapping: b.mapping})
}

func (b *builder) finish() *profile.Profile {
	p := b.Profile()
	p.Defects = b.defects.list()
	return p
}
