package listing

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"example.com/hotpath/internal/gocode/srcfile"
	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/profile/query"
	"example.com/hotpath/internal/testkit/proftest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func text(t *testing.T, listing interface{ Write(io.Writer) error }) string {
	t.Helper()
	var out strings.Builder
	if err := listing.Write(&out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func write(t *testing.T, path string, data []byte) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// pprof returns what go tool pprof prints for p when it is run in dir.
func pprof(t *testing.T, oracle proftest.Pprof, dir string, p *profile.Profile, flags ...string) (string, error) {
	t.Helper()
	var data bytes.Buffer
	if err := p.Encode(&data); err != nil {
		t.Fatal(err)
	}
	path := write(t, filepath.Join(t.TempDir(), "profile"), data.Bytes())
	command := exec.CommandContext(t.Context(), string(oracle), append(flags, "-symbolize=none", path)...)
	command.Dir = dir
	out, err := command.Output()
	return string(out), err
}

var cumOfRoutine = regexp.MustCompile(`(?m) +\S+ \(flat, cum\) .*$`)

// TestRealProgram takes a profile of a -trimpath build through all three listings.
func TestRealProgram(t *testing.T) {
	dir := must(filepath.Abs(filepath.Join("testdata", "fib")))
	binary := filepath.Join(t.TempDir(), "fib.exe")
	build := exec.CommandContext(t.Context(), "go", "build", "-trimpath", "-buildvcs=false", "-o", binary)
	build.Dir = dir
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("go build: %v\n%s", err, out)
	}
	p := must(profile.Decode(bytes.NewReader(must(exec.CommandContext(t.Context(), binary).Output()))))
	v := must(query.New(p, query.Defaults()))
	oracle := proftest.FindPprof(t)
	fib := regexp.MustCompile(`main\.Fib`)
	finderIn := func(dir string) *srcfile.Finder { return srcfile.NewFinder(srcfile.Options{Dir: dir}) }

	// What top says of Fib, worked out the slow way.
	var cum int64
	for i := range p.Samples.Len() {
		if slices.ContainsFunc(p.Samples.Stack(i, nil), func(id profile.LocationID) bool {
			return outermost(v, &p.Locations[id]).Name == "main.Fib"
		}) {
			cum += v.Weight(i).Sum
		}
	}

	t.Run("list counts recursion once", func(t *testing.T) {
		l := must(Source(v, fib, finderIn(dir)))
		if got := l.Routines[0].Cum.Sum; got != cum || len(l.Warnings) > 0 {
			t.Errorf("cum is %d, want %d; warnings: %q", got, cum, l.Warnings)
		}
		// pprof needs to be told where the source is.
		options := query.Defaults()
		options.TrimPath = "example.com/fib"
		got := text(t, must(Source(must(query.New(p, options)), fib, finderIn(dir))))
		want := must(pprof(t, oracle, dir, p, "-list", fib.String(), "-trim_path", options.TrimPath))
		if got == want || cumOfRoutine.ReplaceAllString(got, "") != cumOfRoutine.ReplaceAllString(want, "") {
			t.Errorf("only the routine's cum should differ:\n%s\npprof:\n%s", got, want)
		}
	})

	t.Run("all source is found", func(t *testing.T) {
		l := must(Source(v, regexp.MustCompile(`^(main|runtime)\.main$`), finderIn(dir)))
		if len(l.Routines) != 2 || len(l.Routines[0].Lines) == 0 || len(l.Routines[1].Lines) == 0 || len(l.Warnings) > 0 {
			t.Errorf("warnings: %q\n%s", l.Warnings, text(t, l))
		}
	})

	t.Run("five lines were inserted", func(t *testing.T) {
		edited := t.TempDir()
		write(t, filepath.Join(edited, "go.mod"), must(os.ReadFile(filepath.Join(dir, "go.mod"))))
		write(t, filepath.Join(edited, "main.go"), append([]byte("\n\n\n\n\n"), must(os.ReadFile(filepath.Join(dir, "main.go")))...))
		l := must(Source(v, regexp.MustCompile(`main\.(Fib|stir)`), finderIn(edited)))
		if len(l.Warnings) != 1 || !strings.Contains(l.Warnings[0], "main.Fib starts at line 21, not 16") {
			t.Errorf("warnings: %q", l.Warnings)
		}
	})

	t.Run("disasm", func(t *testing.T) {
		l := must(Assembly(v, fib))
		if got := l.Procedures[0].Cum.Sum; got != cum || len(l.Warnings) > 0 {
			t.Errorf("cum is %d, want %d; warnings: %q", got, cum, l.Warnings)
		}
		// pprof cuts the last instruction short.
		got := strings.Split(cumOfRoutine.ReplaceAllString(text(t, l), ""), "\n")
		want := strings.Split(cumOfRoutine.ReplaceAllString(must(pprof(t, oracle, dir, p, "-disasm", fib.String())), ""), "\n")
		for i, line := range got[:len(got)-2] {
			isCall := strings.Contains(line, "CALL main.Fib") // as a leaf and as a caller, pprof counts it twice
			if line != want[i] && (!isCall || line[:10] != want[i][:10] || line[21:] != want[i][21:]) {
				t.Fatalf("got\n%s\npprof has\n%s", line, want[i])
			}
		}
		address := fmt.Sprintf("%#x", l.Procedures[0].Instructions[1].Address)
		if byAddress := must(Assembly(v, regexp.MustCompile(address))); text(t, byAddress) != text(t, l) {
			t.Errorf("%s does not list Fib", address)
		}
		if _, err := Assembly(v, regexp.MustCompile(`main\.stir`)); err == nil || !strings.Contains(err.Error(), "inlined into main.Fib") {
			t.Errorf("for an inlined function: %v", err)
		}
	})

	t.Run("weblist", func(t *testing.T) {
		l := must(Web(v, fib, finderIn(dir)))
		s := l.Sections[0]
		var steps int
		for _, line := range s.Lines {
			steps += len(s.Steps[line.Number])
		}
		code := must(Assembly(v, fib)).Procedures[0].Instructions
		if want := len(slices.DeleteFunc(code, func(in Instruction) bool { return in.Line == 0 })); steps < want || s.Cum.Sum != cum {
			t.Errorf("%d of %d instructions are under a line; cum is %d, want %d", steps, want, s.Cum.Sum, cum)
		}
		page := text(t, l)
		for _, want := range []string{"a := Fib(n - 1)", "CALL main.Fib(SB)", "uint64(n)) % 1000000007", "if n &lt; 2"} {
			if !strings.Contains(page, want) || len(l.Warnings) > 0 {
				t.Errorf("the page lacks %q; warnings: %q", want, l.Warnings)
			}
		}
	})

	t.Run("another build without a build id", func(t *testing.T) {
		other := *p
		other.Mappings, other.Locations = slices.Clone(p.Mappings), slices.Clone(p.Locations)
		other.Mappings[0].BuildID = ""
		for i := range other.Locations {
			other.Locations[i].Lines = slices.Clone(p.Locations[i].Lines)
			other.Locations[i].Lines[0].Line += 5
		}
		if l := must(Assembly(must(query.New(&other, query.Defaults())), fib)); len(l.Warnings) != 1 {
			t.Errorf("warnings: %q", l.Warnings)
		}
	})

	t.Run("without the binary", func(t *testing.T) {
		if err := os.Remove(binary); err != nil {
			t.Fatal(err)
		}
		if _, err := Assembly(v, fib); err == nil || !strings.Contains(err.Error(), "fib.exe") {
			t.Errorf("disasm: %v", err)
		}
		l := must(Web(v, fib, finderIn(dir)))
		if page := text(t, l); !strings.Contains(page, "a := Fib(n - 1)") || !strings.Contains(page, "% 1000000007") || len(l.Warnings) != 1 {
			t.Errorf("warnings: %q\n%s", l.Warnings, page)
		}
	})
}

func TestPageKeepsTextAsText(t *testing.T) {
	const hostile = `</style><script>alert("x")</script>'%s` + "\x1b"
	dir := t.TempDir()
	file := write(t, filepath.Join(dir, "a.c"), []byte(hostile+"\n"))
	b := profile.NewBuilder(profile.Header{SampleTypes: []profile.ValueType{{Name: hostile, Unit: hostile}}, Comments: []string{hostile}})
	lines := []profile.Line{
		{Function: b.Function(profile.Function{Name: "inner" + hostile, File: file}), Line: 1},
		{Function: b.Function(profile.Function{Name: hostile, File: hostile}), Line: 1 << 60},
	}
	location := b.Location(profile.Location{Address: 1, Lines: lines, Mapping: b.Mapping(profile.Mapping{File: hostile})})
	b.Sample([]profile.LocationID{location}, []int64{3}, profile.NoLabels)
	v := must(query.New(b.Profile(), query.Defaults()))
	page := text(t, must(Web(v, regexp.MustCompile("<script>"), srcfile.NewFinder(srcfile.Options{Dir: dir}))))
	if strings.Contains(page, "<script") || strings.Contains(page, "\x1b") || strings.Count(page, "</style>") != 1 ||
		strings.Count(page, "&lt;script&gt;") < 10 || strings.Contains(page, "%!") {
		t.Error(page)
	}
}
