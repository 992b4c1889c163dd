package explain

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"example.com/hotpath/internal/advice/rule"
	"example.com/hotpath/internal/attribute"
	"example.com/hotpath/internal/finding"
)

// allowForSkid deals with a stall. The timer interrupts a slow instruction only once it is
// done, so the samples land on the next one, which is often of the next line.
func (a *analysis) allowForSkid(f *finding.Finding, s *subject) {
	l, own := a.MainRun(s.Tally, s.Leading()).Ledgers[finding.CPU], s.CPU()
	isOnCPU := l != nil && s.Evidence() == finding.CPU && a.Nouns[finding.CPU] == "CPU"
	isInCalls := own.Callees[attribute.Callee{}] < own.Amount/2
	if !isOnCPU || isInCalls || s.verdicts != nil || s.Site.Line == 0 {
		return
	}
	line := cmp.Or(s.Site.Whole, s.Site)
	before, stalls := l.StallOn(line)
	if !stalls {
		return
	}
	const skid = "A sample lands on the instruction after the slow one"
	earlier, isSlowItself := attribute.SlowStepsBefore(s.File, int(line.Line))
	switch {
	case earlier != nil && !isSlowItself:
		f.Reason = fmt.Sprintf("The time probably goes to line %s, which may wait for memory, a division or a call. "+
			"%s, and these are on line %d, which has nothing as slow.", eitherOf(earlier), skid, line.Line)
		if first, last := min(f.Line, slices.Min(earlier)), max(f.EndLine, slices.Max(earlier)); last-first < rule.LongestSpan {
			f.Line, f.EndLine, f.Marked = first, last, earlier
		}
	case before != nil && (before.File != line.File || before.Line != line.Line):
		f.Reason += fmt.Sprintf(" %s, so the cause may be the code before it, at %s:%d.",
			skid, path.Base(before.File), before.Line)
	case earlier != nil:
		f.Reason += fmt.Sprintf(" %s, so the cause may be the code before it, on line %s.", skid, eitherOf(earlier))
	case s.File == nil || !isSlowItself:
		f.Reason += " " + skid + ", so the cause may be the line that runs before it."
	}
}

func eitherOf(lines []int) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(lines), "[]"), " ", " or ")
}
