package profile

import (
	"encoding/binary"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
)

// A rawProfile gathers a profile as it streams by. Any field may refer to one
// that comes later, so only the samples are decoded at once. The tables stay
// encoded, which is also their smallest form, until link resolves them.
type rawProfile struct {
	header   []byte // the header's fields, encoded again
	seenTime bool
	seenType bool

	mappings, functions, locations records

	strings column[string]
	text    strings.Builder // backs the latest strings

	// Until link has run, a frame in samples is its location's serial less one,
	// which is the right index in all but unusual files. Serials from
	// firstAlias up are numbered as they come, starting there.
	samples Samples
	highest LocationID
	aliases map[uint64]LocationID

	labelSets records // each distinct run of label fields, without the empty one
	labelIDs  map[string]LabelSetID

	// Parts of the current sample.
	stack   []LocationID
	values  []int64
	serials []int64
	labels  []byte
}

const firstAlias = 1 << 28

// plausible reports whether the input has shown itself to be a profile. Short
// text often happens to be valid as a protocol buffer.
func (r *rawProfile) plausible() bool {
	return r.seenType || r.strings.size > 0 || r.samples.Len() > 0 && r.samples.width > 0
}

func (r *rawProfile) collect(m *message) {
	switch m.field {
	case profileSample:
		if err := r.collectSample(m.bytes()); err != nil {
			m.fail(fmt.Errorf("sample %d: %w", r.samples.Len()+1, err))
		}
	case profileMapping:
		r.mappings.add(m.bytes())
	case profileLocation:
		r.locations.add(m.bytes())
	case profileFunction:
		r.functions.add(m.bytes())
	case profileString:
		r.collectString(m)
	default:
		if m.field <= profileDocURL {
			r.collectHeader(m)
		}
	}
}

func (r *rawProfile) collectHeader(m *message) {
	switch m.field {
	case profileSampleType:
		fields := message{rest: m.bytes()}
		for fields.next() && fields.field <= typeUnit {
			fields.uint()
		}
		r.seenType = r.seenType || fields.err == nil && len(fields.rest) == 0 && fields.field != 0
	case profileTime:
		if r.seenTime {
			m.fail(errors.New("it holds several profiles end to end, which must be separate files"))
		}
		r.seenTime = m.int() != 0
	}
	if m.wire == wireBytes {
		r.header = encoding(r.header).bytes(m.field, m.payload)
	} else {
		r.header = encoding(r.header).always(m.field, m.uint())
	}
}

func (r *rawProfile) collectString(m *message) {
	data := m.bytes()
	if r.strings.size == 0 && (len(data) > 0 || m.err != nil) {
		m.fail(errors.New("its first string is not the empty one"))
		return
	}
	if r.text.Cap()-r.text.Len() < len(data) {
		r.text.Reset()
		r.text.Grow(max(len(data), recordChunk))
	}
	start := r.text.Len()
	r.text.Write(data)
	r.strings.add(r.text.String()[start:])
}

func (r *rawProfile) collectSample(data []byte) error {
	r.stack, r.values, r.labels = r.stack[:0], r.values[:0], r.labels[:0]
	m := message{rest: data}
	for m.next() {
		switch m.field {
		case sampleLocation:
			if m.wire != wireBytes || !r.collectSmallSerials(m.payload) {
				r.collectSerials(&m)
			}
		case sampleValue:
			r.values = m.appendInts(r.values)
		case sampleLabel:
			r.labels = encoding(r.labels).bytes(sampleLabel, m.bytes())
		}
	}
	if m.err != nil {
		return m.err
	}
	if r.samples.Len() == 0 {
		r.samples.width = len(r.values)
	} else if len(r.values) != r.samples.width {
		return fmt.Errorf("it has %d values, and the samples before it have %d", len(r.values), r.samples.width)
	}
	if len(r.stack) > 0 {
		r.highest = max(r.highest, slices.Max(r.stack))
	}
	r.samples.add(r.stack, r.values, r.labelSet())
	return nil
}

// collectSmallSerials appends packed location serials to the stack. It does
// nothing, and reports false, unless all are whole and below firstAlias.
//
// This is the decoder's hottest loop. Serials of one, two and three bytes come
// in no order that the processor could predict, so it has no branch: each byte
// stores the number so far, and only a number's last byte moves on.
func (r *rawProfile) collectSmallSerials(packed []byte) bool {
	r.stack = slices.Grow(r.stack, len(packed))
	out := r.stack[len(r.stack):cap(r.stack)]
	var serial, shift, tooLong uint32
	n := 0
	for _, b := range packed {
		serial |= uint32(b&0x7f) << (shift & 31)
		out[n] = LocationID(serial - 1)
		more := uint32(int32(int8(b)) >> 7) // all ones, or zero
		n += int(1 + more)
		serial &= more
		shift = (shift + 7) & more
		tooLong |= shift + 4 // reaches 32 when a fifth byte is announced
	}
	if shift != 0 || tooLong >= 32 {
		return false
	}
	r.stack = r.stack[:len(r.stack)+n]
	return true
}

func (r *rawProfile) collectSerials(m *message) {
	r.serials = m.appendInts(r.serials[:0])
	for _, serial := range r.serials {
		r.stack = append(r.stack, r.provisionalID(uint64(serial)))
	}
}

func (r *rawProfile) provisionalID(serial uint64) LocationID {
	if serial < firstAlias {
		return LocationID(serial - 1)
	}
	id, known := r.aliases[serial]
	if !known {
		if r.aliases == nil {
			r.aliases = map[uint64]LocationID{}
		}
		id = firstAlias + LocationID(len(r.aliases))
		r.aliases[serial] = id
	}
	return id
}

// labelSet numbers the current sample's labels by their encoded form, so each
// distinct set is decoded only once.
func (r *rawProfile) labelSet() LabelSetID {
	if len(r.labels) == 0 {
		return NoLabels
	}
	id, known := r.labelIDs[string(r.labels)]
	if !known {
		if r.labelIDs == nil {
			r.labelIDs = map[string]LabelSetID{}
		}
		r.labelSets.add(r.labels)
		id = LabelSetID(r.labelSets.count)
		r.labelIDs[string(r.labels)] = id
	}
	return id
}

// records is a list of encoded messages, each after its length.
type records struct {
	chunks [][]byte
	count  int
}

const recordChunk = 16 << 10

func (r *records) add(data []byte) {
	need := binary.MaxVarintLen64 + len(data)
	last := len(r.chunks) - 1
	if last < 0 || cap(r.chunks[last])-len(r.chunks[last]) < need {
		r.chunks = append(r.chunks, make([]byte, 0, max(need, recordChunk)))
		last++
	}
	r.chunks[last] = append(binary.AppendUvarint(r.chunks[last], uint64(len(data))), data...)
	r.count++
}

func (r *records) all() iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		i := 0
		for _, chunk := range r.chunks {
			for ; len(chunk) > 0; i++ {
				size, n := binary.Uvarint(chunk)
				if !yield(i, chunk[n:][:size]) {
					return
				}
				chunk = chunk[n:][size:]
			}
		}
	}
}
