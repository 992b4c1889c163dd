package snapshot

import (
	"fmt"
	"path"
	"slices"

	"example.com/hotpath/internal/profile"
)

// A Line is a position in the source. A frame is one or more, the innermost
// inlined call first. It has no address, so that it is the same in every process,
// and in the next build if its code has not moved.
type Line struct {
	Function, File  string
	Line, StartLine int64
}

// A Table has the values of each distinct stack of a profile. A stack includes the sample's labels.
type Table struct {
	IDs []uint64 // of each row's stack

	width    int
	values   []int64
	profile  *profile.Profile
	samples  []int    // for each row, one that has its stack
	frameIDs []uint64 // for each location
}

// NewTable takes the values of p as they are.
func NewTable(kind Kind, p *profile.Profile) (*Table, error) {
	var columns []int
	for _, want := range kind.Header().SampleTypes {
		column := slices.Index(p.SampleTypes, want)
		if column < 0 {
			return nil, fmt.Errorf("the %v profile has no %v, so it is not Go's", kind, want)
		}
		columns = append(columns, column)
	}

	most := p.Samples.Len()
	t := &Table{width: len(columns), profile: p}
	t.IDs, t.samples, t.values = make([]uint64, 0, most), make([]int, 0, most), make([]int64, 0, most*t.width)
	t.identifyFrames()
	labelIDs := identifyLabels(p.LabelSets)
	rows := make(map[uint64]int, most)
	var stack []profile.LocationID
	var content identity
	for i := range most {
		content = append(content[:0], stackDomain).number(labelIDs[p.Samples.Labels(i)])
		stack = p.Samples.Stack(i, stack)
		for _, frame := range stack {
			content = content.number(t.frameIDs[frame])
		}
		id := content.sum()
		row, known := rows[id]
		if !known {
			row, rows[id] = len(t.IDs), len(t.IDs)
			t.IDs, t.samples, t.values = append(t.IDs, id), append(t.samples, i), append(t.values, make([]int64, t.width)...)
		}
		for c, column := range columns {
			value, sum := p.Samples.Value(i, column), &t.Values(row)[c]
			*sum += value
			if value < 0 || *sum < 0 {
				return nil, fmt.Errorf("the %v profile has a value that is negative or too large", kind)
			}
		}
	}
	return t, nil
}

func (t *Table) identifyFrames() {
	var content identity
	functionIDs := make([]uint64, len(t.profile.Functions))
	for i, f := range t.profile.Functions {
		content = append(content[:0], functionDomain).text(f.Name).text(f.File).number(uint64(f.StartLine))
		functionIDs[i] = content.sum()
	}
	t.frameIDs = make([]uint64, len(t.profile.Locations))
	for i := range t.profile.Locations {
		location := &t.profile.Locations[i]
		content = append(content[:0], frameDomain)
		for _, line := range location.Lines {
			content = content.number(functionIDs[line.Function]).number(uint64(line.Line))
		}
		if len(location.Lines) == 0 {
			content = content.number(identity{functionDomain}.text(t.standIn(location)).text("").number(0).sum()).number(0)
		}
		t.frameIDs[i] = content.sum()
	}
}

func identifyLabels(sets []profile.LabelSet) []uint64 {
	ids := make([]uint64, len(sets))
	var content identity
	for i, set := range sets {
		content = append(content[:0], labelsDomain)
		for _, label := range set {
			content = content.text(label.Key).text(label.Text).number(uint64(label.Number)).text(label.Unit)
		}
		ids[i] = content.sum()
	}
	return ids
}

// standIn names code without symbols as pprof's reports do.
func (t *Table) standIn(location *profile.Location) string {
	if file := t.profile.MappedFile(location); file != "" {
		return "[" + path.Base(file) + "]"
	}
	return "<unknown>"
}

// Values returns those of a row, one for each sample type of the kind.
func (t *Table) Values(row int) []int64 { return t.values[row*t.width:][:t.width] }

// Labels returns those of a row's stack.
func (t *Table) Labels(row int) profile.LabelSet {
	return t.profile.LabelSets[t.profile.Samples.Labels(t.samples[row])]
}

// Frames returns the stack of a row, leaf first, reusing buffer.
func (t *Table) Frames(row int, buffer []profile.LocationID) []profile.LocationID {
	return t.profile.Samples.Stack(t.samples[row], buffer)
}

// FrameID is the same for frames with equal lines.
func (t *Table) FrameID(frame profile.LocationID) uint64 { return t.frameIDs[frame] }

// Lines returns those of a frame. There is at least one.
func (t *Table) Lines(frame profile.LocationID) []Line {
	location := &t.profile.Locations[frame]
	if len(location.Lines) == 0 {
		return []Line{{Function: t.standIn(location)}}
	}
	lines := make([]Line, len(location.Lines))
	for i, line := range location.Lines {
		f := &t.profile.Functions[line.Function]
		lines[i] = Line{f.Name, f.File, line.Line, f.StartLine}
	}
	return lines
}

// dropZeros drops the rows that say nothing. Most of a heap profile is those:
// stacks that allocated once, long ago.
func (t *Table) dropZeros() {
	kept := 0
	for row := range t.IDs {
		if slices.Max(t.Values(row)) > 0 {
			t.IDs[kept], t.samples[kept] = t.IDs[row], t.samples[row]
			copy(t.Values(kept), t.Values(row))
			kept++
		}
	}
	t.IDs, t.samples, t.values = t.IDs[:kept], t.samples[:kept], t.values[:kept*t.width]
}

func (t *Table) totals() (totals [MaxWidth]int64, ok bool) {
	for i, value := range t.values {
		totals[i%t.width] += value
		if totals[i%t.width] < 0 {
			return totals, false
		}
	}
	return totals, true
}
