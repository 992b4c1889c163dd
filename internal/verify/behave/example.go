package behave

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"example.com/hotpath/internal/verify/behave/spell"
	"example.com/hotpath/internal/verify/behave/wire"
)

// describe puts a proof into words and into Go.
func (c *comparison) describe(owner string, p *proof) *finding {
	observed := p.Key
	if p.Part == wire.Result || p.Part == wire.Error {
		observed = wire.Key{} // the call is the last statement, and speaks for itself
	}
	steps := p.Case
	if !atEnd(p.Part) {
		steps = steps[:p.Step+1]
	}
	example := &Example{Call: strings.Join(c.speller.Case(steps, observed).Statements, "\n")}
	example.Test = c.test(owner, steps, p)
	example.Old, example.New = clip(shown(p, before), shown(p, after))
	reason := whatDiffers(p.Key, p.facets)
	if p.isWritten() {
		reason = "it writes something else to an argument"
	}
	if p.isSometimes {
		reason += ", in some runs"
	}
	return &finding{reason: reason, example: example}
}

func whatDiffers(key wire.Key, facets [2]*wire.Facet) string {
	switch key.Part {
	case wire.Death:
		return "the new code " + facets[after].Text
	case wire.Panic:
		if facets[before] == nil {
			return "the new code panics"
		} else if facets[after] == nil {
			return "the new code no longer panics"
		}
		return "it panics with another value"
	case wire.Error:
		return "it returns another error"
	case wire.Argument:
		return "it leaves an argument or its receiver in another state"
	case wire.Output:
		return [...]string{"it prints something else", "it logs something else"}[key.Index]
	case wire.Callback:
		return "it calls a func argument, or sends to a channel, with other values"
	case wire.Final:
		return "a value that it was given ends in another state"
	case wire.Variable:
		return "it leaves another value in " + key.Name
	case wire.Later:
		if key.Name != "" {
			return "its result shares memory, so that a write to one part also changes another"
		}
		return "its result shares memory, and is changed by what comes later"
	case wire.Spare:
		return "it writes to a slice argument beyond its length"
	case wire.Private:
		return "the private state of " + key.Name + " differs"
	}
	return "it returns another result"
}

// shown returns what a side did: all the results of the step, if it is about one of them.
func shown(p *proof, side int) string {
	facet, outcome := p.facets[side], p.outcomes[side]
	switch p.Part {
	case wire.Later, wire.Spare:
		if facet == nil && p.Name != "" {
			return p.Name + " are apart"
		} else if facet == nil {
			key := p.Key
			key.Part = map[wire.Part]wire.Part{wire.Later: wire.Result, wire.Spare: wire.Argument}[p.Part]
			facet = facetOf(&outcome, key)
		}
	case wire.Death, wire.Panic, wire.Result, wire.Error:
		var results []string
		for _, f := range outcome.Facets {
			if f.Step == p.Step && (f.Part == wire.Result || f.Part == wire.Error || isPanic(f.Part)) {
				results = append(results, f.Text)
			}
		}
		if results != nil {
			return strings.Join(results, ", ")
		} else if facet == nil {
			return "returns"
		}
	}
	if facet == nil {
		return "nothing"
	}
	if p.isWritten() {
		return strings.TrimPrefix(facet.Text, "&")
	}
	return facet.Text
}

// clip shortens two texts to the part where they begin to differ.
func clip(a, b string) (string, string) {
	const lead, most = 60, 240
	if max(len(a), len(b)) <= most {
		return a, b
	}
	common := 0
	for common < min(len(a), len(b)) && a[common] == b[common] {
		common++
	}
	part := func(text string) string {
		from := max(common-lead, 0)
		to := min(from+most, len(text))
		for from > 0 && !utf8.RuneStart(text[from]) {
			from--
		}
		return "…"[:3*min(from, 1)] + strings.ToValidUTF8(text[from:to], "") + "…"[:3*min(len(text)-to, 1)]
	}
	return part(a), part(b)
}

const wantOutput = `stdout := *os.Stdout
file, _ := os.Create(t.TempDir() + "/stdout")
*os.Stdout = *file
%s
*os.Stdout = stdout
file.Close()
got, _ := os.ReadFile(file.Name())
if want := %s; string(got) != want {
t.Errorf("it prints %%q, want %%q", got, want)
}`

// test writes a test that the old side passes and the new one fails, or returns "".
func (c *comparison) test(owner string, steps wire.Case, p *proof) string {
	code := c.speller.Case(steps, p.Key)
	last := len(code.Statements) - 1
	old, now := p.facets[before], p.facets[after]
	for _, f := range p.outcomes[before].Facets {
		// The harness goes on after a step that fails, and a test cannot.
		if f.Step < len(steps) && (f.Part == wire.Skipped || isPanic(f.Part)) && normal(f.Key) != p.Key {
			return ""
		}
	}
	// The harness flushes a bufio.Writer whenever it looks at one.
	isBuffer := func(s wire.Step) bool { return s.Name == wire.Library+"bufio.NewWriter($0)" }
	switch {
	case !code.IsExact, p.isUnsteady, p.isWritten() && slices.ContainsFunc(steps, isBuffer):
		return ""
	case p.Part == wire.Output && p.Index > 0, p.Part == wire.Later && p.Name != "": // no one value shows these
		return ""
	case p.Part == wire.Death, p.Part == wire.Panic && old == nil: // to get to the end is to pass
	case p.Part == wire.Panic && now == nil:
		const wantPanic = "defer func() {\nif recover() == nil {\nt.Error(\"no panic\")\n}\n}()"
		code.Statements = slices.Insert(code.Statements, last, wantPanic)
	case p.Part == wire.Output:
		want := `""`
		if old != nil {
			want = old.Text
		}
		code.Statements[last] = fmt.Sprintf(wantOutput, code.Statements[last], want)
	default:
		if old == nil && p.Part == wire.Later {
			old = facetOf(&p.outcomes[before], wire.Key{Step: p.Step, Part: wire.Result, Index: p.Index})
		}
		leaf, ok := differingLeaf(old, now)
		if p.Part == wire.Spare {
			slice := c.speller.Type(steps[p.Step].Args[p.Index].Type)
			leaf.Expr = "reflect.DeepEqual(arg[len(arg):cap(arg)], make(" + slice + ", cap(arg)-len(arg)))"
			leaf.Want, ok = "true", code.Root == "arg"
		}
		if !ok || code.Root == "" {
			return ""
		}
		code.Statements = append(code.Statements, c.speller.Check(code, leaf))
	}
	body := strings.Join(code.Statements, "\n")
	if p.isSometimes {
		body = "for i := 0; i < 200 && !t.Failed(); i++ {\n" + body + "\n}"
	}
	const format = "func Test%sAsBefore(t *testing.T) {\n%s\n}\n"
	return string(c.speller.File(fmt.Sprintf(format, spell.Identifier(owner), body)))
}

// differingLeaf returns the first leaf of the old facet that the new one has with another value, or else lacks.
func differingLeaf(old, now *wire.Facet) (lacking wire.Leaf, ok bool) {
	if old == nil || now == nil {
		return lacking, false
	}
	wants := map[string]string{}
	zeros := []string{"0", "0x0", `""`, "false", "true"} // as a key that is missing gives too
	for _, leaf := range now.Leaves {
		wants[leaf.Expr] = leaf.Want
	}
	for _, leaf := range old.Leaves {
		if want, has := wants[leaf.Expr]; has && want != leaf.Want {
			return leaf, true
		} else if !has && !ok && !slices.Contains(zeros, leaf.Want) {
			lacking, ok = leaf, true
		}
	}
	return lacking, ok
}
