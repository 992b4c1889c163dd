package profile

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"example.com/hotpath/internal/profile/limit"
)

// Wire types of the protocol buffer encoding.
const (
	wireVarint  = 0
	wireFixed64 = 1
	wireBytes   = 2
	wireFixed32 = 5
)

// Field numbers of the messages in pprof's profile.proto.
const (
	profileSampleType, profileSample, profileMapping, profileLocation    = 1, 2, 3, 4
	profileFunction, profileString, profileDropFrames, profileKeepFrames = 5, 6, 7, 8
	profileTime, profileDuration, profilePeriodType, profilePeriod       = 9, 10, 11, 12
	profileComment, profileDefaultType, profileDocURL                    = 13, 14, 15

	typeName, typeUnit = 1, 2

	sampleLocation, sampleValue, sampleLabel = 1, 2, 3

	labelKey, labelText, labelNumber, labelUnit = 1, 2, 3, 4

	mappingSerial, mappingStart, mappingLimit, mappingOffset, mappingFile, mappingBuildID = 1, 2, 3, 4, 5, 6
	mappingHasFunctions, mappingHasFiles, mappingHasLines, mappingHasInlineFrames         = 7, 8, 9, 10

	locationSerial, locationMapping, locationAddress, locationLine, locationFolded = 1, 2, 3, 4, 5

	lineFunction, lineNumber, lineColumn = 1, 2, 3

	functionSerial, functionName, functionSystemName, functionFile, functionStartLine = 1, 2, 3, 4, 5
)

var (
	errCutShort   = errors.New("the data ends in the middle of a record")
	errLongNumber = errors.New("a number is longer than 64 bits")
)

// A message steps through the fields of an encoded protocol buffer message.
// The first error ends the steps and stays in err.
type message struct {
	rest []byte
	err  error

	field   uint64 // number of the current field
	wire    uint64
	number  uint64 // its value, if that is a varint
	payload []byte // its value otherwise
}

func (m *message) next() bool {
	// Nearly every field has a one-byte tag, and a number or length of a few bytes.
	data := m.rest
	if len(data) < 2 || m.err != nil {
		return len(data) > 0 && m.nextInGeneral()
	}
	tag, number, size := uint64(data[0]), uint64(data[1]&0x7f), 2
	for ; data[size-1] >= 0x80; size++ {
		if size == len(data) || size > 8 {
			return m.nextInGeneral()
		}
		number |= uint64(data[size]&0x7f) << (7 * (size - 1) & 63)
	}
	data = data[size:]
	m.field, m.wire, m.number = tag>>3, tag&7, number
	switch {
	case m.field-1 >= 15:
	case m.wire == wireVarint:
		m.rest = data
		return true
	case m.wire == wireBytes && number <= uint64(len(data)):
		m.payload, m.rest = data[:number], data[number:]
		return true
	}
	return m.nextInGeneral()
}

func (m *message) nextInGeneral() bool {
	data := m.rest
	if m.err != nil {
		return false
	}
	tag, n := binary.Uvarint(data)
	if n <= 0 {
		return m.badVarint(n)
	}
	m.field, m.wire, data = tag>>3, tag&7, data[n:]
	if m.field == 0 {
		return m.fail(errors.New("a field has the number 0"))
	}

	var size uint64
	switch m.wire {
	case wireVarint, wireBytes:
		if m.number, n = binary.Uvarint(data); n <= 0 {
			return m.badVarint(n)
		}
		data = data[n:]
		if m.wire == wireVarint {
			m.rest = data
			return true
		}
		size = m.number
	case wireFixed64:
		size = 8
	case wireFixed32:
		size = 4
	default:
		return m.fail(fmt.Errorf("field %d has the unknown encoding %d", m.field, m.wire))
	}
	if size > uint64(len(data)) {
		return m.fail(errCutShort)
	}
	m.payload, m.rest = data[:size], data[size:]
	return true
}

// badVarint fails with the error that binary.Uvarint means by n.
func (m *message) badVarint(n int) bool {
	if n == 0 {
		return m.fail(errCutShort)
	}
	return m.fail(errLongNumber)
}

func (m *message) fail(err error) bool {
	if m.err == nil {
		m.err = err
	}
	return false
}

func (m *message) uint() uint64 {
	if m.wire != wireVarint {
		m.wrongWire()
		return 0
	}
	return m.number
}

func (m *message) int() int64 { return int64(m.uint()) }
func (m *message) bool() bool { return m.uint() != 0 }

func (m *message) bytes() []byte {
	if m.wire != wireBytes {
		m.wrongWire()
		return nil
	}
	return m.payload
}

func (m *message) wrongWire() {
	m.fail(fmt.Errorf("field %d has the wrong encoding", m.field))
}

// appendInts appends the value of a repeated field, which is packed or single.
func (m *message) appendInts(list []int64) []int64 {
	if m.wire != wireBytes {
		return append(list, m.int())
	}
	return m.appendPacked(list, m.payload)
}

func (m *message) appendPacked(list []int64, data []byte) []int64 {
	for len(data) > 0 {
		if data[0] < 0x80 {
			list, data = append(list, int64(data[0])), data[1:]
			continue
		}
		v, n := binary.Uvarint(data)
		if n <= 0 {
			m.badVarint(n)
			break
		}
		list, data = append(list, int64(v)), data[n:]
	}
	return list
}

// readNumbers decodes a message whose known fields are all numbers, each into its
// place in fields. Most of a profile's tables are such messages.
func readNumbers(data []byte, fields []uint64) error {
	for i := 0; i < len(data); {
		tag := uint(data[i])
		if tag&0x87 != wireVarint || tag == 0 || tag>>3 >= uint(len(fields)) {
			return readNumbersInGeneral(data[i:], fields)
		}
		var number uint64
		for start, shift := i, uint(0); ; shift += 7 {
			i++
			if i >= len(data) || shift > 56 {
				return readNumbersInGeneral(data[start:], fields)
			}
			number |= uint64(data[i]&0x7f) << (shift & 63)
			if data[i] < 0x80 {
				break
			}
		}
		fields[tag>>3] = number
		i++
	}
	return nil
}

func readNumbersInGeneral(data []byte, fields []uint64) error {
	m := message{rest: data}
	for m.next() {
		if m.field < uint64(len(fields)) {
			fields[m.field] = m.uint()
		}
	}
	return m.err
}

// streamWindow is how much of a stream is in memory at once, unless one field
// is longer. It fits the processor's cache beside the inflater's own window.
const streamWindow = 64 << 10

// streamFields calls visit for each field of the message in r, and check after
// each window of them. The field's bytes are valid only during the call. The window
// grows as data arrives, and never on the word of a length field.
func streamFields(r io.Reader, window []byte, visit func(*message), check func() error) error {
	var m message
	for {
		if len(m.rest) >= limit.Line {
			return limit.Errorf("a record in it is longer than %v, which is the limit; check that this is a profile",
				limit.Size(limit.Line))
		}
		window = append(window[:0], m.rest...)
		if len(window) == cap(window) {
			window = slices.Grow(window, max(len(window), streamWindow))
		}
		n, readErr := fill(r, window[len(window):min(cap(window), limit.Line)])
		m = message{rest: window[:len(window)+n]}
		for m.next() {
			visit(&m)
			if m.err != nil {
				return m.err
			}
		}
		if err := check(); err != nil {
			return err
		}
		switch {
		case errors.Is(m.err, errCutShort) && errors.Is(readErr, io.EOF):
			return io.ErrUnexpectedEOF
		case m.err != nil && !errors.Is(m.err, errCutShort), errors.Is(readErr, io.EOF):
			return m.err
		case readErr != nil:
			return readErr
		}
	}
}

// fill is io.ReadFull, except that it keeps the end of the stream (io.EOF)
// apart from a stream that broke off (io.ErrUnexpectedEOF from the inflater).
func fill(r io.Reader, buffer []byte) (n int, err error) {
	for n < len(buffer) && err == nil {
		var more int
		more, err = r.Read(buffer[n:])
		n += more
	}
	return n, err
}
