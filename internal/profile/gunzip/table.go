package gunzip

import "math/bits"

// A table decodes a Huffman code. Its first entries are indexed by the next few
// bits of input. For a longer code, such an entry links to a smaller table behind.
type table [1 << 13]entry

// How many bits index the first part of each table.
const (
	lengthBits   = 11
	distanceBits = 8
)

const longestCode = 15

// An entry says what a code means:
//
//	bits 0 to 5    its width: the size of the code and of the extra bits after it
//	bits 8 to 11   the size of the code alone
//	bits 12 to 15  the flags below
//	bits 16 to 31  a literal, the base of a length or distance, or where a link leads
type entry uint32

const (
	isLiteral entry = 1 << (12 + iota)
	isSpecial       // one of the following, or invalid
	isLink          // its width is how many more bits index the second table
	isEnd

	invalid = isSpecial
)

func (e entry) width() uint { return uint(e & 63) }
func (e entry) value() uint { return uint(e >> 16) }

// number returns a length or distance, given the input from its code on.
func (e entry) number(input uint64) uint {
	return e.value() + uint(input&(1<<e.width()-1)>>(e>>8&15))
}

// follow looks up a long code, given the input after its first part.
func (t *table) follow(link entry, input uint64) entry {
	return t[(link.value()+uint(input&(1<<link.width()-1)))%uint(len(t))]
}

func literalMeaning(symbol int) entry { return entry(symbol)<<16 | isLiteral }

func lengthMeaning(symbol int) entry {
	switch code := symbol - 257; {
	case symbol < 256:
		return literalMeaning(symbol)
	case symbol == 256:
		return isSpecial | isEnd
	case code < 28:
		return ranges(code, 4, 3)
	case code == 28:
		return 258 << 16
	}
	return invalid
}

func distanceMeaning(symbol int) entry {
	if symbol >= maxDistanceCodes {
		return invalid
	}
	return ranges(symbol, 2, 1)
}

// ranges gives the base and the extra bits of a code for a range of numbers. The
// first two groups of codes stand for one number each, from lowest up. In each
// further group, the ranges are twice as wide as in the one before.
func ranges(code, group, lowest int) entry {
	if code < 2*group {
		return entry(lowest+code) << 16
	}
	extra := code/group - 1
	return entry(lowest+(group+code%group)<<extra)<<16 | entry(extra)
}

// build fills the table from the size of each symbol's code, and reports whether
// those make a valid code.
func (t *table) build(sizes []uint8, firstBits uint, meaning func(symbol int) entry) bool {
	var counts, next [longestCode + 1]uint
	longest := uint(0)
	for _, size := range sizes {
		counts[size]++
		longest = max(longest, uint(size))
	}
	used := uint(0) // of the codes of the current size
	for size := 1; size <= longestCode; size++ {
		next[size] = used << 1
		used = next[size] + counts[size]
	}
	// Every string of bits must be a code, except that one code or none may stand alone.
	if used != 1<<longestCode && (longest > 1 || counts[1] > 1) {
		return false
	}

	first := t[:1<<firstBits]
	for i := range first {
		first[i] = invalid
	}
	// All second tables have one size. Each holds two codes or more, so they fit.
	secondBits, free := max(longest, firstBits)-firstBits, uint(len(first))
	for symbol, size := range sizes {
		if size == 0 {
			continue
		}
		code := uint(bits.Reverse16(uint16(next[size])) >> (16 - size))
		next[size]++
		slots, index, stride := first, code, uint(1)<<size
		if uint(size) > firstBits {
			link := &first[code%uint(len(first))]
			if *link == invalid {
				*link = entry(free)<<16 | isSpecial | isLink | entry(secondBits)
				free += 1 << secondBits
			}
			slots, index, stride = t[link.value():][:1<<secondBits], code>>firstBits, stride>>firstBits
		}
		for e := meaning(symbol) + entry(size)<<8 + entry(size); index < uint(len(slots)); index += stride {
			slots[index] = e
		}
	}
	return true
}
