package clickhouse

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"strings"
)

// rows is values in ClickHouse's RowBinary format. Whatever a text holds, here it cannot be taken for SQL.
type rows []byte

func (r *rows) uint64(n uint64) { *r = binary.LittleEndian.AppendUint64(*r, n) }

func (r *rows) int64(n int64) { r.uint64(uint64(n)) }

func (r *rows) date(d day) { *r = binary.LittleEndian.AppendUint16(*r, uint16(d)) }

func (r *rows) length(n int) { *r = binary.AppendUvarint(*r, uint64(n)) }

func (r *rows) text(s string) {
	r.length(len(s))
	*r = append(*r, s...)
}

// array writes an array with one element for each of items.
func array[T any](r *rows, items []T, write func(T)) {
	r.length(len(items))
	for _, item := range items {
		write(item)
	}
}

// A scanner reads RowBinary. After an error it gives only zeros. It believes no
// length: memory is taken as the bytes arrive.
type scanner struct {
	reader *bufio.Reader
	err    error
}

func scanRows(r io.Reader, read func(*scanner)) error {
	s := &scanner{reader: bufio.NewReader(r)}
	for s.err == nil {
		if _, err := s.reader.Peek(1); errors.Is(err, io.EOF) {
			return nil
		}
		read(s)
	}
	if errors.Is(s.err, io.EOF) {
		return incompatibleError("the answer ends in the middle of a row" + notClickHouse)
	}
	return s.err
}

func (s *scanner) uint64() (n uint64) {
	if s.err != nil {
		return 0
	}
	var bytes []byte
	if bytes, s.err = s.reader.Peek(8); s.err == nil {
		n = binary.LittleEndian.Uint64(bytes)
		_, s.err = s.reader.Discard(8)
	}
	return n
}

func (s *scanner) int64() int64 { return int64(s.uint64()) }

func (s *scanner) float64() float64 { return math.Float64frombits(s.uint64()) }

func (s *scanner) length() (n uint64) {
	if s.err == nil {
		n, s.err = binary.ReadUvarint(s.reader)
	}
	return n
}

func (s *scanner) text() string {
	var text strings.Builder
	for left := s.length(); left > 0 && s.err == nil; {
		var piece []byte
		if piece, s.err = s.reader.Peek(int(min(left, uint64(s.reader.Size())))); s.err == nil {
			text.Write(piece)
			_, s.err = s.reader.Discard(len(piece))
			left -= uint64(len(piece))
		}
	}
	return text.String()
}

// scanArray reads an array whose elements read gives.
func scanArray[T any](s *scanner, read func() T) (items []T) {
	for left := s.length(); left > 0 && s.err == nil; left-- {
		items = append(items, read())
	}
	return items
}

// scanField reads an array into one field of each of items, which grows to fit.
func scanField[T any](s *scanner, items *[]T, read func(*T)) {
	for i, length := uint64(0), s.length(); i < length && s.err == nil; i++ {
		if i == uint64(len(*items)) {
			*items = append(*items, *new(T))
		}
		read(&(*items)[i])
	}
}
