package workbench

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"example.com/hotpath/internal/gocode/gotool"
	"example.com/hotpath/internal/gocode/origin"
	"example.com/hotpath/internal/gocode/srcfile"
)

// Notes is what the compiler says of the file of a function.
type Notes struct {
	Notes []Note `json:"notes"`
	// Elsewhere says that there are none because the package is outside the user's
	// project, and is compiled only with their consent.
	Elsewhere bool   `json:"elsewhere,omitempty"`
	Problem   string `json:"problem,omitempty"`
}

// A Note is one decision on escaping or inlining.
type Note struct {
	Line   int      `json:"line"`
	Kind   string   `json:"kind"` // escapes, inlined or notInlined
	Text   string   `json:"text"`
	Detail []string `json:"detail,omitempty"`
}

// Notes compiles the package of the selected function, if that is the user's own.
// A profile can name any folder, so one outside the project needs consent.
func (w *Workbench) Notes(q Query, consent bool) (*Notes, error) {
	r, err := w.findRoutine(q)
	if err != nil {
		return nil, err
	}
	answer := &Notes{Notes: []Note{}}
	file, err := w.after.open(r.function)
	if err != nil || filepath.Ext(file.Path) != ".go" || srcfile.IsLibrary(r.function.Name, r.function.File) {
		return answer, nil
	}
	if answer.Elsewhere = !consent && !w.after.InProject(file.Path); answer.Elsewhere {
		return answer, nil
	}
	dir, isTest := filepath.Dir(file.Path), origin.IsTestFile(file.Path)
	notes, err := w.notes.get(notesKey{dir, isTest}, func() ([]gotool.Note, error) { return w.compile(dir, isTest) })
	if err != nil {
		firstLine, _, _ := strings.Cut(err.Error(), "\n")
		answer.Problem = clip(firstLine, longestName)
		return answer, nil
	}
	first, last := file.Extent(hintOf(r.function))
	for _, n := range notes {
		if filepath.Base(n.File) != filepath.Base(file.Path) || n.Line < first || last > 0 && n.Line > last {
			continue
		}
		note, isNews := present(n)
		if isNews &&
			!slices.ContainsFunc(answer.Notes, func(old Note) bool { return old.Line == note.Line && old.Text == note.Text }) {
			answer.Notes = append(answer.Notes, note)
		}
	}
	return answer, nil
}

type notesKey struct {
	dir       string
	withTests bool
}

func (w *Workbench) compile(dir string, withTests bool) ([]gotool.Note, error) {
	packages, err := gotool.List(w.lifetime, []string{dir})
	if err != nil {
		return nil, err
	}
	if len(packages) != 1 || packages[0].Module == nil || !packages[0].Module.Main {
		return nil, errors.New("the package is not in a local module")
	}
	edited := packages[0].Edited(w.after.Edits()) // the notes must be on the lines that are shown
	return edited.Selection().Notes(w.lifetime, withTests)
}

// present leaves out what stays on the stack, which is the usual case.
func present(n gotool.Note) (note Note, isNews bool) {
	const longest = 80
	note = Note{Line: n.Line, Kind: "escapes"}
	subject := clip(n.Subject, longest)
	switch n.Kind {
	case gotool.Escapes:
		note.Text = subject + " escapes to the heap"
	case gotool.Moved:
		note.Text = subject + " is moved to the heap"
	case gotool.Inlined:
		note.Kind, note.Text = "inlined", shortName(subject)+" is inlined"
	case gotool.CanInline:
		note.Kind, note.Text = "inlined", "can be inlined"
	case gotool.CannotInline:
		note.Kind, note.Text = "notInlined", "cannot be inlined: "+clip(cmp.Or(n.Reason, "no reason given"), longest)
	default:
		return note, false
	}
	const mostSteps = 12
	for _, step := range n.Flow[:min(len(n.Flow), mostSteps)] {
		note.Detail = append(note.Detail,
			fmt.Sprintf("%s (%s) at %s:%d", clip(step.Expr, longest), step.How, filepath.Base(step.File), step.Line))
	}
	return note, true
}
