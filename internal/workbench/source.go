package workbench

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"example.com/hotpath/internal/calltree"
	"example.com/hotpath/internal/profile"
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

// Source lists the selected function. A file that has changed since comes with a
// warning or, with onlyUnchanged, not at all.
func (w *Workbench) Source(q Query, onlyUnchanged bool) (*Listing, error) {
	r, err := w.findRoutine(q)
	if err != nil {
		return nil, err
	}
	l, sums := r.tally()
	file, err := w.open(r.function)
	if err != nil {
		l.Missing = clip(err.Error(), longestName)
	}
	if l.Unaligned = r.subject.compares && !w.isAligned(r, file, sums); l.Unaligned {
		maps.DeleteFunc(sums, func(_ int, sum calltree.Sum) bool { return sum.Cum.Value == 0 })
	}
	numbers := slices.Sorted(maps.Keys(sums))
	if file != nil {
		if drift := file.Drift(r.function.Name, int(r.function.StartLine), numbers); drift != "" && onlyUnchanged {
			file, l.Missing = nil, clip("the file at hand is not the one that was profiled ("+drift+")", longestName)
		} else if drift != "" {
			l.Warnings = append(l.Warnings, clip("this is not the source that was profiled ("+drift+"), so costs may stand beside the wrong lines", longestName))
		}
	}
	if file != nil {
		l.Path, numbers = file.Path, window(file, r.function, numbers)
	}
	const mostLines = 3000
	if len(numbers) > mostLines {
		l.Warnings = append(l.Warnings, fmt.Sprintf("the function has %d lines; only the costliest %d are listed", len(numbers), mostLines))
		slices.SortStableFunc(numbers, func(a, b int) int { return cmp.Compare(sums[b].Cum.Size, sums[a].Cum.Size) })
		numbers = slices.Sorted(slices.Values(numbers[:mostLines]))
	}
	l.Lines = highlight(file, r.function, numbers)
	for i := range l.Lines {
		line := &l.Lines[i]
		if line.Flat, line.Cum = r.amount(sums[line.Number].Flat), r.amount(sums[line.Number].Cum); l.Unaligned {
			line.Flat, line.Cum = Amount{Value: line.Flat.Value}, Amount{Value: line.Cum.Value}
		}
	}
	return l, nil
}

// tally starts a listing, and returns the sum of each line that has one.
func (r routine) tally() (*Listing, map[int]calltree.Sum) {
	l := &Listing{Measure: r.measure()}
	var flat calltree.Cost
	sums, elsewhere := map[int]calltree.Sum{}, false
	for id, sum := range r.sums() {
		if !r.chosen[id] || sum.Cum.Size == 0 {
			continue
		}
		flat.Add(sum.Flat)
		// The base may have been built in another folder.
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
	return l, sums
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
	if first, last := file.Extent(hintOf(f)); last > 0 {
		add(first, last)
	} else {
		for _, number := range sampled {
			if number > 0 {
				add(number-margin, number+margin)
			}
		}
	}
	slices.Sort(numbers)
	return slices.Compact(numbers)
}
