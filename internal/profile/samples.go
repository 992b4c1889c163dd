package profile

// Samples is a list of samples. Each has a call stack, one value for each
// sample type, and a set of labels.
type Samples struct {
	stacks stackStore
	rows   column[sampleRow]
	values column[int64] // width of them for each row
	width  int

	// A filtered list shares the columns of its parent and names the rows in it.
	filtered bool
	subset   column[uint32]
}

type sampleRow struct {
	stack  stackRef
	labels LabelSetID
}

// Len returns the number of samples.
func (s *Samples) Len() int {
	if s.filtered {
		return s.subset.size
	}
	return s.rows.size
}

// Value returns what sample i measured of the sample type at that position.
func (s *Samples) Value(i, sampleType int) int64 {
	return *s.values.at(s.row(i)*s.width + sampleType)
}

// Values returns all values of sample i, reusing buffer.
func (s *Samples) Values(i int, buffer []int64) []int64 {
	values := buffer[:0]
	for t := range s.width {
		values = append(values, s.Value(i, t))
	}
	return values
}

// Stack returns the call stack of sample i, leaf first, reusing buffer.
// The caller may change the result.
func (s *Samples) Stack(i int, buffer []LocationID) []LocationID {
	return s.stacks.load(s.rows.at(s.row(i)).stack, buffer)
}

// Stored returns the call stack of sample i without copying it. It is read-only.
func (s *Samples) Stored(i int) Stack {
	return s.stacks.get(s.rows.at(s.row(i)).stack)
}

// Labels returns the label set of sample i.
func (s *Samples) Labels(i int) LabelSetID {
	return s.rows.at(s.row(i)).labels
}

// Sum adds up one sample type over all samples.
func (s *Samples) Sum(sampleType int) int64 {
	var sum int64
	for i := range s.Len() {
		sum += s.Value(i, sampleType)
	}
	return sum
}

// Filter returns the samples that keep accepts. It copies none of them.
func (s *Samples) Filter(keep func(i int) bool) Samples {
	kept := *s
	kept.filtered, kept.subset = true, column[uint32]{}
	for i := range s.Len() {
		if keep(i) {
			kept.subset.add(uint32(s.row(i)))
		}
	}
	return kept
}

// FilterStacks is a quicker Filter, by the stack alone.
func (s *Samples) FilterStacks(keep func(Stack) bool) Samples {
	kept := *s
	kept.filtered, kept.subset = true, column[uint32]{}
	for first, rows := range s.rowBlocks() {
		for i := range rows {
			if keep(s.stacks.get(rows[i].stack)) {
				kept.subset.add(uint32(s.row(first + i)))
			}
		}
	}
	return kept
}

// MapStacks returns the samples with the stacks that change gives them, less
// those for which it reports false. It may edit its argument in place.
func (s *Samples) MapStacks(change func(i int, stack []LocationID) ([]LocationID, bool)) Samples {
	mapped := Samples{width: s.width}
	var stack []LocationID
	var values []int64
	for i := range s.Len() {
		stack = s.Stack(i, stack)
		if changed, keep := change(i, stack); keep {
			values = s.Values(i, values)
			mapped.add(changed, values, s.Labels(i))
		}
	}
	return mapped
}

// MapValues returns the samples with each value replaced by change's result.
func (s *Samples) MapValues(change func(sampleType int, value int64) int64) Samples {
	mapped := *s
	mapped.values = column[int64]{}
	for i := range s.values.size {
		mapped.values.add(change(i%s.width, *s.values.at(i)))
	}
	return mapped
}

func (s *Samples) root(i int) LocationID { return s.stacks.root(&s.rows.at(s.row(i)).stack) }

func (s *Samples) row(i int) int {
	if s.filtered {
		return int(*s.subset.at(i))
	}
	return i
}

// add appends a sample to a list that is not yet shared.
func (s *Samples) add(stack []LocationID, values []int64, labels LabelSetID) {
	s.addRow(s.stacks.add(stack), values, labels)
}

func (s *Samples) addRow(stack stackRef, values []int64, labels LabelSetID) {
	s.rows.add(sampleRow{stack, labels})
	for _, v := range values {
		s.values.add(v)
	}
}

func (s *Samples) isZero(i int) bool {
	for t := range s.width {
		if s.Value(i, t) != 0 {
			return false
		}
	}
	return true
}
