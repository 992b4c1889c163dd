package heap

import "math/bits"

// pointerMaps reads the collector's own knowledge of which words are pointers.
type pointerMaps struct {
	*Snapshot
	largestBare                   uint64 // the size of an object up to which its span has its map, and it has no header
	markBytes                     uint64 // what lies behind that map
	largeType                     field
	freeIndex, allocBits          field
	size, ptrBytes, flags, gcData field // of a type
	onDemand                      uint64
}

func newPointerMaps(s *Snapshot) pointerMaps {
	d := s.info
	const span, typ = "runtime.mspan", "internal/abi.Type"
	m := pointerMaps{
		Snapshot: s, largestBare: d.constant("internal/runtime/gc.MinSizeForMallocHeader"),
		largeType: d.field(span, "largeType"), freeIndex: d.field(span, "freeindex"), allocBits: d.field(span, "allocBits"),
		size: d.field(typ, "Size_"), ptrBytes: d.field(typ, "PtrBytes"), flags: d.field(typ, "TFlag"),
		gcData: d.field(typ, "GCData"), onDemand: d.constant("internal/abi.TFlagGCMaskOnDemand"),
		markBytes: d.typeNamed("runtime.spanInlineMarkBits").size, // none without the Green Tea collector
	}
	for i := range s.spans {
		if n := &s.spans[i]; !n.noScan && n.elemSize <= m.largestBare {
			m.markSpan(n)
		}
	}
	for _, part := range []string{"data", "bss"} {
		words := s.module("gc" + part + "mask.n")
		m.markWords(s.module(part), s.bytes(s.module("gc"+part+"mask.bytedata"), (words+7)/8), words, s.mark)
	}
	return m
}

// markSpan marks the pointers of all the small objects in a span.
func (m *pointerMaps) markSpan(n *span) {
	const smallestWithMarks = 16
	size := n.size / wordSize / 8
	at := n.start + n.size - size
	if n.elemSize >= smallestWithMarks {
		at -= m.markBytes
	}
	r, offset := m.find(n.start)
	copy(r.pointers[offset/wordSize/8:], m.bytes(at, size))
}

// markWords calls mark for those of some words that have their bit set in a mask.
func (*pointerMaps) markWords(address uint64, mask []byte, words uint64, mark func(address uint64)) {
	for i, flags := range mask {
		for ; flags != 0; flags &= flags - 1 {
			if word := uint64(8*i + bits.TrailingZeros8(flags)); word < words {
				mark(address + word*wordSize)
			}
		}
	}
}

// header returns the address of the type that a larger object with pointers was made with, or 0,
// and where its values begin.
func (m *pointerMaps) header(o object) (typ, start uint64) {
	switch {
	case o.noScan || o.elemSize <= m.largestBare:
		return 0, o.base()
	case o.isLarge:
		return m.get(o.record, m.largeType), o.base()
	}
	return m.word(o.base()), o.base() + wordSize
}

// markObject marks the pointers of an object that has a header. That is valid only if it is live.
func (m *pointerMaps) markObject(o object) {
	typ, start := m.header(o)
	if typ == 0 {
		return
	}
	size, words, at := m.get(typ, m.size), m.get(typ, m.ptrBytes)/wordSize, m.get(typ, m.gcData)
	if m.get(typ, m.flags)&m.onDemand != 0 {
		at = m.word(at)
	}
	mask := m.bytes(at, (words+7)/8)
	if mask == nil || size == 0 { // reflect has made it, or no collection has needed it yet
		for at := start; at < o.end(); at += wordSize {
			if m.isAllocated(m.word(at)) {
				m.mark(at)
			}
		}
		return
	}
	for ; start+size <= o.end(); start += size {
		m.markWords(start, mask, words, m.mark)
	}
}

// isAllocated reports whether a word that may be anything could be a pointer to an object.
func (m *pointerMaps) isAllocated(word uint64) bool {
	o, found := m.objectAt(word)
	if !found {
		return false
	}
	flags := m.bytes(m.get(o.record, m.allocBits)+o.index/8, 1)
	return o.index < m.get(o.record, m.freeIndex) || flags != nil && flags[0]>>(o.index%8)&1 != 0
}
