package profile

import "iter"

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
		values, gathered := make([]int64, columnBlock), []sampleRow(nil)
		for ; b.First < s.Len(); b.First += columnBlock {
			b.Values = values[:min(columnBlock, s.Len()-b.First)]
			if s.filtered {
				gathered = gathered[:0]
				for i := range b.Values {
					gathered = append(gathered, *s.rows.at(s.row(b.First + i)))
					b.Values[i] = s.Value(b.First+i, sampleType)
				}
				b.rows = gathered
			} else {
				b.rows = s.rows.blocks[b.First/columnBlock][:len(b.Values)]
				for i := range b.Values {
					b.Values[i] = *s.values.at((b.First+i)*s.width + sampleType)
				}
			}
			if !yield(b) {
				return
			}
		}
	}
}
