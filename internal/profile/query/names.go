package query

import (
	"errors"
	"fmt"
	"regexp"
	"slices"

	"example.com/hotpath/internal/profile"
)

// RegexpHint is the way out of the usual mistake in a regexp of function names.
const RegexpHint = "put a backslash before any ( ) [ ] or * that is part of a name"

// compile returns nil for an option that is not set.
func compile(option, pattern string) (*regexp.Regexp, error) {
	if pattern == "" {
		return nil, nil
	}
	re, err := regexp.Compile(pattern)
	if err != nil {
		return nil, fmt.Errorf("%s: %w; %s", option, err, RegexpHint)
	}
	return re, nil
}

// A nameFilter is a regexp, decided once for each function and mapping.
type nameFilter struct {
	functions, mappings []bool
}

// nameFilter returns nil for an option that is not set.
func (v *View) nameFilter(option, pattern string) (*nameFilter, error) {
	re, err := compile(option, pattern)
	if re == nil {
		return nil, err
	}
	f := &nameFilter{make([]bool, len(v.Functions)), make([]bool, len(v.Mappings))}
	files := map[string]bool{}
	for id, function := range v.Functions {
		inFile, known := files[function.File]
		if !known {
			inFile = re.MatchString(function.File)
			files[function.File] = inFile
		}
		f.functions[id] = inFile || re.MatchString(function.Name)
	}
	for id, mapping := range v.Mappings {
		f.mappings[id] = re.MatchString(mapping.File)
	}
	if !slices.ContainsFunc(v.Locations, f.matches) {
		v.warn("%s=%s matches no function, file or binary in the profile", option, pattern)
	}
	return f, nil
}

func (f *nameFilter) matches(loc profile.Location) bool {
	return f.matchesBinary(loc) || slices.ContainsFunc(loc.Lines, f.matchesLine)
}

func (f *nameFilter) matchesBinary(loc profile.Location) bool {
	return loc.Mapping != profile.NoMapping && f.mappings[loc.Mapping]
}

func (f *nameFilter) matchesLine(line profile.Line) bool { return f.functions[line.Function] }

// lines returns the lines of loc that match, or those that do not.
func (f *nameFilter) lines(loc profile.Location, matching bool) []profile.Line {
	unwanted := func(line profile.Line) bool { return (f.matchesBinary(loc) || f.matchesLine(line)) != matching }
	if !slices.ContainsFunc(loc.Lines, unwanted) {
		return loc.Lines
	}
	return slices.DeleteFunc(slices.Clone(loc.Lines), unwanted)
}

func (v *View) filterByName() error {
	focus, focusErr := v.nameFilter("focus", v.Options.Focus)
	ignore, ignoreErr := v.nameFilter("ignore", v.Options.Ignore)
	hide, hideErr := v.nameFilter("hide", v.Options.Hide)
	show, showErr := v.nameFilter("show", v.Options.Show)
	if err := errors.Join(focusErr, ignoreErr, hideErr, showErr); err != nil {
		return err
	}
	if focus != nil || ignore != nil || hide != nil || show != nil {
		v.selectSamples(focus, ignore)
	}
	if hide != nil || show != nil {
		v.hideFrames(hide, show)
	}
	return nil
}

// selectSamples keeps the samples that have a focused frame and no ignored one.
// Without a focus all frames are focused, so a sample with no frames goes.
func (v *View) selectSamples(focus, ignore *nameFilter) {
	marks := make([]Marks, len(v.Locations))
	for id, loc := range v.Locations {
		if ignore != nil && ignore.matches(loc) {
			marks[id] = Ignored
		} else if focus == nil || focus.matches(loc) {
			marks[id] = Focused
		}
	}
	v.decided.marks = marks
	v.edit()
	v.Samples = v.Samples.FilterStacks(func(stack profile.Stack) bool {
		return union(marks, stack.Narrow)|union(marks, stack.Wide) == Focused
	})
}

func union[T profile.StackItem](marks []Marks, stack []T) (all Marks) {
	for _, id := range stack {
		all |= marks[id]
	}
	return all
}

func (v *View) hideFrames(hide, show *nameFilter) {
	v.edit()
	v.Locations = slices.Clone(v.Locations)
	hidden := make([]bool, len(v.Locations))
	for id := range v.Locations {
		loc := &v.Locations[id]
		if hide != nil && hide.matches(*loc) {
			loc.Lines = hide.lines(*loc, false)
			hidden[id] = len(loc.Lines) == 0
		}
		if show != nil {
			loc.Lines = show.lines(*loc, true)
			hidden[id] = len(loc.Lines) == 0
		}
	}
	v.decided.hidden = hidden
	v.Samples = v.Samples.MapStacks(func(_ int, stack []profile.LocationID) ([]profile.LocationID, bool) {
		stack = slices.DeleteFunc(stack, func(id profile.LocationID) bool { return hidden[id] })
		return stack, len(stack) > 0
	})
}

func (v *View) showFrom() error {
	filter, err := v.nameFilter("show_from", v.Options.ShowFrom)
	if filter == nil {
		return err
	}
	v.edit()
	v.Locations = slices.Clone(v.Locations)
	isRoot := make([]bool, len(v.Locations))
	for id := range v.Locations {
		loc := &v.Locations[id]
		if isRoot[id] = filter.matches(*loc); isRoot[id] && !filter.matchesBinary(*loc) {
			loc.Lines = throughLast(loc.Lines, filter.matchesLine)
		}
	}
	v.Samples = v.Samples.MapStacks(func(_ int, stack []profile.LocationID) ([]profile.LocationID, bool) {
		stack = throughLast(stack, func(id profile.LocationID) bool { return isRoot[id] })
		return stack, len(stack) > 0
	})
	return nil
}

// throughLast returns list up to and including the last item that matches.
func throughLast[T any](list []T, matches func(T) bool) []T {
	for len(list) > 0 && !matches(list[len(list)-1]) {
		list = list[:len(list)-1]
	}
	return list
}

func (v *View) pruneFrom() error {
	re, err := compile("prune_from", v.Options.PruneFrom)
	if re != nil {
		v.Profile = v.PrunedFrom(re)
	}
	return err
}
