package gotool

import (
	"strconv"
	"strings"
)

// splitByPackage cuts what go printed at its "# path" headings.
func splitByPackage(printed string) map[string]string {
	sections := map[string]string{}
	for section := range strings.SplitSeq("\n"+printed, "\n# ") {
		heading, text, _ := strings.Cut(section, "\n")
		sections[heading] += text + "\n"
	}
	return sections
}

// parseNotes reads the output of -m=2. The compiler first explains each escape
// of a function, and then lists its verdicts.
func parseNotes(text string) (notes []Note) {
	type value struct {
		Place
		subject string
	}
	flows := map[value]*[]Step{}
	var flow *[]Step // being read
	for line := range strings.Lines(text) {
		at, message, ok := cutPlace(strings.TrimRight(line, "\r\n"))
		if !ok {
			continue
		}
		if strings.HasPrefix(message, " ") {
			if step, ok := parseStep(message); ok && flow != nil {
				*flow = append(*flow, step)
			}
			continue
		}
		flow = nil
		if i := strings.LastIndex(message, " escapes to heap"); i >= 0 && strings.HasSuffix(message, ":") {
			flow = new([]Step)
			flows[value{at, message[:i]}], flows[value{Place: at}] = flow, flow
			continue
		}
		note, ok := parseVerdict(message)
		if !ok {
			continue
		}
		note.Place = at
		for _, key := range []value{{Place: at}, {at, note.Subject}} { // the verdict on an append has a shorter subject
			if explained := flows[key]; explained != nil && note.Kind <= Moved {
				note.Flow = *explained
			}
		}
		notes = append(notes, note)
	}
	return notes
}

func parseVerdict(message string) (Note, bool) {
	if subject, ok := strings.CutPrefix(message, "can inline "); ok {
		subject, _, _ = strings.Cut(subject, " with cost ")
		return Note{Kind: CanInline, Subject: subject}, true
	}
	if rest, ok := strings.CutPrefix(message, "cannot inline "); ok {
		subject, reason, _ := strings.Cut(rest, ": ")
		return Note{Kind: CannotInline, Subject: subject, Reason: reason}, true
	}
	if subject, ok := strings.CutPrefix(message, "inlining call to "); ok {
		return Note{Kind: Inlined, Subject: subject}, true
	}
	if subject, ok := strings.CutPrefix(message, "moved to heap: "); ok {
		return Note{Kind: Moved, Subject: subject}, true
	}
	if subject, ok := strings.CutSuffix(message, " escapes to heap"); ok {
		return Note{Kind: Escapes, Subject: subject}, true
	}
	subject, ok := strings.CutSuffix(message, " does not escape")
	return Note{Kind: Stays, Subject: subject}, ok
}

// parseStep reads "    from EXPR (HOW) at PLACE".
func parseStep(message string) (Step, bool) {
	rest, ok := strings.CutPrefix(strings.TrimLeft(message, " "), "from ")
	end := strings.LastIndex(rest, ") at ")
	if !ok || end < 0 {
		return Step{}, false
	}
	start := strings.LastIndex(rest[:end], " (")
	at, _, _ := cutPlace(rest[end+len(") at "):] + ": ")
	return Step{Place: at, Expr: rest[:max(start, 0)], How: rest[min(start+len(" ("), end):end]}, start >= 0
}

// cutPlace reads "FILE:LINE:COLUMN: MESSAGE", where the column may be missing.
func cutPlace(line string) (at Place, message string, ok bool) {
	place, message, ok := strings.Cut(line, ": ")
	at = Place{File: place, Line: NoColumn, Column: NoColumn}
	for range 2 {
		i := strings.LastIndexByte(at.File, ':')
		if number, err := strconv.Atoi(at.File[i+1:]); i >= 0 && err == nil {
			at = Place{File: at.File[:i], Line: number, Column: at.Line}
		}
	}
	if at.File == place {
		return Place{}, "", false
	}
	return at, message, ok
}
