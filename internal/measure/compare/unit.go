package compare

import (
	"slices"
	"strings"

	"golang.org/x/perf/benchfmt"
)

// The units of the testing package, and the one that hotpath adds.
const (
	Time   = "ns/op"
	CPU    = "cpu-ns/op"
	Bytes  = "B/op"
	Allocs = "allocs/op"
)

// The units of a whole process.
const (
	WallTime   = "wall-sec"
	CPUTime    = "cpu-sec" // the sum of the next two
	UserTime   = "user-sec"
	SystemTime = "system-sec"
	PeakBytes  = "peak-bytes"
)

// A Direction is the way in which a value improves.
type Direction int

// The directions.
const (
	Neither Direction = iota // it is not known
	Lower
	Higher
)

// A Unit is what a value measures.
type Unit struct {
	Name   string // as the input spells it
	Better Direction
	Exact  bool // one run gives its true value

	isGuess bool // only its "/op" suggests that less is better
}

// Units is what the "Unit" lines of benchmark text have declared.
type Units benchfmt.UnitMetadataMap

// ParseUnits reads the "Unit" lines among some lines.
func ParseUnits(lines []string) Units {
	reader := benchfmt.NewReader(strings.NewReader(strings.Join(lines, "\n")), "")
	for reader.Scan() {
	}
	return Units(reader.Units())
}

// Unit returns the unit of that name. Where nothing was declared, the name gives the direction.
func (u Units) Unit(name string) Unit {
	declared := func(key string) string {
		if metadata := benchfmt.UnitMetadataMap(u).Get(name, key); metadata != nil {
			return metadata.Value
		}
		return ""
	}
	unit := Unit{Name: name, Exact: declared("assume") == "exact"}
	quantity, per, _ := strings.Cut(name, "/")
	isCost := slices.Contains([]string{"ns", "us", "µs", "ms", "s", "sec", "B", "kB", "KB", "MB", "bytes", "allocs"}, lastWord(quantity))
	switch better := declared("better"); {
	case better == "higher", better == "" && slices.Contains([]string{"s", "sec", "ms", "us", "µs", "ns"}, per):
		unit.Better = Higher
	case better == "lower", better == "" && (isCost || per == "op"):
		unit.Better, unit.isGuess = Lower, better == "" && !isCost
	}
	return unit
}

func lastWord(quantity string) string { return quantity[strings.LastIndexAny(quantity, "-_")+1:] }

// IsCount reports whether the unit counts allocations, which the machine's speed leaves alone.
func (u Unit) IsCount() bool { return u.Name == Bytes || u.Name == Allocs }

// grain is the least difference that means anything. A few bytes an operation are
// a buffer that grew once, divided among the iterations.
func (u Unit) grain() float64 {
	switch {
	case u.Exact:
		return 0
	case u.Name == Bytes:
		return 8
	case u.Name == Allocs:
		return 0.5
	}
	return 0
}

// verdictOn judges a sure change, of which only the sign matters.
func (u Unit) verdictOn(change float64) Verdict {
	switch {
	case change == 0:
		return Same
	case u.Better == Neither:
		return Unsure
	case change > 0 == (u.Better == Higher):
		return Better
	}
	return Worse
}
