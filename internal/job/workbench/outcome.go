package workbench

import (
	"path/filepath"
	"slices"

	"example.com/hotpath/internal/gocode/srcfile"
	"example.com/hotpath/internal/job/explain"
	"example.com/hotpath/internal/pprof/report"
	"example.com/hotpath/internal/profile/query"
)

// An Outcome says what an edit has done to a finding. It is "" for one that both sides
// have, and for one that has only risen into the list.
type Outcome string

// The outcomes. A list is a ranking, so a place on one side alone proves neither of the first two.
const (
	IsNew    Outcome = "new"      // its code is new
	Resolved Outcome = "resolved" // its code has gone, or costs much less
	Unlisted Outcome = "unlisted" // only the base lists it, and no more is known
)

// A comparedFinding is a finding with what is known of its code on the other side.
type comparedFinding struct {
	*explain.Finding
	function  string // in the comparison, for all instantiations
	code      string // "" if there is no source
	hasRules  bool   // they have looked at its code
	editState editState
	isPaired  bool
	outcome   Outcome
	shares    []Share
}

// isUnjudged reports whether it lacks a rule only because the rules have not run on it.
func (s *comparedFinding) isUnjudged() bool { return !s.hasRules && s.Rule == "" }

// An editState is what the other side has of a statement.
type editState int

const (
	stateUnknown editState = iota
	untouched
	edited
	elsewhere // its package is not part of the other side's source
)

// judge returns the outcome of each finding of the two reports, and the function that it is in.
func (w *Workbench) judge(reports explanations) (after, before []comparedFinding, err error) {
	after, before = w.comparedFindings(reports.after, w.after, w.before), w.comparedFindings(reports.before, w.before, w.after)
	scales := &costMeter{Workbench: w, evaluations: map[Share]evaluation{}}
	pair := func(isSame func(old, now *comparedFinding) bool) {
		for i := range before {
			for j := range after {
				if old, now := &before[i], &after[j]; !old.isPaired && !now.isPaired && isSame(old, now) && !scales.hasShed(old, now) {
					old.isPaired, now.isPaired = true, true
				}
			}
		}
	}

	hasSameReason := func(old, now *comparedFinding) bool {
		if old.Rule == now.Rule {
			return old.Rule != "" || old.Cause == now.Cause
		}
		return old.Cause == now.Cause && (old.isUnjudged() || now.isUnjudged())
	}
	pair(func(old, now *comparedFinding) bool {
		isRenamed := w.after.functions()[old.Function] == nil && w.before.functions()[now.Function] == nil
		isSameCode := old.code != "" && old.code == now.code
		return isSameCode && (old.function == now.function || isRenamed) && (old.Rule == "" || hasSameReason(old, now))
	})
	pair(func(old, now *comparedFinding) bool {
		return old.function == now.function && hasSameReason(old, now) &&
			(old.Rule != "" || old.editState != edited || !scales.fell(old, much, nil))
	})

	for j := range after {
		if now := &after[j]; !now.isPaired && now.editState == edited && !scales.fell(now, some, nil) {
			now.outcome = IsNew
		}
	}
	for i := range before {
		old := &before[i]
		if old.isPaired {
			continue
		}
		hasSuccessor := slices.ContainsFunc(after, func(now comparedFinding) bool {
			return now.function == old.function && now.Cause == old.Cause
		})
		switch old.outcome = Unlisted; old.editState {
		case edited:
			ruleIsSilent := !hasSuccessor && old.Rule != "" && reports.after.Program != nil
			if scales.fell(old, some, nil) || ruleIsSilent && !scales.rose(old) {
				old.outcome = Resolved
			}
		case untouched, elsewhere:
			if scales.fell(old, much, w.linesNow(old)) {
				old.outcome = Resolved
			}
		case stateUnknown:
		}
		if old.outcome == Unlisted && old.Rule == "" && hasSuccessor {
			old.outcome = "" // the lines of a function are joined into findings as their samples fall
		}
	}
	return after, before, scales.err
}

func (w *Workbench) comparedFindings(r *explain.Report, own, other *sourceSet) (comparedFindings []comparedFinding) {
	for i := range r.Findings {
		f := &r.Findings[i]
		s := comparedFinding{
			Finding: f, function: genericName(f.Function), shares: own.shares(*f, r.Summary),
			editState: editStateOf(f, own, other),
		}
		if c := w.counterpartOf(f); own == w.before && c != nil {
			s.function = genericName(c.is.Name)
		}
		if file := f.Source; file != nil {
			s.code, s.hasRules = file.Code(f.Line, f.EndLine), r.Program != nil
		}
		comparedFindings = append(comparedFindings, s)
	}
	return comparedFindings
}

// counterpartOf returns that of the function of one of the base's findings, or nil.
func (w *Workbench) counterpartOf(f *explain.Finding) *counterpart {
	for _, function := range w.before.functions()[f.Function] {
		if lastElements(function.File, 1) == lastElements(f.File, 1) {
			return w.alignment.counterparts[placeOf(function)]
		}
	}
	return nil
}

// linesNow returns the numbers that the costly lines of one of the base's findings have in the
// comparison, or nil if they are not all in its function.
func (w *Workbench) linesNow(old *comparedFinding) (lines []int64) {
	c := w.counterpartOf(old.Finding)
	for _, l := range old.Lines {
		if c == nil || !old.Covers(l.File, l.Line) {
			return nil
		}
		lines = append(lines, c.line(int64(l.Line)))
	}
	return lines
}

func editStateOf(f *explain.Finding, own, other *sourceSet) editState {
	text := f.Source
	if !own.isExact(text) {
		return stateUnknown
	}
	theirs := other.exactText(text.Path, srcfile.Hint{})
	for _, function := range other.functions()[f.Function] {
		theirs = other.exactText(function.File, hintOf(function))
	}
	switch {
	case theirs != nil:
	case other.Recording == nil || other.Recording.Archive == nil || other.functions()[f.Function] != nil:
		return stateUnknown
	case other.KeepsFolder(filepath.Dir(text.Path)):
		return edited // the file is new, or has gone
	default:
		return elsewhere
	}
	moved := srcfile.Follow(text, theirs)
	for line := f.Line; line <= f.EndLine; line++ {
		if _, stays := moved[line]; !stays && text.Code(line, line) != "" {
			return edited
		}
	}
	return untouched
}

// A costMeter measures findings, each in the sample types that it has a share of, on their usual scales.
type costMeter struct {
	*Workbench
	evaluations map[Share]evaluation
	err         error
}

// The parts of a cost that may be left after a fall. Machines vary between runs, so code that
// was not touched needs the larger one.
const (
	some = 0.9
	much = 0.5
)

// fell reports whether the finding's function, or some lines of it, cost less beyond the noise, and in no way more.
func (g *costMeter) fell(s *comparedFinding, left float64, lines []int64) bool {
	return !g.rose(s) && slices.ContainsFunc(g.costs(s, lines), func(a Amount) bool {
		return a.Noise >= 0 && a.Before-a.Value > float64(a.Noise) && a.Value <= left*a.Before
	})
}

// hasShed reports whether code that is still listed has lost all of the resource that it was listed for,
// as a line does that no longer allocates and still takes time. It is then another finding.
func (g *costMeter) hasShed(old, now *comparedFinding) bool {
	if old.Rule != "" || len(old.shares) == 0 {
		return false
	}
	leading := *old
	leading.shares = byShare(old.shares)[:1]
	remains := slices.ContainsFunc(now.shares, func(s Share) bool { return s.Type == leading.shares[0].Type })
	return !remains && old.editState == untouched && g.fell(&leading, much, g.linesNow(old))
}

// rose goes by the finding's largest share.
func (g *costMeter) rose(s *comparedFinding) bool {
	costs := g.costs(s, nil)
	return len(costs) > 0 && costs[0].Value-costs[0].Before > float64(costs[0].Noise) &&
		costs[0].Before <= much*costs[0].Value
}

// costs has the finding's largest share first.
func (g *costMeter) costs(s *comparedFinding, lines []int64) (costs []Amount) {
	for _, share := range byShare(s.shares) {
		key := Share{Profile: share.Profile, Type: share.Type}
		if _, err := g.subject(share.Profile); err != nil {
			continue // the other side lacks it
		}
		taken, known := g.evaluations[key]
		if !known {
			q := Query{Profile: share.Profile, Options: query.Defaults()}
			q.SampleIndex, q.Granularity = share.Type, query.Lines
			if taken, g.err = g.evaluate(q, ""); g.err != nil {
				return nil
			}
			g.evaluations[key] = taken
		}
		taken.Selected = s.function
		chosen := taken.selected()
		for id := range chosen {
			chosen[id] = chosen[id] && (lines == nil || slices.Contains(lines, taken.nodes.Node(report.NodeID(id)).Line))
		}
		costs = append(costs, taken.amount(taken.Through(chosen)))
	}
	return costs
}
