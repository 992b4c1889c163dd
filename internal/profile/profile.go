// Package profile holds pprof profiles in a compact, immutable form, and reads,
// merges and writes them.
//
// Samples, the bulk of a profile, are stored in flat columns with no heap
// object for a sample or a frame. Everything else is a table that is indexed
// by a small integer. Nothing changes a profile once it is made: an operation
// returns a new Profile that shares the parts it left alone, so any number of
// goroutines may query one profile.
//
// pprof spends most of a report building a pointer graph. Here samples are decoded straight into
// their columns, through a window that fits the cache, and a frame mostly takes 16 bits. A merge
// moves into the memory of the profiles that it has consumed. A filter is a list of row numbers.
package profile

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A Profile is a set of samples with the tables that they refer to. Every id in
// it is a valid index. Treat all fields as read-only; to derive a profile, copy
// the struct and replace a field with a fresh value.
type Profile struct {
	Header
	Mappings  []Mapping // the first is the main binary
	Functions []Function
	Locations []Location
	LabelSets []LabelSet
	Samples   Samples

	// Defects lists what was wrong with the input but did not stop its reading.
	Defects []string

	cancelled bool // a merge has dropped samples that added up to zero
}

// A Header says what a profile measures.
type Header struct {
	SampleTypes       []ValueType
	DefaultSampleType string
	PeriodType        ValueType
	Period            int64
	TimeNanos         int64
	DurationNanos     int64
	Comments          []string
	DocURL            string
	DropFrames        string // regexp of functions to cut off, with all that they call
	KeepFrames        string // regexp of exceptions to DropFrames
}

// A ValueType names a quantity, such as cpu in nanoseconds.
type ValueType struct {
	Name, Unit string
}

func (t ValueType) String() string { return t.Name + "/" + t.Unit }

// Indexes into the tables of a Profile.
type (
	// MappingID is an index into Profile.Mappings, or NoMapping.
	MappingID int32
	// FunctionID is an index into Profile.Functions.
	FunctionID uint32
	// LocationID is an index into Profile.Locations.
	LocationID uint32
	// LabelSetID is an index into Profile.LabelSets.
	LabelSetID uint32
)

const (
	// NoMapping marks a location that belongs to no known binary.
	NoMapping MappingID = -1
	// NoLabels is the label set of samples that were recorded without labels.
	NoLabels LabelSetID = 0
)

// A Mapping is a part of a binary, loaded at some range of addresses.
type Mapping struct {
	Serial               uint64 // its id in a file: not zero, and unique in its table
	Start, Limit, Offset uint64
	File, BuildID        string

	HasFunctions, HasFiles, HasLines, HasInlineFrames bool
}

// A Function is a function in the source of the program.
type Function struct {
	Serial     uint64 // as in Mapping
	Name       string
	SystemName string // the linker's name, which may be mangled
	File       string
	StartLine  int64
}

// A Location is one instruction.
type Location struct {
	Serial  uint64 // as in Mapping
	Address uint64
	// Lines runs from the innermost inlined call to the function that was really
	// called. It is empty if the address has not been symbolised.
	Lines   []Line
	Mapping MappingID
	Folded  bool // the linker gave several functions this same code
}

// A Line is a position in a function.
type Line struct {
	Function     FunctionID
	Line, Column int64
}

// MappedFile returns the binary that holds loc, or "" if that is not known.
func (p *Profile) MappedFile(loc *Location) string {
	if loc.Mapping == NoMapping {
		return ""
	}
	return p.Mappings[loc.Mapping].File
}

// Total adds up the sample type of that name. It is zero if p has none.
func (p *Profile) Total(sampleType string) int64 {
	if t := p.TypeIndex(sampleType); t >= 0 {
		return p.Samples.Sum(t)
	}
	return 0
}

// HasFunction reports whether the name of any function begins with one of the prefixes.
func (p *Profile) HasFunction(prefixes ...string) bool {
	return slices.ContainsFunc(p.Functions, func(f Function) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(f.Name, prefix) })
	})
}

// TypeIndex returns the position of the sample type with that name, or -1.
func (h *Header) TypeIndex(name string) int {
	return slices.IndexFunc(h.SampleTypes, func(t ValueType) bool { return t.Name == name })
}

// TypeNames lists the names of the sample types.
func (h *Header) TypeNames() []string {
	names := make([]string, len(h.SampleTypes))
	for i, t := range h.SampleTypes {
		names[i] = t.Name
	}
	return names
}

// SelectType returns the position of the sample type that a user means by
// choice: a name, a position, or "" for the profile's default.
func (h *Header) SelectType(choice string) (int, error) {
	if len(h.SampleTypes) == 0 {
		return 0, errNoSampleTypes
	}
	if choice == "" {
		if i := h.TypeIndex(h.DefaultSampleType); i >= 0 && h.DefaultSampleType != "" {
			return i, nil
		}
		return len(h.SampleTypes) - 1, nil
	}
	i, err := strconv.Atoi(choice)
	if err != nil {
		// Old heap profiles say "space" for what is now "inuse_space".
		old := strings.TrimPrefix(choice, "inuse_")
		i = slices.IndexFunc(h.SampleTypes, func(t ValueType) bool { return t.Name == choice || t.Name == old })
	}
	if i < 0 || i >= len(h.SampleTypes) {
		return 0, fmt.Errorf("the profile has no sample type %q; choose one of %s, or a position from 0 to %d",
			choice, strings.Join(h.TypeNames(), ", "), len(h.SampleTypes)-1)
	}
	return i, nil
}
