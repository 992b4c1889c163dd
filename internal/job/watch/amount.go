package watch

import (
	"math"

	"example.com/hotpath/internal/attribute"
	"example.com/hotpath/internal/profile"
)

// An amount is what the samples of one profile have at a line.
type amount struct {
	level, freed, variance float64
	blocks                 []blockCount // its large objects

	heaviest int // sample
	most     float64
}

// A measure returns the amount of one sample.
type measure func(sample int) amount

// measureHeap measures the memory in use.
func measureHeap(p *profile.Profile) measure {
	allocated, objects, inUse := p.TypeIndex("alloc_space"), p.TypeIndex("inuse_objects"), p.TypeIndex("inuse_space")
	blocksOf := measureBlocks(p)
	return func(i int) amount {
		a := amount{level: float64(max(0, p.Samples.Value(i, inUse))), blocks: blocksOf(i)}
		if allocated >= 0 {
			a.freed = float64(p.Samples.Value(i, allocated)) - a.level
		}
		if objects < 0 || a.level == 0 {
			return a
		}
		count := max(1, p.Samples.Value(i, objects))
		size := a.level / float64(count)
		if p.Period > 1 { // an object is sampled with the chance 1-exp(-size/period), so large ones are counted exactly
			a.variance = a.level * size / math.Expm1(size/float64(p.Period))
		}
		return a
	}
}

// measureGoroutines counts them. Those that serve requests come and go by chance.
func measureGoroutines(p *profile.Profile) measure {
	column := p.TypeIndex("goroutine")
	return func(i int) amount {
		count := float64(max(0, p.Samples.Value(i, column)))
		return amount{level: count, variance: count}
	}
}

// amounts has the sum of a profile's samples for each line.
type amounts struct {
	index map[place]int
	sums  []amount
}

// amountsOf sums the samples by line, of which it expects about so many.
func amountsOf(stacks *attribute.LineReader, of measure, lines int) amounts {
	all := amounts{make(map[place]int, lines), make([]amount, 0, lines)}
	for i := range stacks.Samples.Len() {
		file, line := stacks.LineOf(i)
		n, ok := all.index[place{file, line}]
		if !ok {
			n = len(all.sums)
			all.index[place{file, line}], all.sums = n, append(all.sums, amount{})
		}
		a, one := &all.sums[n], of(i)
		a.level, a.freed, a.variance = a.level+one.level, a.freed+one.freed, a.variance+one.variance
		a.blocks = append(a.blocks, one.blocks...)
		if one.level > a.most {
			a.heaviest, a.most = i, one.level
		}
	}
	return all
}

func (all amounts) at(where place) amount {
	if n, ok := all.index[where]; ok {
		return all.sums[n]
	}
	return amount{}
}
