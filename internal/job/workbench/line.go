package workbench

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"example.com/hotpath/internal/pprof/calltree"
	"example.com/hotpath/internal/pprof/listing"
	"example.com/hotpath/internal/pprof/report"
	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/profile/query"
)

// A LineDetail says what one line of a function does.
type LineDetail struct {
	Measure      Measure       `json:"measure"`
	Callees      []Callee      `json:"callees"` // the costliest first
	Instructions []Instruction `json:"instructions"`
	Warnings     []string      `json:"warnings,omitempty"`
}

// A Callee is a function that a line calls, with the cost of those calls.
type Callee struct {
	Name Name   `json:"name"`
	Cost Amount `json:"cost"`
}

// An Instruction is one of a line's. In a comparison, it has no Before.
type Instruction struct {
	Address string `json:"address"`
	Text    string `json:"text"`
	Inlined string `json:"inlined,omitempty"` // the function and line that it comes from, if that is another
	// Copy says where this copy of the line is in the binary, on the first instruction of each.
	Copy  string `json:"copy,omitempty"`
	Apart bool   `json:"apart,omitempty"` // instructions of other lines come before it
	Flat  Amount `json:"flat,omitzero"`
	Cum   Amount `json:"cum,omitzero"`
}

// LineDetail unfolds the selected line of the selected function.
func (w *Workbench) LineDetail(q Query) (*LineDetail, error) {
	r, err := w.findRoutine(q)
	if err != nil {
		return nil, err
	} else if r.function == nil || q.Line == 0 {
		return nil, errors.New("no line is selected")
	}
	r.Line = q.Line
	detail := &LineDetail{Measure: r.measure(), Callees: r.callees(), Instructions: []Instruction{}}
	return detail, r.disassemble(detail)
}

func (r routine) callees() []Callee {
	const most = 12
	flame := r.Flame(calltree.FlameOptions{
		From: r.selected(), Shallow: true, Admit: func(report.NodeID) bool { return true },
	})
	callees := []Callee{}
	for _, frame := range flame.Frames[1:] { // each is a line of a callee
		name := r.names.name(frame.Node)
		name.Short, name.Line = shortName(name.ID), 0
		i := slices.IndexFunc(callees, func(c Callee) bool { return c.Name.ID == name.ID })
		if i < 0 {
			i, callees = len(callees), append(callees, Callee{Name: name})
		}
		callees[i].Cost.add(r.amount(frame.Cost))
	}
	slices.SortStableFunc(callees, func(a, b Callee) int { return cmp.Compare(b.Cost.Size(), a.Cost.Size()) })
	return callees[:min(len(callees), most)]
}

// byLocation makes each location a node.
type byLocation int

func (count byLocation) Len() int { return int(count) }

func (byLocation) At(id profile.LocationID) []report.Frame {
	return []report.Frame{report.NewFrame(report.NodeID(id), false)}
}

// disassemble takes the instructions from package listing, and their costs from
// the scene. Listing gets a stand-in profile, which spares it the samples.
func (r routine) disassemble(detail *LineDetail) error {
	type place struct {
		mapping profile.MappingID
		address uint64
	}
	sums := map[place]calltree.Sum{}
	sampled := profile.NewBuilder(profile.Header{SampleTypes: []profile.ValueType{{Name: "sampled"}}})
	for id, sum := range r.selection.Stacks(byLocation(len(r.view.Locations))).Sums() {
		if loc := &r.view.Locations[id]; sum.Cum.Value != 0 {
			all := sums[place{loc.Mapping, loc.Address}]
			all.Flat.Value, all.Cum.Value = all.Flat.Value+sum.Flat.Value, all.Cum.Value+sum.Cum.Value
			sums[place{loc.Mapping, loc.Address}] = all
			sampled.AppendSample([]profile.LocationID{profile.LocationID(id)}, []int64{1}, profile.NoLabels)
		}
	}
	standIn := sampled.Profile()
	standIn.Mappings, standIn.Functions, standIn.Locations = r.view.Mappings, r.view.Functions, r.view.Locations
	options := query.Defaults()
	options.IntelSyntax = r.IntelSyntax
	v, err := query.New(standIn, options)
	if err != nil {
		return err
	}
	const most = 2000
	var steps []listing.Step
	var problems []string
	for _, name := range r.instantiations() {
		more, others := listing.Steps(v, name, int(r.Line))
		steps, problems = append(steps, more...), append(problems, others...)
	}
	for _, problem := range slices.Compact(problems) {
		detail.Warnings = append(detail.Warnings, clip(problem, longestName))
	}
	steps = slices.DeleteFunc(steps, func(step listing.Step) bool { return step.Text == "" })
	if len(steps) > most {
		detail.Warnings = append(detail.Warnings,
			fmt.Sprintf("only the first %d of %d instructions are listed", most, len(steps)))
	}
	copies := sortByCopy(steps)
	for i, step := range steps[:min(len(steps), most)] {
		in := Instruction{Address: strconv.FormatUint(step.Address, 16), Text: clip(step.Text, 300)}
		if i == 0 || copies[step.Address] != copies[steps[i-1].Address] {
			in.Copy = copies[step.Address]
		} else {
			in.Apart = steps[i-1].Address+uint64(steps[i-1].Size) != step.Address
		}
		if n := len(step.Calls); n > 0 {
			call := step.Calls[n-1]
			in.Inlined = shortName(call.Function) + " " + clip(lastElements(call.File, 1), 160) + ":" + strconv.Itoa(call.Line)
		}
		if loc := step.Sampled(); loc != nil {
			sum := sums[place{loc.Mapping, loc.Address}]
			in.Cum = r.amount(sum.Cum)
			if len(step.Calls) == 0 {
				in.Flat = r.amount(sum.Flat)
			}
		}
		detail.Instructions = append(detail.Instructions, in)
	}
	return nil
}
