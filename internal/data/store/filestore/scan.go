package filestore

import (
	"bufio"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"slices"

	"example.com/hotpath/internal/data/store/snapshot"
)

// errEnd is not io.EOF, which the visitor of a record may meet elsewhere.
var errEnd = errors.New("no more records")

// A scanner goes through the records of one file.
type scanner struct {
	file   io.ReaderAt
	size   int64 // when it was opened; a writer may be adding to it
	offset int64 // of the current record

	bodyStart, end int64
	bodySum        uint32
	buffer         []byte
	decoder
}

// summary moves on to the next record. At the end it returns errEnd, also if that is in
// the middle of a record: such a one is being written, or was never reported as saved.
func (s *scanner) summary() (*snapshot.Summary, error) {
	s.offset = s.end
	header, err := s.read(s.offset, headerLength)
	if err != nil {
		return nil, err
	}
	field := func(i int) uint32 { return binary.LittleEndian.Uint32(header[4*i:]) }
	if crc32.ChecksumIEEE(header[:16]) != field(4) {
		return nil, s.damageUnlessBlank()
	}
	length, sum := int64(field(0)), field(2)
	s.bodyStart, s.bodySum = s.offset+headerLength+length, field(3)
	if s.end = s.bodyStart + int64(field(1)); s.end > s.size {
		return nil, errEnd
	}
	encoded, err := s.read(s.offset+headerLength, length)
	if err != nil {
		return nil, err
	} else if crc32.ChecksumIEEE(encoded) != sum {
		return nil, errDamaged
	}
	return decodeSummary(encoded)
}

// body hands the body of the current record to the decoder.
func (s *scanner) body() error {
	body, err := s.read(s.bodyStart, s.end-s.bodyStart)
	if err != nil {
		return err
	} else if crc32.ChecksumIEEE(body) != s.bodySum {
		return errDamaged
	}
	return s.next(body)
}

func (s *scanner) read(offset, length int64) ([]byte, error) {
	if offset+length > s.size {
		return nil, errEnd
	}
	s.buffer = slices.Grow(s.buffer[:0], int(length))[:length]
	_, err := s.file.ReadAt(s.buffer, offset)
	if errors.Is(err, io.EOF) { // the writer has taken back a record that did not fit
		return nil, errEnd
	}
	return s.buffer, err
}

// damageUnlessBlank takes zeros for the end. After a loss of power, a file may be longer than what reached it.
func (s *scanner) damageUnlessBlank() error {
	rest := bufio.NewReader(io.NewSectionReader(s.file, s.offset, s.size-s.offset))
	for {
		switch b, err := rest.ReadByte(); {
		case errors.Is(err, io.EOF):
			return errEnd
		case err != nil:
			return err
		case b != 0:
			return errDamaged
		}
	}
}

// each calls visit for each record, and stops at the first error.
func (s *scanner) each(visit func(*snapshot.Summary) error) error {
	for {
		summary, err := s.summary()
		if err == nil {
			err = visit(summary)
		}
		if errors.Is(err, errEnd) {
			return nil
		} else if err != nil {
			return err
		}
	}
}
