package behave

import (
	"cmp"
	"slices"
	"strings"

	"example.com/hotpath/internal/sys/unit"
	"example.com/hotpath/internal/verify/behave/wire"
)

// A finding is a confirmed difference in a call of a subject. Whether anyone can make that call is another matter.
type finding struct {
	reason  string
	example *Example

	isReal    bool // it was shrunk from a real call
	isForged  bool // its input may break an invariant
	isPrivate bool // no call was seen to show it
	// isPlain says that hardly a caller could be indifferent to it, as one could be to nil for empty.
	isPlain bool
	called  []string // the functions that the example calls itself
	ran     []string // the subjects whose changed lines it ran
}

func isPlain(part wire.Part, facets [2]*wire.Facet) bool {
	switch part {
	case wire.Result:
		if facets[before] == nil || facets[after] == nil { // a side did not get as far
			return true
		}
		asNil := strings.NewReplacer("[]", "nil", "{}", "nil", `""`, "nil")
		return asNil.Replace(facets[before].Text) != asNil.Replace(facets[after].Text)
	case wire.Panic: // a caller that works gives no input on which the old code panics
		return facets[before] == nil
	}
	return part == wire.Error || part == wire.Death || part == wire.Output || part == wire.Variable
}

// isSolid reports whether there is a finding, and whoever can call the function at will would see it.
func (f *finding) isSolid() bool { return f != nil && !f.isForged && !f.isPrivate }

func (c *comparison) addFinding(subject string, f *finding) {
	if known := c.findings[subject]; known == nil || !known.isSolid() && !f.isForged {
		c.findings[subject] = f
	}
}

// subjectsRun returns the subjects whose changed lines have hits, or else those that were entered.
func (c *comparison) subjectsRun(hits []wire.Hit) []string {
	moved := map[int]bool{}
	for _, hit := range hits {
		moved[hit.Counter()] = true
	}
	var ran, entered []string
	for _, subject := range c.Subjects {
		isRun := func(line Line) bool {
			return slices.ContainsFunc(c.sides[after].Lines[line], func(counter int) bool { return moved[counter] })
		}
		if decl := c.sides[after].Decls[subject.Name]; decl != nil && moved[decl.Entry] && len(subject.Lines) > 0 {
			entered = append(entered, subject.Name)
			// A difference may also come of a line that is gone, or that the new code does not get to.
			if slices.ContainsFunc(subject.Lines, isRun) || c.findings[subject.Name] != nil {
				ran = append(ran, subject.Name)
			}
		}
	}
	if ran == nil {
		return entered
	}
	return ran
}

// below returns the subjects with lines that a function is or calls.
func (c *comparison) below(name string) []string {
	if names, ok := c.belows[name]; ok {
		return names
	}
	reached := []string{name}
	for i := 0; i < len(reached); i++ {
		for _, subject := range c.Subjects {
			if slices.Contains(subject.Callers, reached[i]) && !slices.Contains(reached, subject.Name) {
				reached = append(reached, subject.Name)
			}
		}
	}
	c.belows[name] = slices.DeleteFunc(reached, func(name string) bool { return !c.hasLines(name) })
	return c.belows[name]
}

// agreements counts the inputs that moved a counter and on which the sides agreed. Those of a function that
// is known to differ are left out, unless all is true: they show nothing about the inputs that it can really get.
func (c *comparison) agreements(counter int, all bool) (count int) {
	for _, t := range c.targets {
		f := c.findings[t.name]
		if f == nil || f.isForged || all {
			count += t.agreed[counter]
		}
		if f == nil || all {
			count += t.agreedForged[counter]
		}
	}
	return count
}

func (c *comparison) hasRun(subject string, counter int, all bool) bool {
	return c.agreements(counter, all) > 0 || c.calls.cover(subject, counter)
}

// isCovered reports whether all the changed lines of a subject have run, but for those that only pass an error on.
func (c *comparison) isCovered(name string) bool {
	for _, line := range c.subjects[name].Lines {
		for _, counter := range c.sides[after].Lines[line] {
			if !c.sides[after].PassesError[counter] && !c.hasRun(name, counter, false) {
				return false
			}
		}
	}
	return true
}

// uncompared returns the callers of a subject that no made-up input got to, so that nothing is known of what they pass.
func (c *comparison) uncompared(name string) []string {
	return slices.DeleteFunc(slices.Clone(c.subjects[name].Callers), func(caller string) bool {
		decl := c.sides[after].Decls[caller]
		if decl == nil || c.model.Instances(caller) == nil { // a pinned call may have run it, but with nothing made up
			return caller == name
		}
		return caller == name || c.agreements(decl.Entry, true) > 0 || c.findings[caller] != nil
	})
}

// stands reports whether the finding of a subject needs no caller to bear it out.
func (c *comparison) stands(name string) bool {
	f := c.findings[name]
	if !f.isSolid() {
		return false
	} else if !slices.ContainsFunc(c.subjects[name].Callers, func(caller string) bool { return caller != name }) {
		return true
	}
	// A caller that has changed may have done so to match.
	return f.isPlain && slices.ContainsFunc(c.uncompared(name), func(caller string) bool { return !c.isEdited(caller) })
}

// blame returns, for each subject, the finding that it answers for, and the one that it only has a part in.
func (c *comparison) blame() (guilty, involved map[string]string) {
	guilty, involved = map[string]string{}, map[string]string{}
	// Mere callers come last: what they show is mostly explained by then.
	subjects := slices.Clone(c.Subjects)
	slices.SortStableFunc(subjects, func(a, b Subject) int { return min(len(b.Lines), 1) - min(len(a.Lines), 1) })
	for _, subject := range subjects {
		owner := subject.Name
		if !c.stands(owner) {
			continue
		}
		f := c.findings[owner]
		culprits := slices.DeleteFunc(slices.Clone(f.ran), func(name string) bool { return !c.findings[name].isSolid() })
		if c.hasLines(owner) {
			culprits = append(culprits, owner)
		} else if suspects := slices.Concat(f.ran, c.below(owner)); len(culprits) == 0 && len(suspects) > 0 {
			suspicion := func(name string) int {
				return slices.Index([]bool{guilty[name] != "", c.findings[name] != nil, !c.isCalledCleanly(name), true}, true)
			}
			if len(f.ran) > 0 {
				suspects = f.ran
			}
			culprits = []string{slices.MinFunc(suspects, func(a, b string) int { return suspicion(a) - suspicion(b) })}
		}
		for _, name := range culprits {
			if guilty[name] == "" || name == owner {
				guilty[name] = owner
			}
		}
		for _, name := range f.ran {
			if slices.Contains(f.called, name) || c.findings[name] != nil || !c.isCalledCleanly(name) {
				involved[name] = owner
			}
		}
	}
	return guilty, involved
}

func (c *comparison) isCalledCleanly(name string) bool {
	decl := c.sides[after].Decls[name]
	return slices.ContainsFunc(c.targets, func(t *target) bool { return t.name == name && t.agreed[decl.Entry] > 0 })
}

func (c *comparison) verdicts() (functions []Function) {
	guilty, involved := c.blame()
	for _, subject := range c.Subjects {
		if len(subject.Lines) == 0 {
			continue
		}
		name := subject.Name
		f := c.evidence(subject, guilty[name] != "")
		switch found := c.findings[guilty[name]]; {
		case found != nil:
			f.Verdict, f.Reason, f.Example, f.IsReal = Differs, found.reason, found.example, found.isReal
			if guilty[name] != name {
				f.Reason = "in a call of " + guilty[name] + ", " + f.Reason
			} else if callers := c.uncompared(name); len(callers) > 0 && len(found.called) > 0 {
				f.Reason += "; whether " + callers[0] + " can pass this is not known, as that could not be run"
			}
		case involved[name] != "":
			f.Verdict, f.Reason = Unchecked, "it has a part in the difference that "+involved[name]+" shows"
		default:
			f.Verdict, f.Reason = c.acquit(name, &f)
		}
		functions = append(functions, f)
	}
	return functions
}

// evidence counts the inputs and lines of a subject.
func (c *comparison) evidence(subject Subject, all bool) Function {
	f := Function{Name: subject.Name, File: subject.Lines[0].File, Line: subject.Lines[0].Line}
	f.Inputs = c.calls.agreed[subject.Name]
	if decl := c.sides[after].Decls[subject.Name]; decl != nil {
		f.File, f.Line = decl.Line.File, decl.Line.Line
		f.Inputs += c.agreements(decl.Entry, all)
	}
	for _, line := range subject.Lines {
		counters := c.sides[after].Lines[line]
		switch {
		case len(counters) == 0 || slices.Contains(f.Run, line) || slices.Contains(f.NotRun, line):
		case slices.ContainsFunc(counters, func(counter int) bool { return !c.hasRun(subject.Name, counter, all) }):
			f.NotRun = append(f.NotRun, line)
		default:
			f.Run = append(f.Run, line)
		}
	}
	if f.Inputs == 0 && c.calls.inProgram[subject.Name] {
		f.Inputs = 1
	}
	f.LinesRun, f.LinesChanged = len(f.Run), len(f.Run)+len(f.NotRun)
	return f
}

const fewestInputs = 50

// acquit decides between Same and Unchecked.
func (c *comparison) acquit(name string, f *Function) (Verdict, string) {
	var failed, unsteady, unrepeatable int
	isCutShort := false
	for _, t := range c.targets {
		if t.name == name {
			failed, unsteady, unrepeatable = failed+t.failed, unsteady+t.unsteady, unrepeatable+t.unrepeatable
			isCutShort = isCutShort || t.isCutShort
		}
	}
	doubt, obstacle := c.findings[name], c.obstacle(name)
	switch {
	case doubt != nil && !c.isDispelled(name, f.Inputs):
		return Unchecked, doubt.String() + ", and it is not known whether a caller can see that"
	case c.calls.doubts[name] != "":
		return Unchecked, c.calls.doubts[name]
	case isCutShort:
		return Unchecked, "the sides seemed to differ, but time ran out before that was confirmed"
	case unrepeatable > 2:
		return Unchecked, "the sides differed at times, but not again on the same input"
	case unsteady > 0 && (f.Inputs == 0 || !c.isCovered(name) || unsteady > f.Inputs):
		return Unchecked, "two runs of the old code differ from each other"
	case f.Inputs == 0 && obstacle != "":
		return Unchecked, obstacle + ", and the tests make no call of it that could be compared"
	case f.Inputs == 0 && failed > 0:
		return Unchecked, "the old code panicked or ran out of time or memory on all the input that could be made"
	case f.Inputs == 0:
		return Unchecked, "no arguments could be made for it"
	case !c.isCovered(name):
		lines := unit.Count(len(f.NotRun), "changed line")
		return Unchecked, strings.TrimPrefix(obstacle+"; "+lines+" did not run", "; ")
	case obstacle == "" && f.Inputs < min(fewestInputs, c.patienceFor(name)/10):
		return Unchecked, "too few of the inputs that could be made got as far as a result"
	case doubt != nil:
		return Same, doubt.String() + ", but no caller was seen to bring that about"
	case obstacle != "" && c.agreements(c.sides[after].Decls[name].Entry, false) == 0:
		return Same, obstacle + ", so it was compared only on real calls, and not in what it does outside the process"
	case unsteady > 0:
		return Same, "on some input two runs of the old code differ from each other, and that was left out"
	}
	return Same, ""
}

// isDispelled reports whether the finding of a subject, which no caller has borne out, was looked for well enough.
func (c *comparison) isDispelled(name string, inputs int) bool {
	isShielded := len(c.subjects[name].Callers) > 0 && len(c.uncompared(name)) == 0
	return inputs > c.patienceFor(name)/8 && c.isCovered(name) && (isShielded || c.findings[name].isForged)
}

func (f *finding) String() string {
	const most = 120
	call := strings.ReplaceAll(f.example.Call, "\n", "; ")
	if len(call) > most {
		call = strings.ToValidUTF8(call[:most], "") + "…"
	}
	if f.isForged {
		return "with a value that may break an invariant (" + call + "), " + f.reason
	}
	return "in the call " + call + ", " + f.reason
}

// obstacle says why a subject gets no made-up input, or returns "".
func (c *comparison) obstacle(name string) string {
	if c.isTarget(name) {
		return ""
	} else if c.sides[after].Decls[name] == nil || c.sides[before].Decls[name] == nil || name == "main" {
		return "it cannot be called"
	}
	for _, f := range c.model.Instances(name) {
		return "no " + c.speller.Type(c.model.Obstacle(f)) + " can be made for it"
	}
	return cmp.Or(c.Hazard(name), "no types were found to call it with")
}
