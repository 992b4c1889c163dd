package profile

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"

	"github.com/klauspost/compress/gzip"
)

// Encode writes p in pprof's protobuf format, gzipped.
func (p *Profile) Encode(w io.Writer) error {
	deflater := gzip.NewWriter(w)
	return errors.Join(p.EncodePlain(deflater), deflater.Close())
}

// EncodePlain writes p in pprof's protobuf format, without compression.
func (p *Profile) EncodePlain(w io.Writer) error {
	e := encoder{Profile: p, out: bufio.NewWriterSize(w, streamWindow), stringIndex: map[string]uint64{}}
	e.string("")
	e.header()
	e.samples()
	e.tables()
	for _, s := range e.strings {
		e.emit(profileString, append(e.body[:0], s...))
	}
	return e.out.Flush()
}

type encoder struct {
	*Profile
	out         *bufio.Writer // keeps its first error for Flush
	stringIndex map[string]uint64
	strings     []string
	body, inner encoding // reused for a message, and for one within it
}

func (e *encoder) string(s string) uint64 {
	index, known := e.stringIndex[s]
	if !known {
		index = uint64(len(e.strings))
		e.stringIndex[s], e.strings = index, append(e.strings, s)
	}
	return index
}

// emit writes a field of the profile and takes back body for reuse.
func (e *encoder) emit(field uint64, body encoding) {
	e.out.Write(encoding(e.out.AvailableBuffer()).bytes(field, body))
	e.body = body
}

func (e *encoder) header() {
	valueType := func(t ValueType) encoding {
		return e.body[:0].uint(typeName, e.string(t.Name)).uint(typeUnit, e.string(t.Unit))
	}
	for _, t := range e.SampleTypes {
		e.emit(profileSampleType, valueType(t))
	}
	if e.PeriodType != (ValueType{}) {
		e.emit(profilePeriodType, valueType(e.PeriodType))
	}
	fields := e.body[:0].
		uint(profileDropFrames, e.string(e.DropFrames)).
		uint(profileKeepFrames, e.string(e.KeepFrames)).
		int(profileTime, e.TimeNanos).
		int(profileDuration, e.DurationNanos).
		int(profilePeriod, e.Period).
		uint(profileDefaultType, e.string(e.DefaultSampleType)).
		uint(profileDocURL, e.string(e.DocURL))
	for _, comment := range e.Comments {
		fields = fields.always(profileComment, e.string(comment))
	}
	e.out.Write(fields)
}

func (e *encoder) samples() {
	labels := make([]encoding, len(e.LabelSets))
	var stack []LocationID
	for i := range e.Samples.Len() {
		stack, e.inner = e.Samples.Stack(i, stack), e.inner[:0]
		for _, id := range stack {
			e.inner = e.inner.varint(e.Locations[id].Serial)
		}
		body := e.body[:0].bytes(sampleLocation, e.inner)
		e.inner = e.inner[:0]
		for t := range e.SampleTypes {
			e.inner = e.inner.varint(uint64(e.Samples.Value(i, t)))
		}
		body = body.bytes(sampleValue, e.inner)
		set := e.Samples.Labels(i)
		if labels[set] == nil {
			labels[set] = e.labelSet(e.LabelSets[set])
		}
		e.emit(profileSample, append(body, labels[set]...))
	}
}

func (e *encoder) labelSet(set LabelSet) (fields encoding) {
	for _, label := range set {
		e.inner = e.inner[:0].
			uint(labelKey, e.string(label.Key)).
			uint(labelText, e.string(label.Text)).
			int(labelNumber, label.Number).
			uint(labelUnit, e.string(label.Unit))
		fields = fields.bytes(sampleLabel, e.inner)
	}
	return fields
}

func (e *encoder) tables() {
	for _, m := range e.Mappings {
		e.emit(profileMapping, e.body[:0].
			uint(mappingSerial, m.Serial).
			uint(mappingStart, m.Start).
			uint(mappingLimit, m.Limit).
			uint(mappingOffset, m.Offset).
			uint(mappingFile, e.string(m.File)).
			uint(mappingBuildID, e.string(m.BuildID)).
			bool(mappingHasFunctions, m.HasFunctions).
			bool(mappingHasFiles, m.HasFiles).
			bool(mappingHasLines, m.HasLines).
			bool(mappingHasInlineFrames, m.HasInlineFrames))
	}
	for _, loc := range e.Locations {
		body := e.body[:0].uint(locationSerial, loc.Serial)
		if loc.Mapping != NoMapping {
			body = body.uint(locationMapping, e.Mappings[loc.Mapping].Serial)
		}
		body = body.uint(locationAddress, loc.Address)
		for _, line := range loc.Lines {
			e.inner = e.inner[:0].
				uint(lineFunction, e.Functions[line.Function].Serial).
				int(lineNumber, line.Line).
				int(lineColumn, line.Column)
			body = body.bytes(locationLine, e.inner)
		}
		e.emit(profileLocation, body.bool(locationFolded, loc.Folded))
	}
	for _, f := range e.Functions {
		e.emit(profileFunction, e.body[:0].
			uint(functionSerial, f.Serial).
			uint(functionName, e.string(f.Name)).
			uint(functionSystemName, e.string(f.SystemName)).
			uint(functionFile, e.string(f.File)).
			int(functionStartLine, f.StartLine))
	}
}

// An encoding is a protocol buffer message under construction.
type encoding []byte

func (e encoding) varint(v uint64) encoding { return binary.AppendUvarint(e, v) }

// always appends a number field even if it is zero.
func (e encoding) always(field, v uint64) encoding {
	return e.varint(field<<3 | wireVarint).varint(v)
}

func (e encoding) uint(field, v uint64) encoding {
	if v == 0 {
		return e
	}
	return e.always(field, v)
}

func (e encoding) int(field uint64, v int64) encoding { return e.uint(field, uint64(v)) }

func (e encoding) bool(field uint64, v bool) encoding {
	if !v {
		return e
	}
	return e.always(field, 1)
}

func (e encoding) bytes(field uint64, data []byte) encoding {
	return append(e.varint(field<<3|wireBytes).varint(uint64(len(data))), data...)
}
