package listing

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"example.com/hotpath/internal/gocode/srcfile"
	"example.com/hotpath/internal/pprof/report"
	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/profile/query"
)

// A Routine is the part of a function that lies in one source file.
type Routine struct {
	Name string
	File string // as reports show it; "" if the profile does not say
	report.Cost
	Lines []Line
	Err   error // why there is no source

	recordedFile string // as the profile has it
	spots        []*spot
	account      account
}

// A Line is a line of source.
type Line struct {
	Number int
	Text   string
	report.Cost
}

// A spot is a place in a routine that has samples. One line is several spots if
// it is in several builds or binaries, or if columns are shown.
type spot struct {
	spotKey
	report.Cost
	account account
}

type spotKey struct {
	routine                 *Routine
	startLine, line, column int64
	binary                  string
}

// A routineTable has the routines of the functions that a listing is about.
type routineTable struct {
	*tally
	byFunction []*Routine // nil for the functions that are not wanted
	byName     map[[2]string]*Routine
	spots      map[spotKey]*spot
}

// findRoutines returns the wanted functions that have samples, by name and file.
// If wantUnnamed is set, addresses with no function make a routine with no name.
func findRoutines(v *query.View, wanted func(profile.FunctionID) bool, wantUnnamed bool) (*routineTable, []*Routine) {
	t := &routineTable{
		tally: newTally(v), byFunction: make([]*Routine, len(v.Functions)),
		byName: map[[2]string]*Routine{}, spots: map[spotKey]*spot{},
	}
	for id := range v.Functions {
		if wanted(profile.FunctionID(id)) {
			t.byFunction[id] = t.routine(&v.Functions[id])
		}
	}
	t.postLocations(wantUnnamed)
	t.sum()
	if v.Options.DropNegative {
		// A routine's total must not hold what its lines no longer show.
		clear(t.postings)
		t.postLocations(wantUnnamed)
		t.sum()
	}
	routines := slices.DeleteFunc(slices.Collect(maps.Values(t.byName)), func(r *Routine) bool {
		r.spots = slices.DeleteFunc(r.spots, func(s *spot) bool { return isZero(s.Cost) })
		return len(r.spots) == 0
	})
	slices.SortFunc(routines, func(a, b *Routine) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.File, b.File))
	})
	return t, routines
}

func (t *routineTable) routine(f *profile.Function) *Routine {
	file := srcfile.TrimPath(f.File, t.view.Options.TrimPath, t.view.Options.SourcePath)
	if file != "" {
		file = filepath.Clean(file)
	}
	r := t.byName[[2]string{f.Name, file}]
	if r == nil {
		r = &Routine{Name: f.Name, File: file, recordedFile: f.File}
		r.account = t.open(&r.Cost)
		t.byName[[2]string{f.Name, file}] = r
	}
	return r
}

func (t *routineTable) postLocations(wantUnnamed bool) {
	v := t.view
	for id := range v.Locations {
		loc := &v.Locations[id]
		if len(loc.Lines) == 0 && wantUnnamed {
			t.postSpot(id, spotKey{routine: t.routine(&profile.Function{}), binary: v.MappedFile(loc)}, true)
		}
		for depth, line := range loc.Lines {
			if r := t.byFunction[line.Function]; r != nil {
				key := spotKey{r, v.Functions[line.Function].StartLine, line.Line, 0, v.MappedFile(loc)}
				if v.Options.ShowColumns {
					key.column = line.Column
				}
				t.postSpot(id, key, depth == 0)
			}
		}
	}
}

func (t *routineTable) postSpot(location int, key spotKey, flat bool) {
	s := t.spots[key]
	if s == nil {
		s = &spot{spotKey: key}
		s.account = t.open(&s.Cost)
		t.spots[key] = s
		key.routine.spots = append(key.routine.spots, s)
	}
	if !isDropped(t.view, s.Cost) {
		t.post(location, s.account, flat)
		t.post(location, key.routine.account, flat)
	}
}

// margin is how many lines of context a listing shows.
const margin = 5

// window returns the lines to show: from the function's start to a little past
// its last sample.
func (r *Routine) window() (first, last int) {
	for i, s := range r.spots {
		start := int(cmp.Or(s.startLine, s.line-margin))
		if i == 0 || start < first {
			first = start
		}
		last = max(last, int(s.line)+margin)
	}
	return max(first, 1), last
}

// lineCosts returns the cost of each line that has one.
func (r *Routine) lineCosts() map[int]report.Cost {
	costs := make(map[int]report.Cost, len(r.spots))
	for _, s := range r.spots {
		cost := costs[int(s.line)]
		cost.Flat.Add(s.Flat)
		cost.Cum.Add(s.Cum)
		costs[int(s.line)] = cost
	}
	return costs
}

// A reader opens the source of routines, and warns once of each changed file.
type reader struct {
	finder   *srcfile.Finder
	changed  map[*srcfile.File]bool
	warnings []string
}

func newReader(finder *srcfile.Finder) *reader {
	return &reader{finder: finder, changed: map[*srcfile.File]bool{}}
}

func (rd *reader) open(r *Routine) (*srcfile.File, error) {
	file, err := rd.finder.Open(r.recordedFile, srcfile.Hint{Function: r.Name, StartLine: int(r.spots[0].startLine)})
	if err != nil || rd.changed[file] {
		return file, err
	}
	// A merge or a comparison can hold the function as several builds had it.
	sampled := map[int64][]int{}
	for _, s := range r.spots {
		sampled[s.startLine] = append(sampled[s.startLine], int(s.line))
	}
	for _, start := range slices.Sorted(maps.Keys(sampled)) {
		slices.Sort(sampled[start])
		if drift := file.Drift(r.Name, int(start), sampled[start]); drift != "" {
			rd.changed[file] = true
			rd.warnings = append(rd.warnings, fmt.Sprintf(
				"%s is not the source that was profiled (%s), so costs may stand beside the wrong lines", file.Path, drift))
			break
		}
	}
	return file, nil
}
