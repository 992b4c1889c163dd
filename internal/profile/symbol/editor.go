package symbol

import (
	"slices"

	"example.com/hotpath/internal/profile"
)

// An editor derives a profile from another. It copies a table when it first
// changes it, so that a profile that needs no change costs nothing.
type editor struct {
	*profile.Profile
	ownsProfile, ownsMappings, ownsFunctions, ownsLocations bool

	added      map[profile.Function]profile.FunctionID
	lastSerial uint64
}

func (e *editor) own() *profile.Profile {
	if !e.ownsProfile {
		copied := *e.Profile
		e.Profile, e.ownsProfile = &copied, true
	}
	return e.Profile
}

func ownTable[T any](table *[]T, owned *bool) []T {
	if !*owned {
		*table, *owned = slices.Clone(*table), true
	}
	return *table
}

func (e *editor) mapping(i int) *profile.Mapping {
	return &ownTable(&e.own().Mappings, &e.ownsMappings)[i]
}

func (e *editor) function(i int) *profile.Function {
	return &ownTable(&e.own().Functions, &e.ownsFunctions)[i]
}

func (e *editor) location(i int) *profile.Location {
	return &ownTable(&e.own().Locations, &e.ownsLocations)[i]
}

func (e *editor) addPlaceholderMapping() {
	e.own().Mappings, e.ownsMappings = []profile.Mapping{{Serial: 1}}, true
	for i := range e.Locations {
		e.location(i).Mapping = 0
	}
}

// setFrame makes frame the only one of location i.
func (e *editor) setFrame(i int, frame Frame) {
	function := e.addFunction(profile.Function{Name: frame.Function, SystemName: frame.Function, File: frame.File})
	e.location(i).Lines = []profile.Line{{Function: function, Line: int64(frame.Line)}}
}

func (e *editor) addFunction(f profile.Function) profile.FunctionID {
	if e.added == nil {
		e.added = map[profile.Function]profile.FunctionID{}
		for _, old := range ownTable(&e.own().Functions, &e.ownsFunctions) {
			e.lastSerial = max(e.lastSerial, old.Serial)
		}
	}
	id, known := e.added[f]
	if !known {
		id = profile.FunctionID(len(e.Functions))
		e.added[f] = id
		e.lastSerial++
		f.Serial = e.lastSerial
		e.Functions = append(e.Functions, f)
	}
	return id
}

// locationsByMapping lists the locations of each mapping that wanted accepts.
// It returns nil if there is no such mapping.
func (e *editor) locationsByMapping(wanted func(profile.Mapping) bool) [][]int {
	if !slices.ContainsFunc(e.Mappings, wanted) {
		return nil
	}
	accepted := make([]bool, len(e.Mappings))
	for i, m := range e.Mappings {
		accepted[i] = wanted(m)
	}
	groups := make([][]int, len(e.Mappings))
	for i := range e.Locations {
		if m := e.Locations[i].Mapping; m != profile.NoMapping && accepted[m] {
			groups[m] = append(groups[m], i)
		}
	}
	return groups
}
