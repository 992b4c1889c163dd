package listing

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/profile/query"
)

// An AssemblyListing is the machine code of some functions with the cost of
// each instruction.
type AssemblyListing struct {
	View       *query.View
	Procedures []*Procedure // by name
	Warnings   []string
}

// Assembly lists the functions with samples whose symbols match re, or which
// hold the address that re spells.
func Assembly(v *query.View, re *regexp.Regexp) (*AssemblyListing, error) {
	m := newMachine(v)
	defer m.close()
	matches := make([]bool, len(v.Functions))
	for id, f := range v.Functions {
		matches[id] = re.MatchString(f.Name) || f.SystemName != f.Name && re.MatchString(f.SystemName)
	}
	address, isAddress := addressIn(re)

	// Only the binaries that could have a match are opened, or missed.
	promising := map[profile.MappingID]bool{}
	hint := ""
	for id := range v.Locations {
		loc := &v.Locations[id]
		if !m.isShown(id) {
			continue
		}
		depth := slices.IndexFunc(loc.Lines, func(l profile.Line) bool { return matches[l.Function] })
		if isAddress || len(loc.Lines) == 0 || depth >= 0 || loc.Mapping == 0 {
			promising[loc.Mapping] = true
		}
		if depth >= 0 && depth < len(loc.Lines)-1 {
			hint = fmt.Sprintf("; %s is inlined into %s", v.Functions[loc.Lines[depth].Function].Name, outermost(v, loc).Name)
		}
	}

	l := &AssemblyListing{View: v}
	decided := map[*Procedure]bool{}
	for id := range v.Locations {
		loc := &v.Locations[id]
		if !promising[loc.Mapping] {
			continue
		}
		p := m.place(id)
		if p == nil || decided[p] || !m.isShown(id) {
			continue
		}
		decided[p] = true
		bias := p.binary.Bias(&v.Mappings[loc.Mapping])
		if p.matches(re) || isAddress && (p.symbol.Contains(address) || p.symbol.Contains(address-bias)) {
			l.Procedures = append(l.Procedures, p)
		}
	}
	switch {
	case len(l.Procedures) > 0:
	case len(m.problems) > 0:
		return nil, errors.New("no matches found for regexp " + re.String() + ": " + m.problems[0])
	case isAddress:
		return nil, fmt.Errorf("no function with samples holds the address %#x", address)
	default:
		return nil, fmt.Errorf("no matches found for regexp %s%s", re, hint)
	}
	slices.SortStableFunc(l.Procedures, func(a, b *Procedure) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.symbol.Address, b.symbol.Address))
	})
	if err := m.disassemble(l.Procedures); err != nil {
		return nil, err
	}
	l.Warnings = m.problems
	return l, nil
}

func addressIn(re *regexp.Regexp) (uint64, bool) {
	address, err := strconv.ParseUint(re.String(), 0, 64)
	return address, err == nil
}

// matches also tries the name as a profile has it, without the linker's suffix.
func (p *Procedure) matches(re *regexp.Regexp) bool {
	return re.MatchString(p.symbol.Name) || re.MatchString(strings.TrimSuffix(p.Name, ".abi0"))
}

func outermost(v *query.View, loc *profile.Location) *profile.Function {
	return &v.Functions[loc.Lines[len(loc.Lines)-1].Function]
}

// Write prints the listing in the layout of pprof's -disasm.
func (l *AssemblyListing) Write(w io.Writer) error {
	const textWidth = 40
	v, out := l.View, bufio.NewWriter(w)
	fmt.Fprintf(out, "Total: %s\n", v.Format(v.Total))
	for _, p := range l.Procedures {
		writeHeading(out, v, p.Name, p.Flat.Value(), p.Cum.Value())
		previous := ""
		for _, in := range p.Instructions {
			text := in.Text
			if note := l.note(&in); note != previous {
				previous = note
				switch {
				case note == "":
				case len(text) < textWidth:
					text = fmt.Sprintf("%-*s;%s", textWidth, text, note)
				default:
					fmt.Fprintf(out, "%74s;%s\n", "", note)
				}
			}
			fmt.Fprintf(out, "%10s %10s %10x: %s\n", orDot(v, in.Flat.Value()), orDot(v, in.Cum.Value()), in.Address, text)
		}
	}
	return out.Flush()
}

// note says where an instruction is from, and for one with samples, in what function.
func (l *AssemblyListing) note(in *Instruction) string {
	note, file, line := "", in.File, int64(in.Line)
	if loc := in.sampled; loc != nil && len(loc.Lines) > 0 {
		function := outermost(l.View, loc)
		if function.Name != "" {
			note = function.Name + " "
		}
		if file == "" {
			file, line = function.File, loc.Lines[len(loc.Lines)-1].Line
		}
	}
	return note + position(file, int(line))
}

// position returns a place as file:line, without the folders.
func position(file string, line int) string {
	if file == "" {
		return ""
	}
	file = path.Base(strings.ReplaceAll(file, `\`, "/"))
	if line == 0 {
		return file
	}
	return file + ":" + strconv.Itoa(line)
}
