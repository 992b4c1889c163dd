package srcfile

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

type compiled struct {
	Hint
	file string
}

// compileShapes returns the lines of every function in a real program, the
// standard library's among them, as the runtime reports them.
func compileShapes(t *testing.T) map[compiled][]int {
	t.Helper()
	command := exec.CommandContext(t.Context(), "go", "run", ".")
	command.Dir = filepath.Join("testdata", "shapes")
	out, err := command.Output()
	if err != nil {
		t.Fatalf("go run: %v", err)
	}
	functions := map[compiled][]int{}
	for row := range strings.Lines(string(out)) {
		fields := strings.Split(strings.TrimSuffix(row, "\n"), "\t")
		start, _ := strconv.Atoi(fields[2])
		line, _ := strconv.Atoi(fields[3])
		key := compiled{Hint{fields[0], start}, fields[1]}
		functions[key] = append(functions[key], line)
	}
	// A profile has one file for a function. The lines of padding that names
	// another file end up there too.
	home := map[Hint]compiled{}
	for f, lines := range functions {
		if slices.Contains(lines, f.StartLine) || home[f.Hint].file == "" {
			home[f.Hint] = f
		}
	}
	for f, lines := range functions {
		if own := home[f.Hint]; f != own {
			functions[own] = append(functions[own], lines...)
			delete(functions, f)
		}
	}
	return functions
}

func TestDriftOnCompiledCode(t *testing.T) {
	functions := compileShapes(t)
	finder := NewFinder(Options{})
	shifted := map[*File]*File{}
	var checked, caught int
	for f, lines := range functions {
		file, err := finder.Open(f.file, f.Hint)
		if err != nil {
			if filepath.IsAbs(f.file) && exists(f.file) {
				t.Errorf("%s: %v", f.Function, err)
			}
			continue
		}
		if drift := file.Drift(f.Function, f.StartLine, lines); drift != "" {
			t.Errorf("false alarm in %s: %s", f.file, drift)
		}
		if drift := file.Drift(f.Function, 0, lines); drift != "" {
			t.Errorf("false alarm without a start line in %s: %s", f.file, drift)
		}
		if shifted[file] == nil {
			shifted[file] = newFile(file.Path, strings.Repeat("// inserted\n", 5)+file.text)
		}
		checked++
		if shifted[file].Drift(f.Function, f.StartLine, lines) != "" {
			caught++
		} else if filepath.Base(f.file) == "shapes.go" && !slices.Contains([]string{"main.init", "main.FromNeighbour"}, f.Function) &&
			!strings.Contains(f.Function, "ByAlias") {
			t.Errorf("%s moved by five lines unnoticed", f.Function)
		}
	}
	if checked < 2000 || caught < checked*95/100 {
		t.Errorf("five inserted lines were noticed for %d of %d functions", caught, checked)
	}
}

const fibonacci = `package main

func Fib(n int) int {
	if n < 2 {
		return n
	}
	return Fib(n-1) + Fib(n-2)
}

func main() { Fib(40) }
`

func TestDriftMessages(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{"unchanged", fibonacci, ""},
		{"CRLF", strings.ReplaceAll(fibonacci, "\n", "\r\n"), ""},
		{"byte-order mark", "\ufeff" + fibonacci, ""},
		{"does not parse", fibonacci + "func (", ""},
		{"inserted above", strings.Replace(fibonacci, "\n", "\n\n\n\n\n\n", 1), "main.Fib starts at line 8, not 3"},
		{"inserted above with CRLF and a mark", "\ufeff\r\n" + strings.ReplaceAll(fibonacci, "\n", "\r\n"), "main.Fib starts at line 4, not 3"},
		{"inserted inside", strings.Replace(fibonacci, "{\n", "{\n\t// Slow.\n", 1), "main.Fib has samples on line 4, which has no code"},
		{"removed inside", strings.Replace(fibonacci, "{\n\t\treturn n\n\t}\n", "{ return n }\n", 1), "main.Fib has samples on line 7, but ends at line 6"},
		{"renamed", strings.ReplaceAll(fibonacci, "Fib", "Fibonacci"), "main.Fib is not in the file"},
	} {
		file := newFile(filepath.Join(t.TempDir(), "main.go"), c.text)
		if got := file.Drift("main.Fib", 3, []int{4, 7}); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
		if slices.ContainsFunc(file.Lines, func(line string) bool { return strings.ContainsAny(line, "\r\n") }) {
			t.Errorf("%s: a line has its end: %q", c.name, file.Lines)
		}
	}
}

func TestDriftInC(t *testing.T) {
	file := newFile("a.c", "int f(void) {\n\treturn 1;\n}\n")
	if got := file.Drift("f", 1, []int{2}); got != "" {
		t.Errorf("false alarm: %s", got)
	}
	if got := file.Drift("f", 1, []int{9}); !strings.Contains(got, "the file ends at line 3") {
		t.Errorf("got %q for a line past the end", got)
	}
	if _, syntax := file.Syntax(); syntax != nil {
		t.Error("C parsed as Go")
	}
}
