package profile

import (
	"cmp"
	"hash/maphash"
	"slices"
	"strings"

	"example.com/hotpath/internal/profile/intern"
)

// A Builder makes a profile from its parts. It stores equal parts once, gives
// out the serials, and keeps no reference to a slice or string that it is given.
type Builder struct {
	Header

	mappings  []Mapping
	functions column[Function]
	locations column[Location]
	labelSets column[LabelSet]
	samples   Samples

	functionIndex, locationIndex, labelSetIndex, sampleIndex intern.Index

	seed    maphash.Seed
	strings map[string]string
	lines   slab[Line]
	labels  slab[Label]
	stack   []LocationID
}

// NewBuilder starts a profile with that header. The header may be changed until
// Profile is called, except for the number of sample types.
func NewBuilder(header Header) *Builder {
	b := &Builder{Header: header, seed: maphash.MakeSeed(), strings: map[string]string{}}
	b.samples.width = len(header.SampleTypes)
	b.LabelSet(nil)
	return b
}

// Profile returns the result. The builder must not be used afterwards.
func (b *Builder) Profile() *Profile {
	return &Profile{
		Header:    b.Header,
		Mappings:  b.mappings,
		Functions: b.functions.slice(),
		Locations: b.locations.slice(),
		LabelSets: b.labelSets.slice(),
		Samples:   b.samples,
	}
}

// Mapping adds a mapping, whether or not an equal one is there.
func (b *Builder) Mapping(m Mapping) MappingID {
	m.Serial, m.File, m.BuildID = uint64(len(b.mappings)+1), b.own(m.File), b.own(m.BuildID)
	b.mappings = append(b.mappings, m)
	return MappingID(len(b.mappings) - 1)
}

// Function returns the id of f.
func (b *Builder) Function(f Function) FunctionID {
	hash := b.hashString(b.hashString(0, cmp.Or(f.Name, f.SystemName)), f.File).With(uint64(f.StartLine))
	id, added := b.functionIndex.Number(hash, func(id uint32) bool {
		f.Serial = uint64(id) + 1
		return f == *b.functions.at(int(id))
	})
	if added {
		name := strings.Clone(f.Name)
		systemName := name
		if f.SystemName != name {
			systemName = strings.Clone(f.SystemName)
		}
		b.functions.add(Function{uint64(id) + 1, name, systemName, b.own(f.File), f.StartLine})
	}
	return FunctionID(id)
}

// Location returns the id of loc, whose mapping and functions are from b.
// Mind that the zero MappingID is the first mapping, and not NoMapping.
func (b *Builder) Location(loc Location) LocationID {
	hash := hashCode(&loc)
	for _, line := range loc.Lines {
		if loc.Address == 0 { // then only its functions tell it from others
			hash = hash.With(uint64(line.Function))
		}
	}
	id, added := b.locationIndex.Number(hash, func(id uint32) bool {
		old := b.locations.at(int(id))
		return old.Address == loc.Address && old.Mapping == loc.Mapping && old.Folded == loc.Folded &&
			slices.Equal(old.Lines, loc.Lines)
	})
	if added {
		b.locations.add(Location{uint64(id) + 1, loc.Address, b.lines.clone(loc.Lines), loc.Mapping, loc.Folded})
	}
	return LocationID(id)
}

// hashCode hashes the parts of a location that are the same in any profile.
func hashCode(loc *Location) intern.Hash {
	hash := intern.Hash(loc.Address).With(0)
	for _, line := range loc.Lines {
		hash = hash.With(uint64(line.Column)<<32 ^ uint64(line.Line))
	}
	return hash
}

// LabelSet returns the id of set.
func (b *Builder) LabelSet(set LabelSet) LabelSetID {
	var hash intern.Hash
	for _, label := range set {
		hash = b.hashString(b.hashString(hash, label.Key), label.Text).With(uint64(label.Number))
	}
	id, added := b.labelSetIndex.Number(hash, func(id uint32) bool {
		return slices.Equal(*b.labelSets.at(int(id)), set)
	})
	if added {
		owned := b.labels.clone(set)
		for i := range owned {
			label := &owned[i]
			label.Key, label.Text, label.Unit = b.own(label.Key), b.own(label.Text), b.own(label.Unit)
		}
		b.labelSets.add(owned)
	}
	return LabelSetID(id)
}

// Sample adds values, one for each sample type, to the sample with that stack
// (leaf first) and those labels, and returns its number. Samples keep the order
// of their first mention.
func (b *Builder) Sample(stack []LocationID, values []int64, labels LabelSetID) int {
	var hash stackHash
	for _, id := range stack {
		hash = hash.with(id)
	}
	return b.sample(hash.withLabels(labels), stack, values[:b.samples.width], labels)
}

func (b *Builder) sample(hash intern.Hash, stack []LocationID, values []int64, labels LabelSetID) int {
	row, added := b.sampleIndex.Number(hash, func(row uint32) bool {
		b.stack = b.samples.Stack(int(row), b.stack)
		return b.samples.Labels(int(row)) == labels && slices.Equal(b.stack, stack)
	})
	if added {
		b.samples.add(stack, values, labels)
		return int(row)
	}
	for t, v := range values {
		*b.samples.values.at(int(row)*len(values) + t) += v
	}
	return int(row)
}

// Add adds to one value of the sample of that number.
func (b *Builder) Add(sample, sampleType int, value int64) {
	*b.samples.values.at(sample*b.samples.width + sampleType) += value
}

// AppendSample adds a sample even if there is one with the same stack and labels.
// Use either this or Sample on a builder, and not both.
func (b *Builder) AppendSample(stack []LocationID, values []int64, labels LabelSetID) {
	b.samples.add(stack, values[:b.samples.width], labels)
}

// A stackHash is cheap for each frame, and mixed well only at the end.
type stackHash uint64

func (h stackHash) with(id LocationID) stackHash { return (h + stackHash(id) + 1) * 0x9e3779b97f4a7c15 }

func (h stackHash) withLabels(labels LabelSetID) intern.Hash {
	return intern.Hash(h).With(0).With(uint64(labels))
}

func (b *Builder) hashString(hash intern.Hash, s string) intern.Hash {
	return hash.With(maphash.String(b.seed, s))
}

// own returns a copy of s that equal strings share. The original may be part of
// a large buffer, which it would keep alive.
func (b *Builder) own(s string) string {
	owned, known := b.strings[s]
	if !known {
		owned = strings.Clone(s)
		b.strings[owned] = owned
	}
	return owned
}
