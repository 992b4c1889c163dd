package profile

import (
	"iter"
	"runtime"
)

// A Batch is some consecutive samples, laid out for a tight loop over one sample type.
type Batch struct {
	First  int // the number of its first sample
	Values []int64
	rows   []sampleRow
	stacks *stackStore
}

// Stack returns the call stack of the batch's sample i without copying it.
func (b *Batch) Stack(i int) Stack { return b.stacks.get(b.rows[i].stack) }

// Labels returns the label set of the batch's sample i.
func (b *Batch) Labels(i int) LabelSetID { return b.rows[i].labels }

// Batches yields all the samples in order. Each batch is read-only, and valid
// until the next. This takes a fraction of the time of asking for them one by one.
func (s *Samples) Batches(sampleType int) iter.Seq[*Batch] {
	return func(yield func(*Batch) bool) {
		b := &Batch{stacks: &s.stacks}
		buffer := make([]int64, columnBlock)
		for first, rows := range s.rowBlocks() {
			values := buffer[:len(rows)]
			b.First, b.rows, b.Values = first, rows, values
			if s.filtered {
				for i := range values {
					values[i] = s.Value(first+i, sampleType)
				}
			} else {
				for i := range values {
					values[i] = *s.values.at((first+i)*s.width + sampleType)
				}
			}
			if !yield(b) {
				return
			}
		}
	}
}

// rowBlocks yields the rows of a batch, and the number of the first.
func (s *Samples) rowBlocks() iter.Seq2[int, []sampleRow] {
	return func(yield func(int, []sampleRow) bool) {
		var rows []sampleRow
		for first := 0; first < s.Len(); first += columnBlock {
			if count := min(columnBlock, s.Len()-first); s.filtered {
				rows = rows[:0]
				for i := range count {
					rows = append(rows, *s.rows.at(s.row(first + i)))
				}
			} else {
				rows = s.rows.blocks[first/columnBlock][:count]
			}
			if !yield(first, rows) {
				return
			}
		}
	}
}

// Gathered is the most stacks that Gather takes.
const Gathered = 128

// Gather is Stored for samples that lie far apart, reusing buffer. One by one, each would
// wait for memory twice; in loops that do nothing else, those waits overlap.
func (s *Samples) Gather(samples []uint32, buffer []Stack) []Stack {
	var refs [Gathered]stackRef
	for i, sample := range samples {
		refs[i] = s.rows.at(s.row(int(sample))).stack
	}
	stacks := buffer[:0]
	for _, ref := range refs[:len(samples)] {
		stacks = append(stacks, s.stacks.get(ref))
	}
	var ends uint16
	for i := range stacks {
		if stack := stacks[i].Narrow; len(stack) > 0 {
			ends |= stack[0] | stack[len(stack)-1]
		}
	}
	runtime.KeepAlive(ends)
	return stacks
}
