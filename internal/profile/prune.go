package profile

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// WithFramesDropped applies the profile's own DropFrames and KeepFrames: each
// stack is cut at the outermost dropped function, which goes too. Dropped
// functions at the root stay, or nothing would be left of their stacks.
func (p *Profile) WithFramesDropped() (*Profile, error) {
	if p.DropFrames == "" {
		return p, nil
	}
	drop, err := regexp.Compile("^(" + p.DropFrames + ")$")
	if err != nil {
		return nil, fmt.Errorf("the profile's pattern of frames to drop: %w", err)
	}
	keep, err := regexp.Compile("^(" + p.KeepFrames + ")$")
	if err != nil {
		return nil, fmt.Errorf("the profile's pattern of frames to keep: %w", err)
	}
	dropped := p.matchBareNames(func(name string) bool {
		return drop.MatchString(name) && (p.KeepFrames == "" || !keep.MatchString(name))
	})

	type fate byte
	const (
		stays fate = iota
		becomesLeaf
		goes
	)
	pruned := *p
	pruned.Locations = slices.Clone(p.Locations)
	fates := make([]fate, len(p.Locations))
	for id, loc := range p.Locations {
		for i, line := range slices.Backward(loc.Lines) {
			if !dropped[line.Function] {
				continue
			}
			fates[id] = goes
			if i < len(loc.Lines)-1 {
				fates[id], pruned.Locations[id].Lines = becomesLeaf, loc.Lines[i+1:]
			}
			break
		}
	}
	pruned.Samples = p.Samples.MapStacks(func(_ int, stack []LocationID) ([]LocationID, bool) {
		belowRoot := false
		for depth, id := range slices.Backward(stack) {
			switch {
			case fates[id] == stays:
				belowRoot = true
			case belowRoot && fates[id] == goes:
				return stack[depth+1:], true
			case belowRoot:
				return stack[depth:], true
			}
		}
		return stack, true
	})
	return &pruned, nil
}

// PrunedFrom returns p with the innermost function that matches re as the leaf
// of each stack.
func (p *Profile) PrunedFrom(re *regexp.Regexp) *Profile {
	matches := p.matchBareNames(re.MatchString)
	pruned := *p
	pruned.Locations = slices.Clone(p.Locations)
	isLeaf := make([]bool, len(p.Locations))
	for id, loc := range p.Locations {
		if i := slices.IndexFunc(loc.Lines, func(l Line) bool { return matches[l.Function] }); i >= 0 {
			isLeaf[id], pruned.Locations[id].Lines = true, loc.Lines[i:]
		}
	}
	pruned.Samples = p.Samples.MapStacks(func(_ int, stack []LocationID) ([]LocationID, bool) {
		return stack[max(0, slices.IndexFunc(stack, func(id LocationID) bool { return isLeaf[id] })):], true
	})
	return &pruned
}

// matchBareNames decides match once for each function that has a name.
func (p *Profile) matchBareNames(match func(string) bool) []bool {
	matches := make([]bool, len(p.Functions))
	for id, f := range p.Functions {
		matches[id] = f.Name != "" && match(bareName(f.Name))
	}
	return matches
}

// bareName cuts a function's name before its parameter list, and drops the dot
// that PowerPC's ABI puts in front. The rule is meant for C++, but pprof applies
// it to all: it cuts Go's "pkg.(*T).Method" to "pkg.".
func bareName(name string) string {
	name = strings.TrimPrefix(name, ".")
	for i := range len(name) {
		if name[i] != '(' || strings.HasPrefix(name[i:], "(anonymous namespace)") {
			continue
		}
		if !strings.HasSuffix(name[:i], "operator") || !strings.HasPrefix(name[i:], "()") {
			return name[:i]
		}
	}
	return name
}
