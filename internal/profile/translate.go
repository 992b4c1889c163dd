package profile

import (
	"cmp"
	"slices"

	"example.com/hotpath/internal/profile/intern"
)

// A translator carries the table rows of one profile over to the merged one,
// each when it is first used. Its slices hold the new id plus one, or zero.
type translator struct {
	*Merger
	from      *Profile
	columns   []sourceColumn
	sign      int64
	functions []FunctionID
	locations []LocationID
	labelSets []LabelSetID

	// Scratch: a location's lines, and a group of samples.
	lines   []Line
	frames  []LocationID
	values  []int64
	pending []pendingSample
	hashes  []intern.Hash

	warmed int    // locations before this have been looked up ahead
	warmth uint64 // keeps the compiler from dropping loads that only fill the cache

	// Most locations are in the mapping of the one before.
	lastMapping   *Mapping
	lastMappingID MappingID
}

type pendingSample struct {
	depth  int
	labels LabelSetID
}

func newTranslator(m *Merger, p *Profile, columns []sourceColumn, sign int64) *translator {
	t := &translator{
		Merger:    m,
		from:      p,
		columns:   columns,
		sign:      sign,
		functions: make([]FunctionID, len(p.Functions)),
		locations: make([]LocationID, len(p.Locations)),
		labelSets: make([]LabelSetID, len(p.LabelSets)),
	}
	m.builder.functionIndex.Reserve(len(p.Functions))
	m.builder.locationIndex.Reserve(len(p.Locations))
	if len(m.mappings) == 0 && len(p.Mappings) > 0 {
		t.mapping(&p.Mappings[0]) // the main binary stays first
	}
	return t
}

// translatorGroup is how many samples are looked up together.
const translatorGroup = 64

func (t *translator) addSamples(first, end int) {
	t.frames, t.values, t.pending, t.hashes = t.frames[:0], t.values[:0], t.pending[:0], t.hashes[:0]
	for i := first; i < end; i++ {
		if !t.appendValues(i) {
			continue
		}
		var hash stackHash
		stack := t.from.Samples.Stored(i)
		if len(stack.Wide) > 0 {
			hash = appendStack(t, stack.Wide)
		} else {
			hash = appendStack(t, stack.Narrow)
		}
		labels := t.labelSet(t.from.Samples.Labels(i))
		t.pending = append(t.pending, pendingSample{stack.Len(), labels})
		t.hashes = append(t.hashes, hash.withLabels(labels))
	}
	for _, hash := range t.hashes {
		t.warmth += uint64(t.builder.sampleIndex.Guess(hash))
	}
	frames, width := t.frames, len(t.columns)
	for i, s := range t.pending {
		t.builder.sample(t.hashes[i], frames[:s.depth], t.values[i*width:][:width], s.labels)
		frames = frames[s.depth:]
	}
}

// appendValues reports false, and appends nothing, if all of a sample's are zero.
func (t *translator) appendValues(sample int) bool {
	values, bits := t.values, int64(0)
	for _, column := range t.columns {
		var value int64
		if column.index >= 0 {
			value = t.sign * scale(t.from.Samples.Value(sample, column.index), column.ratio)
		}
		values, bits = append(values, value), bits|value
	}
	if bits != 0 {
		t.values = values
	}
	return bits != 0
}

func appendStack[T StackItem](t *translator, stack []T) (hash stackHash) {
	start := len(t.frames)
	t.frames = slices.Grow(t.frames, len(stack))[:start+len(stack)]
	translated, locations := t.frames[start:][:len(stack)], t.locations
	for i, id := range stack {
		next := locations[id]
		if next == 0 {
			t.warm(int(id))
			next = t.location(&t.from.Locations[id]) + 1
			locations[id] = next
		}
		translated[i], hash = next-1, hash.with(next-1)
	}
	return hash
}

// warm fills the cache for the next locations, which mostly come in order.
func (t *translator) warm(id int) {
	known := &t.builder.locations
	if id < t.warmed || known.size == 0 {
		return
	}
	t.warmed = min(id+translatorGroup, len(t.from.Locations))
	var hashes [translatorGroup]intern.Hash
	var guesses [translatorGroup]uint32
	n := t.warmed - id
	for i := range n {
		hashes[i] = hashCode(&t.from.Locations[id+i])
	}
	for i := range n {
		guesses[i] = t.builder.locationIndex.Guess(hashes[i])
	}
	for _, guess := range guesses[:n] {
		if lines := known.at(int(guess)).Lines; len(lines) > 0 {
			t.warmth += uint64(lines[0].Line)
		}
	}
}

func (t *translator) mapping(m *Mapping) MappingID {
	if m == t.lastMapping {
		return t.lastMappingID
	}
	const page = 4096
	identity := mappingIdentity{(m.Limit - m.Start + page - 1) / page, m.Offset, cmp.Or(m.BuildID, m.File)}
	id, known := t.mappings[identity]
	if !known {
		id = t.builder.Mapping(*m)
		t.mappings[identity] = id
	}
	t.lastMapping, t.lastMappingID = m, id
	return id
}

func (t *translator) location(old *Location) LocationID {
	loc := Location{Address: old.Address, Mapping: NoMapping, Folded: old.Folded}
	if old.Mapping != NoMapping {
		mapping := &t.from.Mappings[old.Mapping]
		loc.Mapping = t.mapping(mapping)
		loc.Address += t.builder.mappings[loc.Mapping].Start - mapping.Start
	}
	t.lines = t.lines[:0]
	for _, line := range old.Lines {
		if t.functions[line.Function] == 0 {
			t.functions[line.Function] = t.builder.Function(t.from.Functions[line.Function]) + 1
		}
		line.Function = t.functions[line.Function] - 1
		t.lines = append(t.lines, line)
	}
	loc.Lines = t.lines
	return t.builder.Location(loc)
}

func (t *translator) labelSet(id LabelSetID) LabelSetID {
	if t.labelSets[id] == 0 {
		t.labelSets[id] = t.builder.LabelSet(t.from.LabelSets[id]) + 1
	}
	return t.labelSets[id] - 1
}
