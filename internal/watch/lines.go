package watch

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"example.com/hotpath/internal/trend"
)

// A place is a line of source.
type place struct {
	file string
	line int
}

// A line is a place with its series.
type line struct {
	site
	series trend.Series
	grain  float64
}

// A lineSet follows one quantity for the lines that have had the most of it.
type lineSet struct {
	lines map[place]*line
	blank trend.Series // of a line that has never had any
	total float64
	seen  int // lines in the latest profile
}

// add adds a reading to each line.
func (s *lineSet) add(at time.Duration, stacks *stackReader, of measure) {
	const mostLines = 40

	amounts := amountsOf(stacks, of, s.seen)
	s.seen, s.total = len(amounts), 0
	for _, a := range amounts {
		s.total += a.level
	}
	if s.lines == nil {
		s.lines = map[place]*line{}
	}
	// A line is kept by its peak, so that a sawtooth is not forgotten in its trough.
	peaks := map[place]float64{}
	for where, l := range s.lines {
		peaks[where] = l.series.Peak()
	}
	for where, a := range amounts {
		if a.level > peaks[where] {
			peaks[where] = a.level
		}
	}
	ranked := slices.SortedFunc(maps.Keys(peaks), func(a, b place) int {
		return cmp.Or(cmp.Compare(peaks[b], peaks[a]), cmp.Compare(a.line, b.line), cmp.Compare(a.file, b.file))
	})
	for rank, where := range ranked {
		if rank < mostLines {
			s.follow(where, at, amounts[where], stacks)
		} else {
			delete(s.lines, where)
		}
	}
	s.blank.Add(trend.Reading{Time: at})
}

func (s *lineSet) follow(where place, at time.Duration, a amount, stacks *stackReader) {
	l := s.lines[where]
	if l == nil {
		l = &line{site: stacks.siteOf(a.heaviest), series: s.blank.Fork(a.freed)}
		s.lines[place{l.File, l.Line}] = l
	} else if a.level > l.series.Peak() {
		l.site = stacks.siteOf(a.heaviest)
	}
	if a.level > 0 {
		l.grain = a.variance / a.level
	}
	if a.level > l.series.Peak() && a.most <= a.level/2 {
		l.callers = nil // no one stack speaks for the line
	}
	l.series.Add(trend.Reading{Time: at, Level: a.level, Freed: a.freed, Grain: l.grain})
}
