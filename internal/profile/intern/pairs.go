package intern

// Pairs gives the numbers 0, 1, 2 and so on to pairs of numbers in the order in
// which it first meets them. It keeps the pairs in its slots, and so needs
// no call to compare them, as an Index does. The zero value is ready for use.
type Pairs struct {
	slots []pairSlot // open addressing; the length is a power of two
	count uint32
}

type pairSlot struct {
	a, b uint32
	next uint32 // the pair's number plus one; zero in a free slot
}

// Number returns the number of the pair (a, b), and whether that is a new one.
func (p *Pairs) Number(a, b uint32) (number uint32, added bool) {
	if int(p.count)*2 >= len(p.slots) {
		p.grow()
	}
	s := p.find(a, b)
	if added = s.next == 0; added {
		p.count++
		*s = pairSlot{a, b, p.count}
	}
	return s.next - 1, added
}

func (p *Pairs) find(a, b uint32) *pairSlot {
	for i := uint(Hash(a).With(uint64(b) << 32)); ; i++ {
		if s := &p.slots[i&uint(len(p.slots)-1)]; s.a == a && s.b == b || s.next == 0 {
			return s
		}
	}
}

func (p *Pairs) grow() {
	old := p.slots
	p.slots = make([]pairSlot, max(256, 2*len(old)))
	for _, s := range old {
		if s.next != 0 {
			*p.find(s.a, s.b) = s
		}
	}
}
