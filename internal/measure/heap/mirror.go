package heap

import (
	"cmp"
	"encoding/binary"
	"math/bits"
	"slices"
	"sort"

	"example.com/hotpath/internal/profile/memory"
)

const (
	wordSize = 8
	pageSize = 4096
)

// A mirror is a sparse copy of the memory of a process. What was not copied reads as zeros.
// It lies outside our own heap, so that closing it gives it back at once.
type mirror struct {
	regions []*region // in order
	last    *region   // the one that was last found
	wanted  uint64    // bytes that the next fetch will copy
}

// A region is some adjacent mappings. Its slices are made when it is first used.
type region struct {
	start, size uint64
	data        []byte
	// pointers has a bit for each word that is a pointer which the walk has yet to follow.
	pointers []byte
	pages    []pageState
	spans    []uint32 // by page: one more than the index of its span
}

type pageState uint8

const (
	pageAbsent pageState = iota
	pageWanted
	pageCopied
)

// add makes room for the mappings that keep accepts. Of a region that is there, it keeps the memory
// if that is large enough, and forgets the content.
func (m *mirror) add(mappings []memory.Mapping, keep func(memory.Mapping) bool) {
	var added []*region
	for _, mapping := range mappings {
		if !keep(mapping) {
			continue
		}
		if last := len(added) - 1; last < 0 || added[last].start+added[last].size != mapping.Start {
			added = append(added, &region{start: mapping.Start})
		}
		r := added[len(added)-1]
		r.size = mapping.Limit - r.start
	}
	m.regions = slices.DeleteFunc(m.regions, func(old *region) bool {
		i := slices.IndexFunc(added, func(r *region) bool {
			return r.start < old.start+old.size && old.start < r.start+r.size
		})
		if i >= 0 && added[i].start == old.start && added[i].size <= uint64(len(old.data)) {
			added[i].data, added[i].pointers = old.data, old.pointers
		} else if i >= 0 {
			old.release()
		}
		return i >= 0
	})
	m.regions, m.last, m.wanted = append(m.regions, added...), nil, 0
	slices.SortFunc(m.regions, func(a, b *region) int { return cmp.Compare(a.start, b.start) })
}

func (r *region) release() {
	release(r.data)
	release(r.pointers)
}

func (m *mirror) close() {
	for _, r := range m.regions {
		r.release()
	}
	*m = mirror{}
}

func (m *mirror) mapped(address uint64) *region {
	if r := m.last; r != nil && address-r.start < r.size {
		return r
	}
	i := sort.Search(len(m.regions), func(i int) bool { return m.regions[i].start > address })
	if i == 0 || address-m.regions[i-1].start >= m.regions[i-1].size {
		return nil
	}
	m.last = m.regions[i-1]
	return m.last
}

// find returns the region in use that has an address, or nil, and the offset there.
func (m *mirror) find(address uint64) (*region, uint64) {
	if r := m.mapped(address); r != nil && r.pages != nil {
		return r, address - r.start
	}
	return nil, 0
}

// use returns the region of a range of addresses, or nil, and the pages there from first up to end.
func (m *mirror) use(address, size uint64) (r *region, first, end uint64) {
	if r = m.mapped(address); r == nil || size == 0 {
		return nil, 0, 0
	}
	if r.pages == nil {
		r.pages, r.spans = make([]pageState, r.size/pageSize), make([]uint32, r.size/pageSize)
	}
	offset := address - r.start
	return r, offset / pageSize, (offset + min(size, r.size-offset) + pageSize - 1) / pageSize
}

// want asks the next fetch for a range of addresses.
func (m *mirror) want(address, size uint64) {
	r, first, end := m.use(address, size)
	for page := first; page < end; page++ {
		if r.pages[page] == pageAbsent {
			r.pages[page] = pageWanted
			m.wanted += pageSize
		}
	}
}

// A transfer is a range of addresses in the process, and the place for its copy.
type transfer struct {
	from uint64
	to   []byte
}

// fetch copies what is wanted.
func (m *mirror) fetch(pid int) (err error) {
	var transfers []transfer
	for _, r := range m.regions {
		if r.pages != nil && r.data == nil {
			const growth = 256 << 20
			if r.data, err = reserve(r.size + growth); err == nil {
				r.pointers, err = reserve((r.size+growth)/wordSize/8 + wordSize)
			}
			if err != nil {
				return err
			}
		}
		var bytes uint64
		for page := 0; page < len(r.pages); page++ {
			first := page
			for ; page < len(r.pages) && r.pages[page] == pageWanted; page++ {
				r.pages[page] = pageCopied
			}
			if page > first {
				bytes += uint64(page-first) * pageSize
				transfers = append(transfers, transfer{r.start + uint64(first)*pageSize, r.data[first*pageSize : page*pageSize]})
			}
		}
		if bytes > r.size/10*9 { // or else they would waste room
			preferHugePages(r.data[:r.size])
		}
	}
	m.wanted = 0
	return copyFrom(pid, transfers)
}

// bytes returns a range of the copy, or nil if that begins or ends in what was not copied.
func (m *mirror) bytes(address, size uint64) []byte {
	r, offset := m.find(address)
	if r == nil || size == 0 || size > r.size-offset {
		return nil
	}
	if r.pages[offset/pageSize] != pageCopied || r.pages[(offset+size-1)/pageSize] != pageCopied {
		return nil
	}
	return r.data[offset : offset+size]
}

func (m *mirror) word(address uint64) uint64 {
	if b := m.bytes(address, wordSize); b != nil {
		return binary.LittleEndian.Uint64(b)
	}
	return 0
}

// get returns the number or pointer in a field of the struct at base. Of a slice, that is its array.
func (m *mirror) get(base uint64, f field) uint64 {
	var value [wordSize]byte
	copy(value[:], m.bytes(base+f.offset, min(f.size, wordSize)))
	return binary.LittleEndian.Uint64(value[:])
}

// elements returns the words of the slice in a field of the struct at base.
func (m *mirror) elements(base uint64, f field) (words []uint64) {
	data := m.bytes(m.get(base, f), wordSize*m.word(base+f.offset+wordSize))
	for word := range slices.Chunk(data, wordSize) {
		words = append(words, binary.LittleEndian.Uint64(word))
	}
	return words
}

// mark notes that a word is a pointer.
func (m *mirror) mark(address uint64) {
	if r, offset := m.find(address); r != nil {
		r.pointers[offset/wordSize/8] |= 1 << (offset / wordSize % 8)
	}
}

// take returns the pointer at an address, but only once. It is 0 if the word is no pointer.
func (m *mirror) take(address uint64) uint64 {
	r, offset := m.find(address)
	if r == nil || offset%wordSize != 0 {
		return 0
	}
	flags, bit := &r.pointers[offset/wordSize/8], byte(1)<<(offset/wordSize%8)
	if *flags&bit == 0 {
		return 0
	}
	*flags &^= bit
	return binary.LittleEndian.Uint64(r.data[offset:])
}

// nextPointer returns the first address from start up to end that has a pointer to take, or else end.
func (m *mirror) nextPointer(start, end uint64) uint64 {
	r, offset := m.find(start)
	if r == nil {
		return end
	}
	last := min(end-r.start, r.size) / wordSize
	for word := offset / wordSize; word < last; word = word&^7 + 64 {
		if flags := binary.LittleEndian.Uint64(r.pointers[word/8:]) >> (word % 8); flags != 0 {
			return min(end, r.start+(word+uint64(bits.TrailingZeros64(flags)))*wordSize)
		}
	}
	return end
}
