package explain

import (
	"io"
	"slices"

	"example.com/hotpath/internal/gocode/srcfile"
	"example.com/hotpath/internal/pprof/report"
	"example.com/hotpath/internal/sys/notice"
)

// A Suspect is a line that another job has measured and put into words.
type Suspect struct {
	Caller
	StartLine int      // of its function
	Path      []Caller // the nearest first
	Cause     Cause
	Rule      string
	Share     Share

	Cost, Reason, Evidence, Advice string
}

// Accuse makes a finding of each suspect, in order, with its statement from the source.
func Accuse(suspects []Suspect) ([]Finding, []notice.Warning) {
	a := &analysis{finder: srcfile.NewFinder(srcfile.Options{Reach: srcfile.Nearby}), drifted: map[string]string{}}
	for _, s := range suspects {
		node := report.Node{Line: int64(s.Line)}
		node.Name, node.File, node.StartLine = s.Function, s.File, int64(s.StartLine)
		at := a.statementAt(&site{Node: node})
		f := Finding{
			File: DisplayPath(at.path), Line: at.first, EndLine: at.last, Function: at.function, Cause: s.Cause, Rule: s.Rule,
			Share:  Share{round(s.Share.CPU), round(s.Share.AllocBytes), round(s.Share.AllocObjects), round(s.Share.Wait)},
			Advice: s.Advice, cost: s.Cost, reason: s.Reason, source: at.file,
		}
		for _, c := range s.Path {
			f.Path = append(f.Path, Caller{c.Function, DisplayPath(c.File), c.Line})
		}
		f.evidence = sentences(s.Evidence, pathSentence(&f))
		f.Why = sentences(f.reason, f.evidence)
		a.Findings = append(a.Findings, f)
	}
	a.checkSources()
	return a.Findings, a.Warnings
}

// WriteFindings prints the first findings in full, and the others a line each.
func WriteFindings(w io.Writer, findings []Finding, inFull int) error {
	p := newPage(Report{}, w)
	inFull = min(inFull, len(findings))
	for i, f := range findings[:inFull] {
		p.finding(i+1, f)
	}
	p.brief(inFull+1, findings[inFull:])
	return p.out.Flush()
}

// CauseOf returns the cause of a cost from the functions below the user's line, the leaf first.
func CauseOf(functions []string) (c Cause) {
	for _, function := range slices.Backward(functions) {
		c = c.then(causeOf(function))
	}
	return c
}
