package profile

import (
	"encoding/binary"
	"errors"
	"fmt"
	"iter"
	"math"
	"strings"

	"example.com/hotpath/internal/profile/limit"
)

// A rawProfile gathers a profile as it streams by. Any field may refer to one
// that comes later, so only the samples are decoded at once. The tables stay
// encoded, which is also their smallest form, until link resolves them.
type rawProfile struct {
	header   []byte // the header's fields, encoded again
	seenTime bool
	seenType bool

	// The order of the records tells what an input that is cut short has lost.
	cut                  bool
	locationFirst        bool // before any sample, as Go writes it
	samplesBeforeStrings int

	maxSize limit.Size
	// extra is the memory that is not told by the number of rows in a table.
	extra int64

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
		r.locationFirst = r.locationFirst || r.samples.Len() == 0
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
		var f [typeUnit + 1]uint64
		r.seenType = readNumbers(m.bytes(), f[:]) == nil && f[typeName] != 0 || r.seenType
		if !r.seenType && isResource(m.bytes()) {
			m.fail(ErrOpenTelemetry)
		}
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

// isResource reports whether data is what OpenTelemetry has in place of a sample
// type: a resource, its scopes and the URL of a schema.
func isResource(data []byte) bool {
	const scopes, schema = 2, 3
	hasScope := false
	m := message{rest: data}
	for m.next() {
		if m.wire != wireBytes || m.field > schema {
			return false
		}
		hasScope = hasScope || m.field == scopes
	}
	return hasScope && m.err == nil
}

func (r *rawProfile) collectString(m *message) {
	data := m.bytes()
	if r.strings.size == 0 && (len(data) > 0 || m.err != nil) {
		m.fail(errors.New("its first string is not the empty one"))
		return
	}
	if r.strings.size == 0 {
		r.samplesBeforeStrings = r.samples.Len()
	}
	if r.text.Cap()-r.text.Len() < len(data) {
		r.text.Reset()
		r.text.Grow(max(len(data), recordChunk))
		r.extra += int64(r.text.Cap())
	}
	start := r.text.Len()
	r.text.Write(data)
	r.strings.add(r.text.String()[start:])
}

func (r *rawProfile) collectSample(data []byte) error {
	r.serials, r.values, r.labels = r.serials[:0], r.values[:0], r.labels[:0]
	var packed []byte // the serials of the stack, if they are all in one field
	m := message{rest: data}
	for m.next() {
		switch m.field {
		case sampleLocation:
			if m.wire == wireBytes && len(packed)+len(r.serials) == 0 {
				packed = m.payload
			} else {
				r.serials = m.appendInts(m.appendPacked(r.serials, packed))
				packed = nil
			}
		case sampleValue:
			r.values = m.appendInts(r.values)
		case sampleLabel:
			r.labels = encoding(r.labels).bytes(sampleLabel, m.bytes())
		}
	}
	stack, ok := stackRef{}, false
	if len(r.serials) == 0 {
		stack, ok = r.collectNarrowStack(packed)
	}
	if !ok {
		stack = r.collectStack(m.appendPacked(r.serials, packed))
	}
	if m.err != nil {
		return m.err
	}
	if r.samples.Len() == 0 {
		r.samples.width = len(r.values)
	} else if len(r.values) != r.samples.width {
		return fmt.Errorf("it has %d values, and the samples before it have %d", len(r.values), r.samples.width)
	}
	r.samples.addRow(stack, r.values, r.labelSet())
	return nil
}

// collectNarrowStack decodes packed serials straight into the store. This is the
// decoder's hottest loop. It reports false unless all are from 1 to 65,536.
func (r *rawProfile) collectNarrowStack(packed []byte) (stackRef, bool) {
	stack := r.samples.stacks.narrow.room(len(packed))
	depth, highest := 0, uint32(r.highest)
	for i := 0; i < len(packed); i++ {
		serial := uint32(packed[i])
		if serial >= 0x80 {
			i++
			if i >= len(packed) {
				return stackRef{}, false
			}
			serial += uint32(packed[i])<<7 - 0x80
			if serial >= 1<<14 {
				i++
				if i >= len(packed) {
					return stackRef{}, false
				}
				serial += uint32(packed[i])<<14 - 1<<14
			}
		}
		if serial-1 > math.MaxUint16 {
			return stackRef{}, false
		}
		stack[depth], highest = uint16(serial-1), max(highest, serial-1)
		depth++
	}
	r.highest = LocationID(highest)
	return r.samples.stacks.narrow.keep(depth), true
}

func (r *rawProfile) collectStack(serials []int64) stackRef {
	r.serials, r.stack = serials, r.stack[:0]
	for _, serial := range serials {
		id := r.provisionalID(uint64(serial))
		r.stack, r.highest = append(r.stack, id), max(r.highest, id)
	}
	return r.samples.stacks.add(r.stack)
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
		r.extra += mapEntrySize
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
		r.extra += int64(len(r.labels))
	}
	return id
}

// records is a list of encoded messages, each after its length.
type records struct {
	chunks [][]byte
	count  int
	size   int64 // of the chunks
}

const recordChunk = 16 << 10

func (r *records) add(data []byte) {
	need := binary.MaxVarintLen64 + len(data)
	last := len(r.chunks) - 1
	if last < 0 || cap(r.chunks[last])-len(r.chunks[last]) < need {
		r.chunks = append(r.chunks, make([]byte, 0, max(need, recordChunk)))
		last++
		r.size += int64(max(need, recordChunk))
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
