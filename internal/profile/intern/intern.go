// Package intern numbers distinct things that the caller stores itself.
//
// A Go map would hold a second copy of each key, and cannot take a slice as a
// key at all. An Index holds eight bytes for each thing and no pointer, so the
// collector never scans it.
package intern

import "math/bits"

// An Index gives the numbers 0, 1, 2 and so on to things in the order in which
// it first meets them. The zero value is empty and ready for use.
type Index struct {
	slots []slot // open addressing; the length is a power of two
	count uint32
}

type slot struct {
	hash uint32
	next uint32 // the thing's number plus one; zero in a free slot
}

// Reserve makes room for n things in all, to save growing step by step.
func (x *Index) Reserve(n int) {
	if n*4 <= len(x.slots)*3 {
		return
	}
	old := x.slots
	x.slots = make([]slot, 1<<bits.Len(uint(max(n, 32)*4/3)))
	mask := uint32(len(x.slots) - 1)
	for _, s := range old {
		if s.next == 0 {
			continue
		}
		i := s.hash & mask
		for x.slots[i].next != 0 {
			i = (i + 1) & mask
		}
		x.slots[i] = s
	}
}

// Number returns the number of the thing that has this hash and that is accepts.
// If there is none, the thing gets the next number and added is true: the caller
// must then store it under that number.
func (x *Index) Number(hash Hash, is func(number uint32) bool) (number uint32, added bool) {
	if int(x.count)*4 >= len(x.slots)*3 {
		x.Reserve(int(x.count) + 1)
	}
	short := hash.short()
	mask := uint32(len(x.slots) - 1)
	for i := short & mask; ; i = (i + 1) & mask {
		s := &x.slots[i]
		if s.next == 0 {
			x.count++
			*s = slot{short, x.count}
			return x.count - 1, true
		}
		if s.hash == short && is(s.next-1) {
			return s.next - 1, false
		}
	}
}

// Guess returns the number in the first slot for a hash, which is most often the
// right one. It is for filling the processor's cache: in a large index nearly
// every look-up waits for memory, and in a loop of guesses those waits overlap.
func (x *Index) Guess(hash Hash) uint32 {
	if x.count == 0 {
		return 0
	}
	return max(x.slots[hash.short()&uint32(len(x.slots)-1)].next, 1) - 1
}

// A Hash summarises a sequence of numbers. Start with the zero value.
type Hash uint64

func (h Hash) short() uint32 { return uint32(h>>32) ^ uint32(h) }

// With returns the hash of the sequence with v added to it.
func (h Hash) With(v uint64) Hash {
	high, low := bits.Mul64(uint64(h)^v^0x2545f4914f6cdd1d, 0x9e3779b97f4a7c15)
	return Hash(high ^ low)
}
