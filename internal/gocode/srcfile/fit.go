package srcfile

import (
	"slices"
	"strings"
)

// A fit is how well a file agrees with a Hint. More is better.
type fit int

const (
	fitAbsent  fit = iota // the function is not in the file
	fitUnknown            // there is nothing to go by
	fitNamed              // the function is there, but not known to be on that line
	fitExact
)

// A placement is where a file has a function that a profile names.
type placement struct {
	fit
	first, last int // zero if unknown
}

func (f *File) fit(hint Hint) fit {
	if _, found := f.skim(hint); found {
		return fitExact
	}
	return f.place(hint).fit
}

func (f *File) place(hint Hint) placement {
	switch {
	case hint.Function == "":
		return placement{fit: fitUnknown}
	case f.isGo():
		return f.placeInGo(hint)
	case strings.HasSuffix(f.Path, ".s"):
		return f.placeInAssembly(hint)
	}
	if name := plainName(hint.Function); name != "" && strings.Contains(f.text, name) {
		return placement{fit: fitNamed}
	}
	return placement{fit: fitUnknown}
}

func (f *File) placeInGo(hint Hint) placement {
	name := parseFunctionName(hint.Function)
	if name.pkg == "" || name.isSynthetic() || f.outline() == nil {
		return placement{fit: fitUnknown}
	}
	o := f.outline()
	extents := o.declarations(name)
	if e, found := startingAt(extents, hint.StartLine); found {
		return placement{fitExact, e.first, e.last}
	}
	switch {
	case len(extents) == 1:
		return placement{fitNamed, extents[0].first, extents[0].last}
	case len(extents) > 1:
		return placement{fit: fitNamed}
	case name.isNested():
		return o.placeNested(name, hint.StartLine)
	}
	if e, found := o.methodAt(name.last(), hint.StartLine); found && len(name.parts) == 2 {
		return placement{fitExact, e.first, e.last}
	}
	if f.remapped() {
		return placement{fit: fitUnknown}
	}
	return placement{fit: fitAbsent}
}

func (o *outline) placeNested(name functionName, startLine int) placement {
	around := o.enclosers(name)
	e, found := startingAt(o.nestedLike(name), startLine)
	switch {
	case found && slices.ContainsFunc(around, func(outer extent) bool { return outer.holds(startLine) }):
		return placement{fitExact, e.first, e.last}
	case found && len(around) == 0, o.usesCgo: // cgo wraps calls in function literals
		return placement{fit: fitUnknown}
	case len(around) > 0:
		return placement{fit: fitNamed}
	}
	return placement{fit: fitAbsent}
}

// startingAt returns the longest of the extents that start at line.
func startingAt(extents []extent, line int) (longest extent, found bool) {
	for _, e := range extents {
		if e.startsAt(line) && e.last > longest.last {
			longest, found = e, true
		}
	}
	return longest, found
}

func (f *File) placeInAssembly(hint Hint) placement {
	name := plainName(strings.TrimSuffix(hint.Function, ".abi0"))
	at := placement{fit: fitUnknown} // a macro may define it
	for i, line := range f.Lines {
		rest, found := strings.CutPrefix(strings.TrimSpace(line), "TEXT")
		if !found {
			continue
		}
		symbol, _, _ := strings.Cut(strings.ReplaceAll(strings.TrimSpace(rest), "·", "."), "(")
		if plainName(symbol) != name {
			continue
		}
		if i+1 == hint.StartLine {
			return placement{fit: fitExact, first: i + 1}
		}
		at = placement{fit: fitNamed, first: i + 1}
	}
	return at
}
