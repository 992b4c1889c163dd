package change

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"example.com/hotpath/internal/gocode/gotool"
)

// analyseArchive reads an archive in which «old¦new» marks what differs between the sides.
// A file that is empty on one is absent.
func analyseArchive(t *testing.T, archive string) (*Analysis, *txtar.Archive) {
	t.Helper()
	files, err := txtar.ParseFile(filepath.Join("testdata", archive))
	if err != nil {
		t.Fatal(err)
	}
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	old, marks := gotool.Edits{}, regexp.MustCompile(`«([^¦]*)¦([^»]*)»`)
	for _, file := range files.Files {
		path := filepath.Join(dir, file.Name)
		before, after := marks.ReplaceAll(file.Data, []byte("$1")), marks.ReplaceAll(file.Data, []byte("$2"))
		if old[path] = before; len(before) <= 1 {
			old[path] = nil
		}
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if len(after) > 1 {
			if err := os.WriteFile(path, after, 0o666); err != nil {
				t.Fatal(err)
			}
		}
	}
	t.Chdir(dir)
	packages, err := gotool.List(t.Context(), []string{"./..."})
	if err != nil {
		t.Fatal(err)
	}
	a, err := Analyse(t.Context(), Change{Packages: packages, IsWhole: true, Old: old})
	if err != nil {
		t.Fatal(err)
	}
	return a, files
}

// The archive's comment is what must be found.
func TestWhatHasChanged(t *testing.T) {
	a, archive := analyseArchive(t, "changes.txtar")
	var got []string
	for _, p := range a.Packages {
		for _, s := range p.Subjects {
			text := p.Name + "." + s.Name
			for _, line := range s.Lines {
				text += fmt.Sprintf(" %s:%d", filepath.Base(line.File), line.Line)
			}
			if s.Callers != nil {
				text += fmt.Sprint(" called by ", s.Callers)
			}
			got = append(got, text)
		}
		for name, isUnchanged := range p.Benchmarks {
			got = append(got, fmt.Sprintf("%s.%s unchanged=%v", p.Name, name, isUnchanged))
		}
		if p.AlteredTests != nil {
			got = append(got, fmt.Sprint(p.Name, " alters ", p.AlteredTests))
		}
	}
	for _, gap := range a.Gaps {
		got = append(got, fmt.Sprintf("gap %s: %s", gap.Name, gap.Reason))
	}
	expect(t, got, archive)
}

func TestFilesThatAreNotCompared(t *testing.T) {
	a, archive := analyseArchive(t, "files.txtar")
	var got []string
	for _, gap := range a.Gaps {
		got = append(got, filepath.Base(gap.File)+": "+gap.Reason)
	}
	for _, w := range a.Warnings {
		got = append(got, w.Message)
	}
	expect(t, got, archive)
}

func expect(t *testing.T, got []string, archive *txtar.Archive) {
	t.Helper()
	want := strings.Split(strings.TrimSpace(string(archive.Comment)), "\n")
	for _, line := range got {
		if !slices.Contains(want, line) {
			t.Errorf("unexpected: %s", line)
		}
	}
	for _, line := range want {
		if !slices.Contains(got, line) {
			t.Errorf("missing: %s", line)
		}
	}
}

// A function's comment has the words that its hazard must have. One whose name ends in OK must have none.
func TestHazards(t *testing.T) {
	a, archive := analyseArchive(t, "hazards.txtar")
	text := string(txtar.Format(archive))
	function := regexp.MustCompile(`(?m)^func (?:\(\w+ \*?(\w+)\) )?(\w+)(?:.* // (.+))?`)
	checked := 0
	for _, c := range function.FindAllStringSubmatch(text, -1) {
		name, want := strings.TrimPrefix(c[1]+"."+c[2], "."), c[3]
		if want == "" && !strings.HasSuffix(name, "OK") {
			continue
		}
		checked++
		if got := a.Hazard("m", name); !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
	for name, want := range map[string]string{
		"Indirect": "os.Remove", "OnlyOld": "os.Remove", "File": "os.File", "Reads": "", "PrintsOK": "",
	} {
		if got := a.Effect("m", name); got != want {
			t.Errorf("%s: got the effect %q, want %q", name, got, want)
		}
	}
	for name, want := range map[string]bool{
		"Direct": true, "Indirect": true, "Sought": true, "Unsafe": true,
		"Dependency": false, "Table": false, "Late": false, "Registered": false, "NewStore": false,
	} {
		if got := a.IsFenced("m", name); got != want {
			t.Errorf("IsFenced(%s) = %v", name, got)
		}
	}
	if exits := a.Exits("m"); !exits["Direct"] || !exits["OnlyOld"] || !exits["loud.String"] || exits["Indirect"] {
		t.Errorf("the exits are %v", exits)
	}
	if checked < 30 {
		t.Errorf("only %d functions were checked", checked)
	}
}
