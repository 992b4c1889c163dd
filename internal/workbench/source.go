package workbench

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"example.com/hotpath/internal/calltree"
	"example.com/hotpath/internal/funcname"
	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/query"
	"example.com/hotpath/internal/report"
	"example.com/hotpath/internal/source"
)

// A Listing is a function's source, with the cost of each line.
type Listing struct {
	Measure Measure `json:"measure"`
	Row
	Path    string `json:"path,omitempty"`    // of the file that was read
	Missing string `json:"missing,omitempty"` // why there is none
	Lines   []Line `json:"lines"`
	// Unaligned says that the base was built from other source, so that lines have no Before.
	Unaligned bool     `json:"unaligned,omitempty"`
	Warnings  []string `json:"warnings,omitempty"`
}

// A routine is the function that a query asks to see, in one file.
type routine struct {
	shot
	name     string
	function *profile.Function // nil for addresses without a name
	chosen   []bool            // its lines, by node
}

// findRoutine takes the selected function, or the costliest one in the selected
// file or package, or else the costliest that is in focus or the user's own.
func (w *Workbench) findRoutine(q Query) (routine, error) {
	q.Granularity, q.ShowColumns, q.Line = query.Lines, false, 0
	s, err := w.shoot(q, "")
	if err != nil {
		return routine{}, err
	}
	best, err := s.costliest()
	if err != nil {
		return routine{}, err
	}
	s.Selected = s.names.id(best)
	r := routine{s, s.Selected, nil, s.selected()}
	// Several files may have a function of that name, and in a comparison each build has its own.
	var most calltree.Cost
	for id, isChosen := range r.chosen {
		if cum := s.sums()[id].Cum; isChosen && cmp.Or(cmp.Compare(abs(cum.Value), abs(most.Value)), cmp.Compare(cum.Size, most.Size)) > 0 {
			most, r.function = cum, s.function(report.NodeID(id))
		}
	}
	return r, nil
}

// costliest returns a line of the function to show.
func (s shot) costliest() (best report.NodeID, err error) {
	focus, _ := regexp.Compile(s.Focus) // the scene has checked it
	rank := func(id report.NodeID) int {
		f := cmp.Or(s.function(id), &profile.Function{})
		switch {
		case s.Selected != "" && s.names.id(id) == s.Selected:
			return 4
		case s.Selected != "" && (s.nodes.Node(id).File == s.Selected || funcname.Package(f.Name, f.File) == s.Selected):
			return 3
		case s.Selected != "":
			return 0
		case s.Focus != "" && focus.MatchString(f.Name):
			return 3
		case s.names.isOwn(f.Name, f.File):
			return 2
		}
		return 1
	}
	var bestScore [3]int64
	for id, sum := range s.sums() {
		if sum.Cum.Size == 0 {
			continue
		}
		if score := [3]int64{int64(rank(report.NodeID(id))), sum.Flat.Size, sum.Cum.Size}; slices.Compare(score[:], bestScore[:]) > 0 {
			best, bestScore = report.NodeID(id), score
		}
	}
	switch {
	case bestScore[0] > 0:
		return best, nil
	case s.Selected != "":
		return 0, fmt.Errorf("%s has no %s here; select another function, or change the filters or the profile", funcname.Short(s.Selected), s.view.Type().Name)
	}
	return 0, errors.New("no function has a cost here; change the filters or the profile")
}

// open reads the file of a function, if there is reason to trust the profile in that.
func (w *Workbench) open(f *profile.Function) (*source.File, error) {
	if f == nil || f.File == "" {
		return nil, errors.New("the profile does not say which file has this function")
	}
	file, err := w.finder.Open(f.File, hintOf(f))
	if err == nil && !w.finder.Vouches(file, hintOf(f)) {
		return nil, fmt.Errorf("%s is outside this project, and is not Go source that has the function", f.File)
	}
	return file, err
}

func hintOf(f *profile.Function) source.Hint {
	return source.Hint{Function: f.Name, StartLine: int(f.StartLine)}
}

// Source lists the selected function.
func (w *Workbench) Source(q Query) (*Listing, error) {
	r, err := w.findRoutine(q)
	if err != nil {
		return nil, err
	}
	l := &Listing{Measure: r.measure()}
	var flat calltree.Cost
	sums, elsewhere := map[int]calltree.Sum{}, false
	for id, sum := range r.sums() {
		if !r.chosen[id] || sum.Cum.Size == 0 {
			continue
		}
		flat.Add(sum.Flat)
		f := cmp.Or(r.scene.function(report.NodeID(id)), &profile.Function{})
		if r.function != nil && f.File != r.function.File && (sum.Cum.Value != 0 || lastElements(f.File, 1) != lastElements(r.function.File, 1)) {
			elsewhere = true
			continue
		}
		number := int(r.nodes.Node(report.NodeID(id)).Line)
		line := sums[number]
		line.Flat.Add(sum.Flat)
		line.Cum.Add(sum.Cum)
		sums[number], l.Name = line, r.names.name(report.NodeID(id))
	}
	l.Flat, l.Cum = r.amount(flat), r.amount(r.Through(r.chosen))
	l.Name.Short, l.Name.Line = shortName(r.name), 0
	if elsewhere {
		l.Warnings = append(l.Warnings, "the function also has samples in another file, which count in its total but are not listed")
	}

	file, err := w.open(r.function)
	if err != nil {
		l.Missing = clip(err.Error(), longestName)
	} else {
		l.Path = file.Path
	}
	if l.Unaligned = r.subject.compares && !w.isAligned(r, file, sums); l.Unaligned {
		maps.DeleteFunc(sums, func(_ int, sum calltree.Sum) bool { return sum.Cum.Value == 0 })
	}
	numbers := slices.Sorted(maps.Keys(sums))
	if file != nil {
		if drift := file.Drift(r.function.Name, int(r.function.StartLine), numbers); drift != "" {
			l.Warnings = append(l.Warnings, clip("this is not the source that was profiled ("+drift+"), so costs may stand beside the wrong lines", longestName))
		}
		numbers = window(file, r.function, numbers)
	}
	const mostLines = 3000
	if len(numbers) > mostLines {
		l.Warnings = append(l.Warnings, fmt.Sprintf("the function has %d lines; only the costliest %d are listed", len(numbers), mostLines))
		slices.SortStableFunc(numbers, func(a, b int) int { return cmp.Compare(sums[b].Cum.Size, sums[a].Cum.Size) })
		numbers = slices.Sorted(slices.Values(numbers[:mostLines]))
	}
	l.Lines = highlight(file, numbers)
	for i := range l.Lines {
		line := &l.Lines[i]
		if line.Flat, line.Cum = r.amount(sums[line.Number].Flat), r.amount(sums[line.Number].Cum); l.Unaligned {
			line.Flat, line.Cum = Amount{Value: line.Flat.Value}, Amount{Value: line.Cum.Value}
		}
	}
	return l, nil
}

// isAligned reports whether the base's line numbers are those of the same text.
func (w *Workbench) isAligned(r routine, file *source.File, sums map[int]calltree.Sum) bool {
	if r.function == nil {
		return true
	}
	for _, f := range r.subject.Functions {
		if f.Name != r.function.Name {
			continue
		}
		before, after := w.before.checksums()[f.File], w.after.checksums()[r.function.File]
		if f.StartLine != r.function.StartLine || before != "" && after != "" && before != after {
			return false
		}
	}
	var sampled []int
	for _, number := range slices.Sorted(maps.Keys(sums)) {
		if sums[number].Cum.Before != 0 {
			sampled = append(sampled, number)
		}
	}
	return file == nil || file.Drift(r.function.Name, int(r.function.StartLine), sampled) == ""
}

// window adds the rest of the function to its sampled lines, or where its ends
// are not known, the lines around them.
func window(file *source.File, f *profile.Function, sampled []int) []int {
	const margin = 5
	numbers := slices.Clone(sampled)
	add := func(first, last int) {
		for number := max(1, first); number <= min(last, len(file.Lines)); number++ {
			numbers = append(numbers, number)
		}
	}
	first, last := file.Extent(hintOf(f))
	add(first, last)
	for _, number := range sampled {
		if number > 0 && (number < first || number > last) {
			add(number-margin, number+margin)
		}
	}
	slices.Sort(numbers)
	return slices.Compact(numbers)
}
