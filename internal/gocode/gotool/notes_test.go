package gotool

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
)

const noted = `package inner

var Kept *int

func Keep(n int) {
	Kept = &n
}

func Local() int {
	defer func() {}()
	return len(make([]int, 3))
}

func Box[T any](v T) *T { return &v }
`

func notedModule(t *testing.T) (root, file string) {
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	file = filepath.Join(root, "inner", "a b.go")
	for path, text := range map[string]string{
		filepath.Join(root, "go.mod"): "module example.com/noted\n\ngo 1.26\n",
		file:                          noted,
		filepath.Join(root, "inner", "a_test.go"): "package inner\n\nvar _ = Box(1.5)\n",
	} {
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return root, file
}

func noteOn(t *testing.T, notes []Note, file string, line int, kind NoteKind) Note {
	t.Helper()
	i := slices.IndexFunc(notes, func(n Note) bool { return n.File == file && n.Line == line && n.Kind == kind })
	if i < 0 {
		t.Fatalf("no note of kind %d on line %d in %+v", kind, line, notes)
	}
	return notes[i]
}

func TestNotesAreTheSameFromTheCacheAndAnotherFolder(t *testing.T) {
	root, file := notedModule(t)
	first, err := SelectFiles([]string{file}).Notes(t.Context(), false)
	if err != nil {
		t.Fatal(err)
	}
	moved := noteOn(t, first, file, 5, Moved)
	if last := moved.Flow[len(moved.Flow)-1]; moved.Subject != "n" || last != (Step{Place{file, 6, 7}, "Kept = &n", "assign"}) {
		t.Errorf("got %+v", moved)
	}
	if reason := noteOn(t, first, file, 9, CannotInline).Reason; !strings.Contains(reason, "DEFER") {
		t.Errorf("got the reason %q", reason)
	}
	noteOn(t, first, file, 11, Stays)

	again, err := Selection{WorkDir: filepath.Join(root, "inner"), Patterns: []string{"."}}.Notes(t.Context(), false)
	if err != nil || !reflect.DeepEqual(first, again) {
		t.Errorf("got %+v, %v; want %+v", again, err, first)
	}
}

func TestNotesOfEditsAndOfGenericCode(t *testing.T) {
	_, file := notedModule(t)
	s := SelectFiles([]string{file})
	s.Edits = Edits{file: []byte("\n\n" + noted)}
	notes, err := s.Notes(t.Context(), true)
	if err != nil {
		t.Fatal(err)
	}
	noteOn(t, notes, file, 7, Moved)
	noteOn(t, notes, file, 16, Moved)

	s.Edits = Edits{file: []byte(noted + "var _ int = `text`\n")}
	if _, err := s.Notes(t.Context(), false); err == nil || !strings.Contains(err.Error(), "cannot use") {
		t.Errorf("got %v for code that does not compile", err)
	}
}
