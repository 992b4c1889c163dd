package workbench

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"example.com/hotpath/internal/gocode/srcfile"
	"example.com/hotpath/internal/profile"
)

// An alignment makes the lines of a base comparable with those of a later build, in which the same
// number may be another statement. Each line of the base gets the number that it has now. One
// that has gone keeps its old number, negated. Where neither is known, the function has no lines.
type alignment struct {
	after, before *sourceSet
	anywhere      *srcfile.Finder
	afterFiles    map[string][]*profile.Function
	beforeFiles   map[string][]*profile.Function
	pairs         map[[2]string]*filePair // by the base's name for the file, and the other
	counterparts  map[place]*counterpart  // by the base's place
	byPlace       map[place]*counterpart  // by the place in the comparison
}

// A place identifies a function within one build.
type place struct{ function, file string }

func placeOf(f *profile.Function) place { return place{f.Name, f.File} }

// A filePair is a file in the two builds.
type filePair struct {
	isSame bool
	old    *srcfile.File // if they differ, and both are known
	moved  map[int]int   // from its lines to those of the later build
}

// A counterpart is what has become of a function of the base.
type counterpart struct {
	*filePair
	was, is  profile.Function
	isShared bool // both sides have samples in it
}

// isFolded reports whether only the function's totals can be compared.
func (c *counterpart) isFolded() bool { return c != nil && c.isShared && !c.isSame && c.old == nil }

func (c *counterpart) line(old int64) int64 {
	switch now, stays := c.moved[int(old)]; {
	case c.isSame:
		return old
	case c.isFolded():
		return 0
	case stays:
		return int64(now)
	}
	return -old
}

func align(after, before *sourceSet) *alignment {
	a := &alignment{
		after: after, before: before, afterFiles: after.functionsBy(fileOf), beforeFiles: before.functionsBy(fileOf),
		pairs: map[[2]string]*filePair{}, counterparts: map[place]*counterpart{}, byPlace: map[place]*counterpart{},
	}
	search := after.search
	search.Reach = srcfile.Anywhere
	a.anywhere = srcfile.NewFinder(search)
	for name, functions := range a.beforeFiles {
		now := a.fileNow(name)
		for _, f := range functions {
			if a.counterparts[placeOf(f)] == nil {
				c := a.follow(f, now)
				a.counterparts[placeOf(f)], a.byPlace[placeOf(&c.is)] = c, c
			}
		}
	}
	return a
}

func fileOf(f *profile.Function) string { return f.File }

// fileNow returns the later build's name for a file, as it may have been made in another folder.
func (a *alignment) fileNow(name string) string {
	if a.afterFiles[name] != nil {
		return name
	}
	for _, f := range a.beforeFiles[name] {
		for _, g := range a.after.functions()[f.Name] {
			if lastElements(g.File, 1) == lastElements(name, 1) && a.beforeFiles[g.File] == nil {
				return g.File
			}
		}
	}
	return name
}

func (a *alignment) follow(f *profile.Function, file string) *counterpart {
	c := &counterpart{filePair: a.pair(f, file), was: *f, is: *f}
	c.is.File = file
	namesakes := a.after.functions()[f.Name]
	i := slices.IndexFunc(namesakes, func(g *profile.Function) bool { return g.File == file })
	if i < 0 && len(namesakes) > 0 && !c.isSame { // it may have moved to another file
		if other := a.pair(f, namesakes[0].File); other.old != nil {
			i, c.filePair = 0, other
		}
	}
	if i >= 0 {
		c.is, c.isShared = *namesakes[i], true
	}
	start, stays := c.moved[int(f.StartLine)]
	if !stays {
		return c
	}
	// Closures are numbered in their order, so one that is added renames those after it.
	stem := func(name string) string { return strings.TrimRight(name, "0123456789.") }
	if c.isShared && c.is.StartLine == int64(start) {
		return c
	}
	for _, g := range a.afterFiles[c.is.File] {
		if g.StartLine == int64(start) && stem(g.Name) == stem(f.Name) {
			c.is, c.isShared = *g, true
			return c
		}
	}
	c.is.StartLine = int64(start)
	if c.isShared && stem(f.Name) != f.Name {
		c.is.Name, c.isShared = f.Name+" (before)", false
	}
	return c
}

// pair relates the file of one of the base's functions to a file of the later build.
func (a *alignment) pair(f *profile.Function, file string) *filePair {
	key := [2]string{f.File, file}
	if a.pairs[key] != nil {
		return a.pairs[key]
	}
	p := new(filePair)
	a.pairs[key] = p
	oldSum, sum := a.before.checksums()[f.File], a.after.checksums()[file]
	if p.isSame = oldSum == sum && strings.HasPrefix(sum, "sha256:"); p.isSame {
		return p
	}
	old, now := a.before.exactText(f.File, hintOf(f)), a.after.exactText(file, srcfile.Hint{Function: f.Name})
	if old != nil && now != nil {
		p.old, p.moved = old, srcfile.Follow(old, now)
	} else {
		p.isSame = (oldSum == "" || sum == "") && a.seemsUnchanged(f, file)
	}
	return p
}

// seemsUnchanged judges by profiles alone. An edit inside a file's last function moves no start
// line, so the user's own file must also be of one build, or older than both profiles.
func (a *alignment) seemsUnchanged(f *profile.Function, file string) bool {
	oldBuild, build := a.before.buildID(), a.after.buildID()
	if build != "" && build == oldBuild {
		return f.File == file
	}
	for _, old := range a.beforeFiles[f.File] {
		namesakes := slices.DeleteFunc(slices.Clone(a.after.functions()[old.Name]), func(g *profile.Function) bool {
			return g.File != file
		})
		if len(namesakes) > 0 &&
			!slices.ContainsFunc(namesakes, func(g *profile.Function) bool { return g.StartLine == old.StartLine }) {
			return false
		}
	}
	isGenerated := file == "_testmain.go" || file == "<autogenerated>" // by the toolchain: nobody has its text
	if f.File == file && (isGenerated || srcfile.IsLibrary(f.Name, f.File)) {
		return true
	}
	// Only the file's age is looked at, so it may be anywhere.
	text, err := a.anywhere.Open(file, hintOf(f))
	if err != nil {
		return build == "" || oldBuild == ""
	}
	taken := min(a.before.Profiles[0].TimeNanos, a.after.Profiles[0].TimeNanos)
	info, err := os.Stat(text.Path)
	return err == nil && f.File == file && (taken == 0 || info.ModTime().UnixNano() < taken)
}

// buildID is "" if the profiles have none, or are of several builds.
func (in *Input) buildID() (id string) {
	for _, p := range in.Profiles {
		for _, m := range p.Mappings {
			if m.File != p.Mappings[0].File {
				continue
			}
			if id = cmp.Or(id, m.BuildID); m.BuildID != "" && m.BuildID != id {
				return ""
			}
		}
	}
	return id
}

// ofBase returns a profile of the base with the names and lines of the comparison.
func (a *alignment) ofBase(p *profile.Profile) *profile.Profile {
	aligned := withLines(p, func(f *profile.Function, line int64) int64 { return a.counterparts[placeOf(f)].line(line) })
	aligned.Functions = slices.Clone(p.Functions)
	for i, f := range p.Functions {
		if c := a.counterparts[placeOf(&f)]; !c.isSame || c.is.File != f.File {
			aligned.Functions[i] = c.is
		}
	}
	return aligned
}

// fold takes from a profile of the later build the lines that have nothing to be compared with.
func (a *alignment) fold(p *profile.Profile) *profile.Profile {
	return withLines(p, func(f *profile.Function, line int64) int64 {
		if a.byPlace[placeOf(f)].isFolded() {
			return 0
		}
		return line
	})
}

// folds reports whether fold changes a profile.
func (a *alignment) folds(p *profile.Profile) bool {
	return slices.ContainsFunc(p.Functions, func(f profile.Function) bool { return a.byPlace[placeOf(&f)].isFolded() })
}

func withLines(p *profile.Profile, number func(f *profile.Function, line int64) int64) *profile.Profile {
	changed := *p
	changed.Locations = slices.Clone(p.Locations)
	for i, loc := range p.Locations {
		for depth, line := range loc.Lines {
			if now := number(&p.Functions[line.Function], line.Line); now != line.Line {
				changed.Locations[i].Lines = slices.Clone(changed.Locations[i].Lines)
				changed.Locations[i].Lines[depth] = profile.Line{Function: line.Function, Line: now}
			}
		}
	}
	return &changed
}
