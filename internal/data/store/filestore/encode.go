package filestore

import (
	"encoding/binary"
	"hash/crc32"

	"github.com/cespare/xxhash/v2"

	"example.com/hotpath/internal/data/store/snapshot"
	"example.com/hotpath/internal/profile"
)

// A record is a header, a summary and a body. The header has the lengths of the
// other two, their checksums, and its own.
const headerLength = 20

// A dictionary numbers the texts, frames and stacks that a file has so far, so
// that each is written once. Its keys are their hashes.
type dictionary struct {
	texts, frames, stacks map[uint64]uint32
}

// maxStacks bounds a dictionary. Labels such as request ids make every stack a new one.
const maxStacks = 1 << 18

// A buffer is part of a record in the making.
type buffer []byte

func (b *buffer) number(n int64) { *b = binary.AppendUvarint(*b, uint64(n)) }

func (b *buffer) count(n int) { b.number(int64(n)) }

func (b *buffer) text(s string) {
	b.count(len(s))
	*b = append(*b, s...)
}

func (b *buffer) section(content buffer) {
	b.count(len(content))
	*b = append(*b, content...)
}

// encode returns a record that builds on those before it, or on none if the dictionary is empty.
// Unless it is then written, the dictionary must be emptied.
func (d *dictionary) encode(r *snapshot.Record) []byte {
	record := make(buffer, headerLength)
	record.summary(&r.Summary)
	bodyStart := len(record)

	if d.stacks == nil || len(d.stacks) > maxStacks {
		*d = dictionary{map[uint64]uint32{}, map[uint64]uint32{}, map[uint64]uint32{}}
	}
	// A reader learns from this whether to go on with its dictionary, and that it has missed nothing.
	record.count(len(d.texts) + len(d.frames) + len(d.stacks))
	e := encoder{dictionary: d}
	var tables [snapshot.Kinds]buffer
	for kind, table := range r.Tables {
		for row := 0; table != nil && row < len(table.IDs); row++ {
			tables[kind].number(e.stack(table, row))
			for _, value := range table.Values(row) {
				tables[kind].number(value)
			}
		}
	}
	for _, section := range append([]buffer{e.newTexts, e.newFrames, e.newStacks}, tables[:]...) {
		record.section(section)
	}

	summary, body := record[headerLength:bodyStart], record[bodyStart:]
	for i, field := range []uint32{uint32(len(summary)), uint32(len(body)), crc32.ChecksumIEEE(summary), crc32.ChecksumIEEE(body)} {
		binary.LittleEndian.PutUint32(record[4*i:], field)
	}
	binary.LittleEndian.PutUint32(record[16:], crc32.ChecksumIEEE(record[:16]))
	return record
}

func (b *buffer) summary(s *snapshot.Summary) {
	b.number(int64(s.Stretch))
	b.number(s.Time.UnixNano())
	b.number(int64(s.Span))
	b.text(s.Target.Service)
	b.text(s.Target.Instance)
	b.count(len(s.Target.Labels))
	for _, key := range s.Target.LabelKeys() {
		b.text(key)
		b.text(s.Target.Labels[key])
	}
	for _, bytes := range snapshot.MemoryParts(&s.Memory) {
		b.number(*bytes)
	}
	for kind, part := range s.Parts {
		if !part.Taken {
			b.number(0)
			continue
		}
		b.number(1)
		b.number(part.Period)
		b.number(int64(part.Window))
		for _, total := range part.Totals[:snapshot.Kind(kind).Width()] {
			b.number(total)
		}
	}
}

// An encoder gathers what one record adds to the dictionary.
type encoder struct {
	*dictionary
	newTexts, newFrames, newStacks buffer

	entry     buffer
	locations []profile.LocationID
}

func numberIn(numbers map[uint64]uint32, hash uint64) (number int64, isNew bool) {
	n, known := numbers[hash]
	if !known {
		n = uint32(len(numbers))
		numbers[hash] = n
	}
	return int64(n), !known
}

func (e *encoder) text(s string) int64 {
	number, isNew := numberIn(e.texts, xxhash.Sum64String(s))
	if isNew {
		e.newTexts.text(s)
	}
	return number
}

func (e *encoder) frame(table *snapshot.Table, frame profile.LocationID) int64 {
	number, isNew := numberIn(e.frames, table.FrameID(frame))
	if isNew {
		var entry buffer
		for _, line := range table.Lines(frame) {
			entry.number(e.text(line.Function))
			entry.number(e.text(line.File))
			entry.number(line.Line)
			entry.number(line.StartLine)
		}
		e.newFrames.section(entry)
	}
	return number
}

func (e *encoder) stack(table *snapshot.Table, row int) int64 {
	number, isNew := numberIn(e.stacks, table.IDs[row])
	if isNew {
		e.entry, e.locations = e.entry[:0], table.Frames(row, e.locations)
		e.entry.count(len(e.locations))
		for _, frame := range e.locations {
			e.entry.number(e.frame(table, frame))
		}
		for _, label := range table.Labels(row) {
			e.entry.number(e.text(label.Key))
			e.entry.number(e.text(label.Text))
			e.entry.number(label.Number)
			e.entry.number(e.text(label.Unit))
		}
		e.newStacks.section(e.entry)
	}
	return number
}
