package listing

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"example.com/hotpath/internal/gocode/funcname"
	"example.com/hotpath/internal/gocode/srcfile"
	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/profile/query"
	"example.com/hotpath/internal/profile/symbol"
)

// A WebListing is a source listing whose lines unfold into their instructions
// and inlined calls.
type WebListing struct {
	View     *query.View
	Pattern  string
	Sections []*Section // the costliest first
	Warnings []string
}

// A Section is a routine with the steps of its lines.
type Section struct {
	*Routine
	Steps map[int][]Step // by line number, in the order of their addresses
}

// A Step is an instruction. Without the binary it is a sampled address, and has
// no text.
type Step struct {
	Instruction
	Calls []Call // the inlined calls between the line and the instruction, outermost first
	// Sites are the calls by which the line itself was inlined, innermost first, as far as they are known.
	Sites []symbol.Frame
}

// A Call is a line of a function that was inlined.
type Call struct {
	symbol.Frame
	Text string // "" if the source was not found
}

// maxProcedures keeps the page for a pattern like "." to a size that browsers take.
const maxProcedures = 100

// Web lists the functions of v whose name, source file or binary matches re, or
// which were sampled at the address that re spells. It works without a binary.
func Web(v *query.View, re *regexp.Regexp, finder *srcfile.Finder) (*WebListing, error) {
	wanted := matchWidely(v, re)
	l := unfold(v, func(id profile.FunctionID) bool { return wanted[id] }, finder)
	if len(l.Sections) == 0 {
		return nil, noMatch(re)
	}
	files := newReader(finder)
	for _, s := range l.Sections {
		s.readLines(files)
	}
	l.Pattern, l.Warnings = re.String(), slices.Concat(files.warnings, l.Warnings)
	return l, nil
}

// Steps returns those of one line of the function of that name, and what kept any
// from having a text. It reads no source.
func Steps(v *query.View, function string, line int) (steps []Step, problems []string) {
	l := unfold(v, func(id profile.FunctionID) bool { return v.Functions[id].Name == function }, nil)
	for _, s := range l.Sections {
		steps = append(steps, s.Steps[line]...)
	}
	return steps, l.Warnings
}

// unfold makes the sections of the wanted functions, with their steps. finder may be nil.
func unfold(v *query.View, wanted func(profile.FunctionID) bool, finder *srcfile.Finder) *WebListing {
	table, routines := findRoutines(v, wanted, false)
	slices.SortStableFunc(routines, func(a, b *Routine) int {
		return cmp.Or(bySize(a.Flat, b.Flat), bySize(a.Cum, b.Cum))
	})
	l := &WebListing{View: v}
	u := unfolder{machine: newMachine(v), table: table, finder: finder, sections: map[*Routine]*Section{}}
	defer u.close()
	for _, r := range routines {
		u.sections[r] = &Section{r, map[int][]Step{}}
		l.Sections = append(l.Sections, u.sections[r])
	}
	u.unfold()
	for _, s := range l.Sections {
		for _, steps := range s.Steps {
			slices.SortStableFunc(steps, func(a, b Step) int { return cmp.Compare(a.Address, b.Address) })
		}
	}
	l.Warnings = u.problems
	return l
}

func bySize(a, b query.Weight) int {
	return cmp.Compare(max(b.Value(), -b.Value()), max(a.Value(), -a.Value()))
}

func matchWidely(v *query.View, re *regexp.Regexp) []bool {
	wanted := make([]bool, len(v.Functions))
	for id, f := range v.Functions {
		wanted[id] = re.MatchString(f.Name) || re.MatchString(f.SystemName) || re.MatchString(f.File)
	}
	binaries := make([]bool, len(v.Mappings))
	for id, m := range v.Mappings {
		binaries[id] = re.MatchString(m.File)
	}
	address, isAddress := addressIn(re)
	for _, loc := range v.Locations {
		switch {
		case len(loc.Lines) == 0:
		case isAddress && loc.Address == address:
			wanted[loc.Lines[len(loc.Lines)-1].Function] = true
		case loc.Mapping != profile.NoMapping && binaries[loc.Mapping]:
			wanted[loc.Lines[0].Function] = true
		}
	}
	return wanted
}

// readLines shows every line that has a cost or a step, with or without its text.
func (s *Section) readLines(files *reader) {
	var text []string
	if s.File != "" {
		var file *srcfile.File
		if file, s.Err = files.open(s.Routine); s.Err == nil {
			text = file.Lines
		}
	}
	costs := s.lineCosts()
	numbers := slices.AppendSeq(slices.Collect(maps.Keys(costs)), maps.Keys(s.Steps))
	first, last := s.window()
	for number := first; number <= min(max(last, slices.Max(numbers)), len(text)); number++ {
		numbers = append(numbers, number)
	}
	slices.Sort(numbers)
	for _, number := range slices.Compact(numbers) {
		s.Lines = append(s.Lines, Line{number, lineOf(text, number), costs[number]})
	}
}

func lineOf(text []string, number int) string {
	if number < 1 || number > len(text) {
		return ""
	}
	return text[number-1]
}

// An unfolder hands out steps to the lines of sections.
type unfolder struct {
	*machine
	table    *routineTable
	finder   *srcfile.Finder
	sections map[*Routine]*Section
}

func (u *unfolder) sectionOf(line profile.Line) *Section {
	return u.sections[u.table.byFunction[line.Function]]
}

func (u *unfolder) unfold() {
	var procedures []*Procedure
	weights := map[*Procedure]query.Weight{}
	for id := range u.view.Locations {
		loc := &u.view.Locations[id]
		if !u.isShown(id) || !slices.ContainsFunc(loc.Lines, func(l profile.Line) bool { return u.sectionOf(l) != nil }) {
			continue
		}
		p := u.place(id)
		if p == nil {
			u.addBare(id, loc.Address)
			continue
		}
		weight, seen := weights[p]
		if !seen {
			procedures = append(procedures, p)
		}
		weight.Add(u.costs[id].Flat)
		weights[p] = weight
	}
	slices.SortStableFunc(procedures, func(a, b *Procedure) int { return bySize(weights[a], weights[b]) })
	decoded := min(len(procedures), maxProcedures)
	if err := u.disassemble(procedures[:decoded]); err != nil {
		u.report(err.Error())
		decoded = 0
	} else if decoded < len(procedures) {
		u.report(fmt.Sprintf("only the %d costliest of %d functions have assembly; narrow the pattern to see the others'",
			decoded, len(procedures)))
	}
	for _, p := range procedures[:decoded] {
		u.addProcedure(p)
	}
	for _, p := range procedures[decoded:] {
		for _, l := range p.locations {
			u.addBare(l.id, l.address)
		}
	}
}

// addBare adds a location whose instruction is not known.
func (u *unfolder) addBare(location int, address uint64) {
	in := Instruction{Cost: u.costs[location], sampled: &u.view.Locations[location]}
	in.Address = address
	u.addSampled(in)
}

// addSampled adds an instruction whose inlined calls the profile records.
func (u *unfolder) addSampled(in Instruction) {
	frames := make([]symbol.Frame, len(in.sampled.Lines))
	for depth, line := range in.sampled.Lines {
		f := &u.view.Functions[line.Function]
		frames[depth] = symbol.Frame{Function: f.Name, File: f.File, Line: int(line.Line)}
	}
	for depth, line := range in.sampled.Lines {
		if s := u.sectionOf(line); s != nil {
			u.add(s, in, frames, depth)
		}
	}
}

// addProcedure adds the sampled instructions, and those around them.
func (u *unfolder) addProcedure(p *Procedure) {
	var present []*Section
	for _, l := range p.locations {
		for _, line := range u.view.Locations[l.id].Lines {
			if s := u.sectionOf(line); s != nil && !slices.Contains(present, s) {
				present = append(present, s)
			}
		}
	}
	for _, in := range p.Instructions {
		if in.sampled != nil {
			u.addSampled(in)
			continue
		}
		frames := p.binary.CallsAt(in.Address)
		for _, s := range present {
			if len(frames) == 0 && s.shows(in.File, in.Line) {
				u.add(s, in, []symbol.Frame{{Line: in.Line}}, 0)
			}
			for depth, frame := range frames {
				if frame.File == s.recordedFile && frame.Line > 0 && s.isCalled(frame.Function) {
					u.add(s, in, frames, depth)
				}
			}
		}
	}
}

func (r *Routine) shows(file string, line int) bool {
	first, last := r.window()
	return file == r.recordedFile && first <= line && line <= last
}

// isCalled reports whether a binary's name for a function is the routine's.
func (r *Routine) isCalled(name string) bool {
	name = strings.TrimSuffix(symbol.Demangle(name), ".abi0")
	return name == r.Name || strings.Contains(name, "[") && funcname.Short(name) == funcname.Short(r.Name)
}

// add puts an instruction under the line of one of its frames.
func (u *unfolder) add(s *Section, in Instruction, frames []symbol.Frame, own int) {
	step := Step{Instruction: in, Sites: frames[own+1:]}
	for _, frame := range slices.Backward(frames[:own]) {
		frame.Function = symbol.Demangle(frame.Function)
		step.Calls = append(step.Calls, Call{frame, u.textOf(frame)})
	}
	s.Steps[frames[own].Line] = append(s.Steps[frames[own].Line], step)
}

func (u *unfolder) textOf(frame symbol.Frame) string {
	if u.finder == nil {
		return ""
	}
	file, err := u.finder.Open(frame.File, srcfile.Hint{Function: frame.Function})
	if err != nil {
		return ""
	}
	return strings.TrimSpace(lineOf(file.Lines, frame.Line))
}
