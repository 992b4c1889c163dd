package listing

import (
	"fmt"
	"slices"
	"sort"

	"example.com/hotpath/internal/pprof/report"
	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/profile/query"
	"example.com/hotpath/internal/profile/symbol"
)

// A Procedure is a function as a binary has it, with all that was inlined into it.
type Procedure struct {
	Name string
	report.Cost
	Instructions []Instruction

	binary    *symbol.Binary
	symbol    symbol.Symbol
	locations []placedLocation
}

// An Instruction is a machine instruction with its cost.
type Instruction struct {
	symbol.Instruction
	report.Cost
	sampled *profile.Location // nil if no sample has it on its stack
	// Procedure names the function of the binary that holds it, if it was disassembled.
	Procedure string
}

// Sampled returns a location of the profile that is at the instruction, or nil.
func (in Instruction) Sampled() *profile.Location { return in.sampled }

// A placedLocation is a location with its address in the file.
type placedLocation struct {
	id      int
	address uint64
}

// A machine finds the machine code of a profile's locations.
type machine struct {
	view       *query.View
	costs      []report.Cost // by location
	binaries   map[profile.MappingID]*symbol.Binary
	procedures map[procedureKey]*Procedure
	problems   []string
}

type procedureKey struct {
	file    string
	address uint64
}

func newMachine(v *query.View) *machine {
	m := &machine{
		view: v, costs: make([]report.Cost, len(v.Locations)),
		binaries: map[profile.MappingID]*symbol.Binary{}, procedures: map[procedureKey]*Procedure{},
	}
	t := newTally(v)
	for id := range m.costs {
		t.post(id, t.open(&m.costs[id]), true)
	}
	t.sum()
	return m
}

func (m *machine) close() {
	for _, b := range m.binaries {
		if b != nil {
			b.Close()
		}
	}
}

// isShown reports whether a location has a cost that the listing should show.
func (m *machine) isShown(location int) bool {
	return !isZero(m.costs[location]) && !isDropped(m.view, m.costs[location])
}

func (m *machine) report(problem string) {
	if !slices.Contains(m.problems, problem) {
		m.problems = append(m.problems, problem)
	}
}

// binary returns the binary of a mapping, or nil.
func (m *machine) binary(id profile.MappingID) *symbol.Binary {
	b, tried := m.binaries[id]
	if tried {
		return b
	}
	const advice = "for assembly, name the binary before the profile"
	switch {
	case id == profile.NoMapping || m.view.Mappings[id].File == "":
		m.report("the profile does not name its binary; " + advice)
	case !symbol.IsVirtual(&m.view.Mappings[id]):
		var err error
		if b, err = symbol.OpenMapping(&m.view.Mappings[id]); err != nil {
			m.report(fmt.Sprintf("%v; %s", err, advice))
		}
	}
	m.binaries[id] = b
	return b
}

// place adds a location to the procedure that holds it, and returns that or nil.
func (m *machine) place(location int) *Procedure {
	loc := &m.view.Locations[location]
	if loc.Address == 0 {
		return nil
	}
	b := m.binary(loc.Mapping)
	if b == nil {
		return nil
	}
	mapping := &m.view.Mappings[loc.Mapping]
	address := loc.Address - b.Bias(mapping)
	function, found := b.FunctionAt(address)
	if !found {
		return nil
	}
	key := procedureKey{mapping.File, function.Address}
	p := m.procedures[key]
	if p == nil {
		p = &Procedure{Name: symbol.Demangle(function.Name), binary: b, symbol: function}
		m.procedures[key] = p
	}
	p.locations = append(p.locations, placedLocation{location, address})
	return p
}

// disassemble gives procedures their instructions and their costs.
func (m *machine) disassemble(procedures []*Procedure) error {
	syntax := symbol.GoSyntax
	if m.view.Options.IntelSyntax {
		syntax = symbol.IntelSyntax
	}
	t := newTally(m.view)
	for _, p := range procedures {
		decoded, err := p.binary.Disassemble(p.symbol, syntax)
		if err != nil {
			return err
		}
		p.Instructions = make([]Instruction, len(decoded))
		for i, in := range decoded {
			p.Instructions[i] = Instruction{Instruction: in, Procedure: p.Name}
		}
		m.post(t, p)
		m.checkBuild(p)
	}
	t.sum()
	return nil
}

func (m *machine) post(t *tally, p *Procedure) {
	whole := t.open(&p.Cost)
	accounts := map[*Instruction]account{}
	for _, l := range p.locations {
		if isDropped(m.view, m.costs[l.id]) {
			continue
		}
		in := p.instructionAt(l.address)
		if _, opened := accounts[in]; !opened {
			accounts[in] = t.open(&in.Cost)
		}
		if in.sampled == nil && m.isShown(l.id) {
			in.sampled = &m.view.Locations[l.id]
		}
		t.post(l.id, accounts[in], true)
		t.post(l.id, whole, true)
	}
}

// instructionAt allows for an address inside an instruction, as a caller's is.
func (p *Procedure) instructionAt(address uint64) *Instruction {
	next := sort.Search(len(p.Instructions), func(i int) bool { return p.Instructions[i].Address > address })
	return &p.Instructions[next-1]
}

// checkBuild compares line numbers where no build id vouches for the binary.
func (m *machine) checkBuild(p *Procedure) {
	var agree, differ int
	var mapping *profile.Mapping
	for _, l := range p.locations {
		loc := &m.view.Locations[l.id]
		mapping = &m.view.Mappings[loc.Mapping]
		line := int64(p.instructionAt(l.address).Line)
		switch {
		case len(loc.Lines) == 0 || loc.Lines[0].Line <= 0 || line == 0:
		case loc.Lines[0].Line == line:
			agree++
		default:
			differ++
		}
	}
	if differ > agree && !m.view.Options.NoInlines && !p.binary.IsBuildOf(mapping) {
		m.report(mapping.File + " seems not to be the build that was profiled: it has other lines at the sampled addresses")
	}
}
