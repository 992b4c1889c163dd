package rules

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/gocode/gotool"
)

func TestAnExitOutOfSightKeepsTheLogUnbatched(t *testing.T) {
	program := read(t, "testdata/cases/hot-logging.go")
	for name, exit := range map[string]string{
		"function value": "func quit(exit func(int)) { exit(1) }\n\nfunc fail() { quit(os.Exit) }",
		"interface":      "func fail(l interface{ Fatal(...any) }) { l.Fatal() }",
	} {
		t.Run(name, func(t *testing.T) {
			dir := module(t, "1.26")
			path := filepath.Join(dir, "main.go")
			write(t, path, program+"\n"+exit+"\n")
			f := force(t, gotool.Selection{WorkDir: dir, Patterns: []string{"."}},
				func(rule, _ string) bool { return rule == "hot-logging" })
			if len(f.edits) > 0 || !strings.Contains(strings.Join(f.refusals[path], "\n"), "may end the program") {
				t.Errorf("got %v and the refusals %q", f.applied, f.refusals)
			}
		})
	}
}

func TestDroppingASizeThatMayPanicIsAnOffer(t *testing.T) {
	dir := module(t, "1.26")
	write(t, filepath.Join(dir, "p.go"), `package p

func Distinct(rows [][]int, row int) int {
	seen := make(map[int]bool, len(rows[0]))
	seen[row] = true
	return len(seen)
}
`)
	var conditions []string
	force(t, gotool.Selection{WorkDir: dir, Patterns: []string{"."}},
		func(rule, _ string) bool { return rule == "small-set" },
		func(change *edit.Change) bool {
			conditions = append(conditions, change.Condition)
			return true
		})
	if want := []string{"working out len(rows[0]) never panics"}; !slices.Equal(conditions, want) {
		t.Errorf("got the conditions %q, want %q", conditions, want)
	}
}

func TestOldGoGetsItsOwnHelpers(t *testing.T) {
	const source = `package cases

import "strings"

type entry struct{ key string }

func Keys(lines []string) (keys []string) {
	var entries []*entry
	seen := map[string]bool{}
	for _, line := range lines {
		key := strings.Split(line, "=")[0]
		if !seen[key] {
			seen[key] = true
			entries = append(entries, &entry{key})
		}
	}
	for _, e := range entries {
		keys = append(keys, e.key)
	}
	return keys
}

type item int // as the set's own methods call their parameter

func count(items []item) int {
	seen := map[item]bool{}
	for _, it := range items {
		seen[it] = true
	}
	return len(seen)
}
`
	dir := module(t, "1.16")
	path := filepath.Join(dir, "new", "p", "p.go")
	write(t, path, source)
	write(t, filepath.Join(dir, "old", "p", "p.go"), source)
	f := force(t, gotool.Selection{WorkDir: dir, Patterns: []string{"./new/p"}}, everywhere)
	for _, want := range []string{"type slabEntry []entry", "type smallSetString struct", "func cut("} {
		if !strings.Contains(string(f.edits[path]), want) {
			t.Fatalf("%q is not in\n%s\nrefused: %q", want, f.edits[path], f.refusals[path])
		}
	}
	write(t, path, string(f.edits[path]))
	write(t, filepath.Join(dir, "go.mod"), "module example.com/m\n\ngo 1.18\n") // for the differ itself
	differ(t, dir, []string{importBoth(0, "p")}, []string{`{"Keys", old0.Keys, new0.Keys},` + "\n"})
}

func TestWhatIsOutOfSightBecomesACondition(t *testing.T) {
	const builder = "import \"strings\"\n\nfunc F(s string, use func(*strings.Builder)) string {\n" +
		"var b strings.Builder\nfor _, r := range s {\nb.WriteRune(r)\n}\n%s(&b)\nreturn b.String()\n}\n\n" +
		"func end(b *strings.Builder) { b.WriteByte(0) }\n"
	const reader = "import (\"bytes\"; \"io\")\n\nfunc F(s string) io.Reader { return bytes.%s([]byte(s)) }\n"
	const ofReader = "nothing asks the reader for its type, or for more than a strings.Reader has"
	for _, c := range []struct{ rule, source, callee, want string }{
		{"builder-growth", builder, "end", ""},
		{"builder-growth", builder, "use", "nothing that gets b copies it or asks for its capacity"},
		{"string-conversion", reader, "NewReader", ofReader},
		{"string-conversion", reader, "NewBuffer",
			ofReader + ", and nothing reads zero bytes at its end, which now gives io.EOF"},
	} {
		dir := module(t, "1.26")
		write(t, filepath.Join(dir, "p.go"), "package p\n\n"+fmt.Sprintf(c.source, c.callee))
		var conditions []string
		force(t, gotool.Selection{WorkDir: dir, Patterns: []string{"."}},
			func(rule, _ string) bool { return rule == c.rule },
			func(change *edit.Change) bool {
				conditions = append(conditions, change.Condition)
				return true
			})
		if !slices.Equal(conditions, []string{c.want}) {
			t.Errorf("%s: got the conditions %q, want %q", c.callee, conditions, c.want)
		}
	}
}

func TestAVariableDoesNotHideAnEarlierHelper(t *testing.T) {
	dir := module(t, "1.16")
	path := filepath.Join(dir, "p.go")
	write(t, path, "package p\n\nimport \"strings\"\n\n"+
		"func Key(s string) string { return strings.Split(s, \"=\")[0] }\n")
	selection := gotool.Selection{WorkDir: dir, Patterns: []string{"."}}
	write(t, path, string(force(t, selection, everywhere).edits[path])+`
func Pair(s string) string {
	parts := strings.Split(s, ",")
	if len(parts) < 2 {
		return ""
	}
	cut, rest := parts[0], parts[1]
	return rest + cut
}
`)
	if got := string(force(t, selection, everywhere).edits[path]); !strings.Contains(got, `SplitN(s, ",", 3)`) {
		t.Errorf("got\n%s", got)
	}
}

// These are apart from the cases, as an exit or a Println anywhere keeps the log unbatched.
func TestWritesStayUnbufferedIfTheyCouldBeOvertakenOrLost(t *testing.T) {
	const source = "package p\n\nimport (\"fmt\"; \"os\")\n\nfunc die() { os.Exit(1) }\n\n" +
		"func F(rows []string) {\nfor _, row := range rows {\nfmt.Fprint(os.Stdout, row)\n%s\n}\n}\n"
	for statement, want := range map[string]string{
		"fmt.Println()":          "os.Stdout is also written to",
		`if row == "" { die() }`: "lost in the exit",
	} {
		dir := module(t, "1.26")
		path := filepath.Join(dir, "p.go")
		write(t, path, fmt.Sprintf(source, statement))
		f := force(t, gotool.Selection{WorkDir: dir, Patterns: []string{"."}},
			func(rule, _ string) bool { return rule == "unbuffered-io" })
		if len(f.edits) > 0 || !strings.Contains(strings.Join(f.refusals[path], "\n"), want) {
			t.Errorf("%s: got %v and the refusals %q", statement, f.applied, f.refusals)
		}
	}
}

func TestAnExitChecksTheFlush(t *testing.T) {
	dir := module(t, "1.26")
	path := filepath.Join(dir, "p.go")
	write(t, path, "package p\n\nimport (\"fmt\"; \"os\")\n\nfunc F(rows []string) {\nfor _, row := range rows {\n"+
		"if row == \"\" {\nos.Exit(0)\n}\nif _, err := fmt.Fprint(os.Stdout, row); err != nil {\nos.Exit(1)\n}\n}\n}\n")
	f := force(t, gotool.Selection{WorkDir: dir, Patterns: []string{"."}},
		func(rule, _ string) bool { return rule == "unbuffered-io" })
	if got := string(f.edits[path]); strings.Count(got, "if err := bw.Flush()") != 2 {
		t.Errorf("the exit and the end of the loop must both check the flush:\n%s", got)
	}
}
