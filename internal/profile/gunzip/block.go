package gunzip

import (
	"cmp"
	"encoding/binary"
	"slices"
)

const (
	maxLengthCodes   = 286
	maxDistanceCodes = 30
	// longestHeader bounds a block's header in bytes: at most 14 bits for each code.
	longestHeader = 1024
)

func (r *Reader) blockHeader() error {
	const stored, fixed, dynamic = 0, 1, 2
	r.require(longestHeader)
	r.lastBlock, r.next = r.take(1) == 1, (*Reader).compressedBlock
	valid := false
	switch r.take(2) {
	case stored:
		r.skipToByte()
		r.storedLeft, r.next = r.take(16), (*Reader).storedBlock
		valid = r.take(16) == r.storedLeft^0xffff
	case fixed:
		run := func(count int, bits uint8) []uint8 { return slices.Repeat([]uint8{bits}, count) }
		valid = r.buildTables(slices.Concat(run(144, 8), run(112, 9), run(24, 7), run(8, 8)), run(32, 5))
	case dynamic:
		valid = r.readTables()
	}
	if !valid {
		return cmp.Or(r.overrun(), ErrCorrupt)
	}
	return r.overrun()
}

func (r *Reader) buildTables(lengthCodes, distanceCodes []uint8) bool {
	return r.lengths.build(lengthCodes, lengthBits, lengthMeaning) &&
		r.distances.build(distanceCodes, distanceBits, distanceMeaning)
}

// readTables reads the sizes of a block's codes, which have a Huffman code of their own.
func (r *Reader) readTables() bool {
	lengthCount, distanceCount, sizeCount := 257+r.take(5), 1+r.take(5), 4+r.take(4)
	if lengthCount > maxLengthCodes || distanceCount > maxDistanceCodes {
		return false
	}
	order := [...]uint8{16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15}
	var sizeCodes [len(order)]uint8
	for _, symbol := range order[:sizeCount] {
		sizeCodes[symbol] = uint8(r.take(3))
	}
	const sizeBits = 7
	sizeTable := &r.distances // which is not needed yet
	if !sizeTable.build(sizeCodes[:], sizeBits, literalMeaning) {
		return false
	}

	sizes := make([]uint8, 0, maxLengthCodes+maxDistanceCodes)
	for total := lengthCount + distanceCount; uint(len(sizes)) < total; {
		e := sizeTable[r.peek(r.position)%(1<<sizeBits)]
		r.position += e.width()
		size, repeat := uint8(e.value()), uint(1)
		switch {
		case e&isLiteral == 0, size == 16 && len(sizes) == 0:
			return false
		case size == 16:
			size, repeat = sizes[len(sizes)-1], 3+r.take(2)
		case size == 17:
			size, repeat = 0, 3+r.take(3)
		case size == 18:
			size, repeat = 0, 11+r.take(7)
		}
		if uint(len(sizes))+repeat > total {
			return false
		}
		for range repeat {
			sizes = append(sizes, size)
		}
	}
	return r.buildTables(sizes[:lengthCount], sizes[lengthCount:])
}

func (r *Reader) endBlock() {
	r.next = (*Reader).blockHeader
	if r.lastBlock {
		r.next = (*Reader).trailer
	}
}

func (r *Reader) storedBlock() error {
	if r.storedLeft == 0 {
		r.endBlock()
		return nil
	}
	r.require(1)
	n := uint(copy(r.output[r.written:min(outputFull, r.written+r.storedLeft)], r.input[r.position/8:r.available]))
	r.position += 8 * max(n, 1) // with nothing left to copy, this overruns
	r.written += n
	r.storedLeft -= n
	return r.overrun()
}

func (r *Reader) compressedBlock() error {
	// No step reads this far. Nearer to the end of the source, steps are taken one
	// at a time, so that one that runs into the zeros can be undone.
	const margin = 32
	r.require(2 * margin)
	before := r.written
	position, written, last := r.inflate(r.position, 8*(max(r.available, margin)-margin), r.written, r.memberStart)
	r.position, r.written = position, written
	if err := r.overrun(); err != nil {
		r.written = before
		return err
	}
	switch {
	case last&isEnd != 0:
		r.endBlock()
	case last&isSpecial != 0:
		return ErrCorrupt
	}
	return nil
}

// inflate decodes at least one step of a block, and goes on until it passes limit
// or the output is full. If it stops for a special entry, it returns that.
func (b *buffers) inflate(position, limit, written, floor uint) (_, _ uint, last entry) {
	for more := true; more; more = position < limit && written < outputFull {
		bits := b.peek(position)
		e := b.lengths[bits%(1<<lengthBits)]
		if e&isLiteral != 0 {
			// Literals come in runs, and the bits in hand are enough for several.
			b.output[written%outputSize] = byte(e.value())
			written, position, bits = written+1, position+e.width(), bits>>e.width()
			if e = b.lengths[bits%(1<<lengthBits)]; e&isLiteral != 0 {
				b.output[written%outputSize] = byte(e.value())
				written, position, bits = written+1, position+e.width(), bits>>e.width()
				if e = b.lengths[bits%(1<<lengthBits)]; e&isLiteral != 0 {
					b.output[written%outputSize] = byte(e.value())
					written, position = written+1, position+e.width()
					continue
				}
			}
			bits = b.peek(position)
		}
		if e&isSpecial != 0 {
			if e&isLink != 0 {
				e = b.lengths.follow(e, bits>>lengthBits)
			}
			if e&isLiteral != 0 {
				b.output[written%outputSize] = byte(e.value())
				written, position = written+1, position+e.width()
				continue
			}
			if e&isSpecial != 0 {
				return position + e.width(), written, e
			}
		}
		length := e.number(bits)
		position, bits = position+e.width(), bits>>e.width()

		if e = b.distances[bits%(1<<distanceBits)]; e&isLink != 0 {
			e = b.distances.follow(e, bits>>distanceBits)
		}
		distance := e.number(bits)
		position += e.width()
		if e&isSpecial != 0 || distance > written-floor {
			return position, written, invalid
		}

		// Copy whole words. What goes past the end is overwritten by the next step.
		to := written
		written += length
		if distance >= 8 {
			b.copyWord(to, distance)
			b.copyWord(to+8, distance)
			for to += 16; to < written; to += 8 {
				b.copyWord(to, distance)
			}
			continue
		}
		// A short pattern repeats at any multiple of its length, so after the
		// first bytes it too goes by words. That makes quick work of a bomb.
		stride := distance << 3
		for bytewise := min(written, to+stride); to < bytewise; to++ {
			b.output[to%outputSize] = b.output[(to-distance)%outputSize]
		}
		for ; to < written; to += 8 {
			b.copyWord(to, stride)
		}
	}
	return position, written, 0
}

func (b *buffers) copyWord(to, distance uint) {
	binary.LittleEndian.PutUint64(b.output[to%outputSize:],
		binary.LittleEndian.Uint64(b.output[(to-distance)%outputSize:]))
}
