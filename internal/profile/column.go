package profile

// A column is a list that grows a block at a time. Appending to a slice would
// copy it again and again, and hold the old and the new copy at the peak.
type column[T any] struct {
	blocks []*[columnBlock]T
	size   int
	spare  []*[columnBlock]T // to fill before allocating more
}

const columnBlock = 1 << 10

func (c *column[T]) add(v T) {
	if c.size == len(c.blocks)*columnBlock {
		c.grow()
	}
	*c.at(c.size) = v
	c.size++
}

func (c *column[T]) grow() {
	if len(c.spare) > 0 {
		c.blocks, c.spare = append(c.blocks, c.spare[0]), c.spare[1:]
	} else {
		c.blocks = append(c.blocks, new([columnBlock]T))
	}
}

func (c *column[T]) at(i int) *T {
	return &c.blocks[uint(i)/columnBlock][uint(i)%columnBlock]
}

func (c *column[T]) slice() []T {
	all := make([]T, c.size)
	for i, block := range c.blocks {
		copy(all[i*columnBlock:], block[:])
	}
	return all
}

// A slab cuts many short slices from a few allocations.
type slab[T any] struct {
	free []T
}

func (s *slab[T]) clone(items []T) []T {
	if len(items) == 0 {
		return nil
	}
	if len(items) > len(s.free) {
		s.free = make([]T, max(len(items), columnBlock))
	}
	n := copy(s.free, items)
	cloned := s.free[:n:n]
	s.free = s.free[n:]
	return cloned
}
