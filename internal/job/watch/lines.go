package watch

import (
	"cmp"
	"hash/maphash"
	"maps"
	"slices"
	"time"

	"example.com/hotpath/internal/attribute"
	"example.com/hotpath/internal/job/watch/trend"
)

// A place is a line of source.
type place struct {
	file string
	line int
}

// A line is a place with its series.
type line struct {
	attribute.Stack
	series trend.Series
	grain  float64
	copies copies
}

// A lineSet follows one quantity for the lines that have had the most of it.
type lineSet struct {
	lines     map[place]*line
	blank     trend.Series // of a line that has never had any
	total     float64
	seen      int     // lines in the latest profile
	allocated float64 // by all lines, ever
	// others has the latest levels of the lines that are not followed, lest one seem to
	// have grown from nothing when it is. A place would keep its profile alive.
	others map[uint64]float64
	seed   maphash.Seed
}

// add adds a reading to each line. forced says that no allocation began the collection that it shows.
func (s *lineSet) add(at time.Duration, stacks *attribute.LineReader, of measure, forced bool) {
	const mostLines = 40

	amounts := amountsOf(stacks, of, s.seen)
	before := s.allocated
	s.seen, s.total, s.allocated = len(amounts.sums), 0, 0
	for _, a := range amounts.sums {
		s.total, s.allocated = s.total+a.level, s.allocated+a.level+a.freed
	}
	// A collection begins at an allocation, so each byte had the same chance of that.
	chance := 0.0
	if !forced && s.allocated > before {
		chance = 1 / (s.allocated - before)
	}
	if s.lines == nil {
		s.lines, s.seed = map[place]*line{}, maphash.MakeSeed()
	}
	// A line is kept by its peak, so that a sawtooth is not forgotten in its trough.
	peaks := map[place]float64{}
	for where, l := range s.lines {
		peaks[where] = l.series.Peak()
	}
	for where, n := range amounts.index {
		if level := amounts.sums[n].level; level > peaks[where] {
			peaks[where] = level
		}
	}
	ranked := slices.SortedFunc(maps.Keys(peaks), func(a, b place) int {
		return cmp.Or(cmp.Compare(peaks[b], peaks[a]), cmp.Compare(a.line, b.line), cmp.Compare(a.file, b.file))
	})
	others := map[uint64]float64{}
	for rank, where := range ranked {
		if rank < mostLines {
			s.follow(where, at, amounts.at(where), stacks, chance)
		} else {
			delete(s.lines, where)
			others[maphash.Comparable(s.seed, where)] = amounts.at(where).level
		}
	}
	s.others = others
	s.blank.Add(trend.Reading{Time: at})
}

func (s *lineSet) follow(where place, at time.Duration, a amount, stacks *attribute.LineReader, chance float64) {
	l := s.lines[where]
	if l == nil {
		l = &line{
			Stack: stacks.StackOf(a.heaviest), series: s.blank.Fork(s.others[maphash.Comparable(s.seed, where)], a.freed),
		}
		s.lines[place{l.File, l.Line}] = l
	} else if a.level > l.series.Peak() {
		l.Stack = stacks.StackOf(a.heaviest)
	}
	outgrown := l.copies.outgrown(a, chance)
	s.total -= outgrown
	if a.level > 0 {
		l.grain = a.variance / a.level
	}
	if a.level > l.series.Peak() && a.most <= a.level/2 {
		l.Callers = nil // no one stack speaks for the line
	}
	l.series.Add(trend.Reading{Time: at, Level: a.level - outgrown, Freed: a.freed + outgrown, Grain: l.grain})
}
