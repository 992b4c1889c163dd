package explain

import (
	"cmp"
	"fmt"
	"go/ast"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"

	"example.com/hotpath/internal/gocode/facts"
	"example.com/hotpath/internal/gocode/funcname"
	"example.com/hotpath/internal/gocode/gotool"
)

// addEvidence adds to a finding what was measured beside its shares, and what the compiler says.
func (a *analysis) addEvidence(f *Finding, s *subject) {
	if s.verdicts == nil && a.Program != nil && s.file != nil {
		f.reason = sentences(f.reason, whatAllocates(s, a.nouns), a.whatEscapes(s), a.loopsAround(s, f.Cause), a.whyNotInlined(s, f.Cause))
	}
	f.Lines, f.Path = a.costlyLines(s), callPath(s)
	var collection string
	if f.EstimatedCPU >= 0.005 {
		collection = fmt.Sprintf("Collecting its garbage is an estimated %s of CPU.", percent(f.EstimatedCPU))
	}
	f.evidence = sentences(otherLines(f), collection, a.perOperation(f, s), pathSentence(f))
	f.Why = sentences(f.reason, f.evidence)
}

func sentences(list ...string) string {
	return strings.Join(slices.DeleteFunc(list, func(s string) bool { return s == "" }), " ")
}

// costlyLines lists the lines that have a real part of a finding's cost, from the costliest down.
func (a *analysis) costlyLines(s *subject) (lines []Line) {
	byLine := map[siteKey][]*tally{}
	amounts := map[siteKey]float64{}
	for _, t := range s.lines {
		key := siteKey{file: t.site.File, line: t.site.Line}
		byLine[key], amounts[key] = append(byLine[key], t), amounts[key]+t.accounts[s.leading()].amount/s.accounts[s.leading()].amount
	}
	for _, key := range heaviest(amounts, func(a, b siteKey) int { return cmp.Or(cmp.Compare(a.file, b.file), cmp.Compare(a.line, b.line)) }) {
		if t := sum(byLine[key]); len(lines) == 0 || amounts[key] >= 0.05 {
			lines = append(lines, Line{DisplayPath(a.statementAt(t.site).path), int(key.line), t.share()})
		}
	}
	return lines
}

func otherLines(f *Finding) string {
	const named = 4
	var places []string
	for _, l := range f.Lines {
		if (l.File != f.File || l.Line < f.Line || l.Line > f.EndLine) && l.Line > 0 && len(places) < named {
			places = append(places, fmt.Sprintf("%s:%d", path.Base(l.File), l.Line))
		}
	}
	switch len(places) {
	case 0:
		return ""
	case len(f.Lines):
		return "The cost shows at " + strings.Join(places, ", ") + "."
	}
	return "The cost includes " + strings.Join(places, ", ") + "."
}

// perOperation measures a finding in the benchmark of which it has the largest part.
func (a *analysis) perOperation(f *Finding, s *subject) string {
	r := a.mainRun(s.tally)
	shares, subject := s.inRun(r), "the program"
	var cost string
	if b := r.benchmark; b != nil {
		f.PerOp, subject = &PerOp{b.Name, roughly(shares[allocObjects] * b.AllocsPerOp), roughly(shares[allocBytes] * b.BytesPerOp)}, b.Name
		if f.PerOp.Allocs >= 0.1 || f.PerOp.Bytes >= 1 {
			cost = fmt.Sprintf("In %s, it accounts for about %s allocs/op and %s B/op.", b.Name, number(f.PerOp.Allocs), number(f.PerOp.Bytes))
			subject = "the benchmark"
		}
	}
	// Amdahl's law holds for the CPU alone.
	if a.nouns[cpu] != "CPU" || !r.spends(cpu) || r.relevance(wait) > 0 || r.busy() < 0.5 || shares[cpu] < 2*worthShowing {
		return cost
	}
	// The change that a rule asks for often removes the rest of its lines too, but not their other allocations.
	share, rests := shares[cpu], map[*tally]bool{}
	for _, t := range s.lines {
		if rest := a.unexplained[t.site.whole]; rest != nil && s.verdicts != nil && !rests[rest] && !rest.allocatesElsewhere(t) {
			share, rests[rest] = share+rest.inRun(r)[cpu], true
		}
	}
	if outside := r.ledgers[cpu].accounts[nil]; outside != nil && r.benchmark != nil {
		share /= 1 - outside.amount/r.ledgers[cpu].total // the scheduler works for the benchmark, and would have less to do
	}
	// Beyond this, a few samples more or less would double the gain.
	const mostKnown = 0.8
	if share > mostKnown {
		return sentences(cost, "It is nearly all of the CPU time of "+subject+".")
	}
	f.MaxSpeedup = math.Round(100/(1-share)) / 100
	if r.benchmark == nil {
		return "Without it, the same work would take at best " + percent(1-share) + " of the CPU time."
	}
	digits := 1
	if f.MaxSpeedup < 1.2 {
		digits = 2
	}
	return sentences(cost, fmt.Sprintf("Without it, %s could be up to about %.*fx as fast.", subject, digits, f.MaxSpeedup))
}

// roughly keeps the two digits that an estimate from samples deserves.
func roughly(value float64) float64 {
	if value < 0.05 {
		return 0
	}
	unit := math.Pow10(max(int(math.Floor(math.Log10(value)))-1, -1))
	if unit < 1 {
		return math.Round(value*10) / 10
	}
	return math.Round(value/unit) * unit
}

// callPath follows a finding's callers outwards, for as long as one has most of its cost.
func callPath(s *subject) (path []Caller) {
	account := &s.accounts[s.leading()]
	var known callers
	for depth := range known {
		amounts := map[*site]float64{}
		for list, amount := range account.callers {
			if list[depth] != nil && slices.Equal(list[:depth], known[:depth]) {
				amounts[list[depth]] += amount
			}
		}
		next := heaviest(amounts, compareSites)
		if len(next) == 0 || next[0].inTest || amounts[next[0]] <= account.amount/2 {
			break
		}
		known[depth] = next[0]
		path = append(path, Caller{next[0].Name, DisplayPath(next[0].File), int(next[0].Line)})
	}
	return path
}

func pathSentence(f *Finding) string {
	var names []string
	for _, c := range f.Path {
		if len(names) > 0 {
			_, name := funcname.Split(funcname.Short(c.Function))
			names = append(names, name)
		} else if c.Function != f.Function {
			names = append(names, describe(c.Function, c.File, c.Line))
		}
	}
	if names == nil {
		return ""
	}
	return "Called mostly from " + strings.Join(names, " ← ") + "."
}

// whatEscapes gives the compiler's reasons for the allocations of the costliest line.
func (a *analysis) whatEscapes(s *subject) string {
	const named = 2
	if s.accounts[allocBytes].direct < s.accounts[allocBytes].amount/4 || s.accounts[allocBytes].amount < worthShowing && s.accounts[allocObjects].amount < worthShowing {
		return ""
	}
	var reasons []string
	for _, note := range a.Program.Notes(s.path, int(s.site.Line)) {
		if note.Kind != gotool.Escapes && note.Kind != gotool.Moved {
			continue
		}
		if note.Subject == "append" && len(s.accounts[allocBytes].makers) > 0 && !s.grows() {
			continue
		}
		if e := a.Program.Escape(note); len(e.Chain) > 0 && e.Chain[0] != facts.KeptByCallee && len(reasons) < named && !a.Program.IsNeverAllocated(note) && !slices.Contains(reasons, e.String()) {
			reasons = append(reasons, e.String())
		}
	}
	if reasons == nil {
		return ""
	}
	return "What escapes: " + strings.Join(reasons, "; ") + "."
}

// loopsAround says what repeats a line that only computes, as its cost is then a matter of how often it runs.
func (a *analysis) loopsAround(s *subject, cause Cause) string {
	decl, line := a.Program.FuncAt(s.path, int(s.site.Line)), int(s.site.Line)
	if decl == nil || cause != Compute {
		return ""
	}
	var heads []string
	for loop := range facts.All[ast.Stmt](decl) {
		if first := a.Program.Line(loop.Pos()); facts.Body(loop) != nil && first <= line && line <= a.Program.Line(loop.End()) {
			heads = append(heads, strconv.Itoa(first))
		}
	}
	switch len(heads) {
	case 0:
		return ""
	case 1:
		return "The loop on line " + heads[0] + " repeats it."
	}
	return "It is in nested loops, on lines " + strings.Join(heads, ", ") + ", whose lengths multiply."
}

// whyNotInlined speaks of a function whose calls are a real part of its cost.
func (a *analysis) whyNotInlined(s *subject, cause Cause) string {
	decl := a.Program.FuncAt(s.path, int(s.site.Line))
	if decl == nil || cause != Compute || strings.Contains(s.site.Name, ".func") {
		return ""
	}
	first, last := a.Program.Line(decl.Pos()), a.Program.Line(decl.End())
	var atEdges float64
	isLeaf := s.accounts[cpu].callees[callee{}] > s.accounts[cpu].amount/2
	for _, t := range s.lines {
		if line := int(t.site.Line); line == first || line == last {
			atEdges += t.accounts[cpu].amount
		}
	}
	const short = 12
	isBrief := isLeaf && last-first <= short && !facts.Has(decl.Body, func(s ast.Stmt) bool { return facts.Body(s) != nil })
	for _, note := range a.Program.Notes(s.path, first) {
		if note.Kind == gotool.CannotInline && (isBrief || atEdges >= s.accounts[cpu].amount/10) {
			return decl.Name.Name + " is not inlined: " + inPlainWords(note.Reason) + "."
		}
	}
	return ""
}

func inPlainWords(reason string) string {
	var cost, budget int
	if _, err := fmt.Sscanf(reason, "function too complex: cost %d exceeds budget %d", &cost, &budget); err == nil {
		return fmt.Sprintf("its size is %d, and the compiler's limit is %d", cost, budget)
	}
	if op, ok := strings.CutPrefix(reason, "unhandled op "); ok {
		return "it has a " + strings.ToLower(op) + " statement"
	}
	return "it is " + strings.TrimPrefix(strings.Replace(reason, "call to", "a caller of", 1), "it is ")
}
