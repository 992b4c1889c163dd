package workbench

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"example.com/hotpath/internal/gocode/srcfile"
	"example.com/hotpath/internal/pprof/calltree"
	"example.com/hotpath/internal/pprof/report"
	"example.com/hotpath/internal/profile"
)

// A Listing is a function's source, with the cost of each line.
type Listing struct {
	Measure Measure `json:"measure"`
	Row
	Path    string `json:"path,omitempty"`    // of the file that was read
	OldPath string `json:"-"`                 // of the base's, if it has lines from that
	Missing string `json:"missing,omitempty"` // why there is none
	Lines   []Line `json:"lines"`             // one that only the base has comes where it was, with its old number negated
	// Unaligned says that the base may have been built from other source, so that lines have no Before.
	Unaligned bool     `json:"unaligned,omitempty"`
	Warnings  []string `json:"warnings,omitempty"`
}

// Source lists the selected function. It has no text unless that fits the profile.
func (w *Workbench) Source(q Query) (*Listing, error) {
	r, err := w.findRoutine(q)
	if err != nil {
		return nil, err
	}
	l, sums := r.tally()
	file, err := w.after.open(r.function)
	if err != nil {
		l.Missing = clip(err.Error(), longestName)
	}
	var c *counterpart
	if w.alignment != nil && r.function != nil {
		c = w.alignment.byPlace[placeOf(r.function)]
	}
	if l.Unaligned = c.isFolded() || r.subject.compares && w.before == nil && hasMoved(r); l.Unaligned {
		maps.DeleteFunc(sums, func(_ int, sum calltree.Sum) bool { return sum.Cum.Value == 0 })
	}
	numbers := slices.Sorted(maps.Keys(sums))
	firstKept, _ := slices.BinarySearch(numbers, 0)
	gone, numbers := numbers[:firstKept], numbers[firstKept:]
	if len(numbers) == 0 && c != nil && !c.isShared {
		file, l.Missing = nil, "" // the function may have gone too
	}
	if file != nil && file.Outdated() {
		l.Warnings = append(l.Warnings, "the file has changed since it was recorded; it is shown as it was")
	}
	if file != nil {
		drift := file.Drift(r.function.Name, int(r.function.StartLine), numbers)
		if drift == "" && file.Lacks(hintOf(r.function)) {
			drift = "it does not have the function"
		}
		if drift != "" {
			file, l.Missing = nil, clip("the file at hand is not the one that was profiled ("+drift+")", longestName)
		}
	}
	if file != nil {
		l.Path, numbers = file.Path, window(file, r.function, numbers)
	}
	const mostLines = 3000
	if len(numbers) > mostLines {
		l.Warnings = append(l.Warnings,
			fmt.Sprintf("the function has %d lines; only the costliest %d are listed", len(numbers), mostLines))
		slices.SortStableFunc(numbers, func(a, b int) int { return cmp.Compare(sums[b].Cum.Size, sums[a].Cum.Size) })
		numbers = slices.Sorted(slices.Values(numbers[:mostLines]))
	}
	l.Lines = highlight(file, r.function, numbers)
	w.addGone(l, c, gone[max(0, len(gone)-mostLines):])
	for i := range l.Lines {
		line := &l.Lines[i]
		line.Flat, line.Cum = r.amount(sums[line.Number].Flat), r.amount(sums[line.Number].Cum)
		if l.Unaligned {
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
		isOtherFile := r.function != nil && f.File != r.function.File
		if isOtherFile && (sum.Cum.Value != 0 || lastElements(f.File, 1) != lastElements(r.function.File, 1)) {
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
	l.Name.ID, l.Name.Short, l.Name.Line = r.name, shortName(r.name), 0
	if elsewhere {
		l.Warnings = append(l.Warnings,
			"the function also has samples in another file, which count in its total but are not listed")
	}
	return l, sums
}

// addGone puts each line that only the base has after the last one above it that has stayed.
func (w *Workbench) addGone(l *Listing, c *counterpart, negated []int) {
	var numbers []int
	for _, number := range slices.Backward(negated) {
		numbers = append(numbers, -number)
	}
	var old *srcfile.File
	var was *profile.Function
	if c != nil && len(numbers) > 0 {
		old, was = w.before.exactText(c.was.File, hintOf(&c.was)), &c.was
	} else {
		c = &counterpart{filePair: new(filePair)}
	}
	if old != nil {
		l.OldPath = old.Path
	}
	for _, line := range highlight(old, was, numbers) {
		at := 0
		for above := line.Number - 1; c.old != nil && above > 0 && above < len(c.old.Lines); above-- {
			if now, stays := c.moved[above]; stays {
				at = 1 + slices.IndexFunc(l.Lines, func(other Line) bool { return other.Number == now })
				break
			}
		}
		for at < len(l.Lines) && l.Lines[at].Number < 0 {
			at++
		}
		line.Number = -line.Number
		l.Lines = slices.Insert(l.Lines, at, line)
	}
}

// hasMoved reports whether a file that holds both sides of a comparison has the function on two lines.
func hasMoved(r routine) bool {
	return r.function != nil && slices.ContainsFunc(r.subject.Functions, func(f profile.Function) bool {
		return f.Name == r.function.Name && f.StartLine != r.function.StartLine
	})
}

// window adds the rest of the function to its sampled lines, or where its ends
// are not known, the lines around them.
func window(file *srcfile.File, f *profile.Function, sampled []int) []int {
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
