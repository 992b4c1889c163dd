package explain

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/types"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"

	"example.com/hotpath/internal/attribute"
	"example.com/hotpath/internal/finding"
	"example.com/hotpath/internal/gocode/facts"
	"example.com/hotpath/internal/gocode/gotool"
	"example.com/hotpath/internal/sys/unit"
)

// addEvidence adds to a finding what was measured beside its shares, and what the compiler says.
func (a *analysis) addEvidence(f *finding.Finding, s *subject) {
	if s.verdicts == nil && a.Program != nil && s.File != nil {
		f.Reason = finding.Sentences(f.Reason, whatAllocates(s, a.Nouns), a.whatEscapes(s),
			a.loopsAround(s), a.whyNotInlined(s, f.Cause))
	}
	f.Lines, f.Path = a.costlyLines(s), s.Accounts[s.Leading()].CallPath()
	var collection string
	if f.EstimatedCPU >= 0.005 {
		collection = fmt.Sprintf("Collecting its garbage is an estimated %s of CPU.", unit.Share(f.EstimatedCPU))
	}
	f.SetWhy(f.Reason, otherLines(f), collection, a.perOperation(f, s))
}

// costlyLines lists the lines that have a real part of a finding's cost, from the costliest down.
func (a *analysis) costlyLines(s *subject) (lines []finding.Line) {
	byLine := map[place][]*attribute.Tally{}
	amounts := map[place]float64{}
	for _, t := range s.lines {
		key := place{file: t.Site.File, line: t.Site.Line}
		byLine[key] = append(byLine[key], t)
		amounts[key] += t.Accounts[s.Leading()].Amount / s.Accounts[s.Leading()].Amount
	}
	inOrder := func(a, b place) int { return cmp.Or(cmp.Compare(a.file, b.file), cmp.Compare(a.line, b.line)) }
	for _, key := range attribute.Heaviest(amounts, inOrder) {
		if t := attribute.Sum(byLine[key]); len(lines) == 0 || amounts[key] >= 0.05 {
			lines = append(lines, finding.Line{
				File: finding.DisplayPath(a.StatementAt(t.Site.Node).Path), Line: int(key.line), Share: t.Share(),
			})
		}
	}
	return lines
}

func otherLines(f *finding.Finding) string {
	const named = 4
	var places []string
	for _, l := range f.Lines {
		if !f.Covers(l.File, l.Line) && l.Line > 0 && len(places) < named {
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
func (a *analysis) perOperation(f *finding.Finding, s *subject) string {
	r := a.MainRun(s.Tally, s.Leading())
	shares, subject := s.InRun(r), "the program"
	var cost string
	if b := r.Benchmark; b != nil {
		f.PerOp, subject = r.PerOp(shares[finding.AllocObjects], shares[finding.AllocBytes]), b.Name
		if f.PerOp.Allocs >= 0.1 || f.PerOp.Bytes >= 1 {
			cost = fmt.Sprintf("In %s, it accounts for about %s allocs/op and %s B/op.",
				b.Name, unit.Number(f.PerOp.Allocs), unit.Number(f.PerOp.Bytes))
			subject = "the benchmark"
		}
	}
	// Amdahl's law holds for the CPU alone.
	isCPUBound := a.Nouns[finding.CPU] == "CPU" && r.Spends(finding.CPU) &&
		r.Relevance(finding.Wait) == 0 && r.Busy() >= 0.5
	if !isCPUBound || shares[finding.CPU] < 2*attribute.WorthShowing {
		return cost
	}
	share := a.removableCPU(s, r)
	// Beyond this, a few samples more or less would double the gain.
	const mostKnown = 0.8
	if share > mostKnown && shares[finding.CPU] < share/2 {
		return finding.Sentences(cost, "With the rest of its lines, it is nearly all of the CPU time of "+subject+".")
	} else if share > mostKnown {
		return finding.Sentences(cost, "It is nearly all of the CPU time of "+subject+".")
	}
	f.MaxSpeedup = math.Round(100/(1-share)) / 100
	if r.Benchmark == nil {
		return "Without it, the same work would take at best " + unit.Share(1-share) + " of the CPU time."
	}
	digits := 1
	if f.MaxSpeedup < 1.2 {
		digits = 2
	}
	return finding.Sentences(cost,
		fmt.Sprintf("Without it, %s could be up to about %.*fx as fast.", subject, digits, f.MaxSpeedup))
}

// removableCPU returns the share of a run's CPU time that would go with a finding.
func (a *analysis) removableCPU(s *subject, r *attribute.Run) float64 {
	// The change that a rule asks for often removes the rest of its lines too, but not their other allocations.
	share, rests := s.InRun(r)[finding.CPU], map[*attribute.Tally]bool{}
	for _, t := range s.lines {
		rest := a.unexplained[t.Site.Whole]
		if rest != nil && s.verdicts != nil && !rests[rest] && !rest.AllocatesElsewhere(t) {
			share, rests[rest] = share+rest.InRun(r)[finding.CPU], true
		}
	}
	if outside := r.Ledgers[finding.CPU].Accounts[nil]; outside != nil && r.Benchmark != nil {
		// The scheduler works for the benchmark, and would have less to do.
		share /= 1 - outside.Amount/r.Ledgers[finding.CPU].Total
	}
	return share
}

// stakes returns what a change could save in each run.
func (a *analysis) stakes(s *subject) (list []Stake) {
	for _, r := range a.Runs {
		shares := s.InRun(r)
		stake := Stake{Time: shares[finding.Wait], Memory: max(shares[finding.AllocObjects], shares[finding.AllocBytes])}
		if shares[finding.CPU] > 0 {
			stake.Time = max(stake.Time, a.removableCPU(s, r))
		}
		if r.Benchmark != nil {
			stake.Benchmark = r.Benchmark.Name
		}
		list = append(list, stake)
	}
	return list
}

// whatEscapes gives the compiler's reasons for the allocations of the costliest line.
func (a *analysis) whatEscapes(s *subject) string {
	const named = 2
	if s.Bytes().Direct < s.Bytes().Amount/4 || max(s.Bytes().Amount, s.Objects().Amount) < attribute.WorthShowing {
		return ""
	}
	var reasons []string
	for _, note := range a.Program.Notes(s.Path, int(s.Site.Line)) {
		if note.Kind != gotool.Escapes && note.Kind != gotool.Moved {
			continue
		}
		if note.Subject == "append" && len(s.Bytes().Makers) > 0 && !s.Grows() {
			continue
		}
		e := a.Program.Escape(note)
		hasReason := len(e.Chain) > 0 && e.Chain[0] != facts.KeptByCallee && !a.Program.IsNeverAllocated(note)
		if hasReason && len(reasons) < named && !slices.Contains(reasons, e.String()) {
			reasons = append(reasons, e.String())
		}
	}
	if reasons == nil {
		return ""
	}
	return "What escapes: " + strings.Join(reasons, "; ") + "."
}

// loopsAround says what repeats a line, as its cost is also a matter of how often it runs.
func (a *analysis) loopsAround(s *subject) string {
	decl, line := a.Program.FuncAt(s.Path, int(s.Site.Line)), int(s.Site.Line)
	if decl == nil || s.waits() {
		return ""
	}
	var heads []string
	var over string
	for loop := range facts.All[ast.Stmt](decl) {
		body, first := facts.Body(loop), a.Program.Line(loop.Pos())
		if body == nil || line < first || line > a.Program.Line(loop.End()) {
			continue
		}
		if ranged, ok := loop.(*ast.RangeStmt); ok && line == first && facts.Contains[*ast.CallExpr](ranged.X) {
			continue // the cost may be that of the call, which is made once
		}
		heads, over = append(heads, strconv.Itoa(first)), ""
		if collection := goneThrough(a.Program, loop); collection != nil {
			over = ", over " + types.ExprString(collection) + ","
		}
	}
	it := "it"
	if line != s.First { // the finding has several statements, and this is of the costliest
		it = "line " + strconv.Itoa(line)
	}
	switch len(heads) {
	case 0:
		return ""
	case 1:
		return "The loop on line " + heads[0] + over + " repeats " + it + "."
	}
	return "Nested loops repeat " + it + ", on lines " + strings.Join(heads, ", ") + ", and their lengths multiply."
}

// goneThrough returns the variable or field whose elements a loop visits, or nil.
func goneThrough(p *facts.Program, loop ast.Stmt) (collection ast.Expr) {
	if ranged, ok := loop.(*ast.RangeStmt); ok {
		collection = ranged.X
	} else if c, ok := p.Counter(loop); ok && p.IsBuiltin(c.To, "len") {
		collection = facts.AsCall(c.To).Args[0]
	}
	if p.Var(collection) == nil || p.Slice(collection) == nil && p.Map(collection) == nil {
		return nil
	}
	return collection
}

// whyNotInlined speaks of a function whose calls are a real part of its cost.
func (a *analysis) whyNotInlined(s *subject, cause finding.Cause) string {
	decl := a.Program.FuncAt(s.Path, int(s.Site.Line))
	if decl == nil || cause != finding.Compute || strings.Contains(s.Site.Name, ".func") {
		return ""
	}
	first, last := a.Program.Line(decl.Pos()), a.Program.Line(decl.End())
	var atEdges float64
	isLeaf := s.CPU().Callees[attribute.Callee{}] > s.CPU().Amount/2
	for _, t := range s.lines {
		if line := int(t.Site.Line); line == first || line == last {
			atEdges += t.CPU().Amount
		}
	}
	const short = 12
	isBrief := isLeaf && last-first <= short &&
		!facts.Has(decl.Body, func(s ast.Stmt) bool { return facts.Body(s) != nil })
	for _, note := range a.Program.Notes(s.Path, first) {
		if note.Kind == gotool.CannotInline && (isBrief || atEdges >= s.CPU().Amount/10) {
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

// whatAllocates divides the cost of lines that allocate in several places.
func whatAllocates(s *subject, nouns [finding.ResourceCount]string) string {
	const named, realPart = 3, 0.05
	resource := s.Memory()
	heap := &s.Accounts[resource]
	var parts []string
	var isUnsure, isShared bool
	for _, m := range attribute.Heaviest(heap.Makers, func(a, b attribute.Maker) int { return strings.Compare(a.What, b.What) }) {
		if share := heap.Makers[m] / heap.Amount; share >= realPart && len(parts) < named {
			parts = append(parts, unit.Share(share)+" come from "+m.What)
			isUnsure, isShared = isUnsure || m.IsUnsure, isShared || !m.IsAlone
		}
	}
	if !isShared || heap.Amount < attribute.WorthShowing {
		return ""
	}
	sentence := "Of its " + nouns[resource] + ", " + strings.Join(parts, ", and ") + "."
	if isUnsure {
		sentence += " The profile cannot tell which: put each on a line of its own to find out."
	}
	return sentence
}
