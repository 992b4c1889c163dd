package escape

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	pprof "github.com/google/pprof/profile"

	"example.com/hotpath/internal/sys/notice"
	"example.com/hotpath/internal/target"
	"example.com/hotpath/internal/testkit/proftest"
)

const source = `package m

func Point() *int { return new(int) }

func Local() int { return len(make([]int, 4)) }

func Large(i int) byte { return make([]byte, 1<<20)[i] }

func Grow(m map[int]int, i int) { m[i] = i }
`

// listed runs the job on a module of that source, and returns "LINE BYTES%: WHY ADVICE" for each finding.
func listed(t *testing.T, o Options) (*Report, []string) {
	t.Helper()
	r, err := Run(t.Context(), target.Target{Names: []string{"."}}, o, notice.Quiet())
	if err != nil {
		t.Fatal(err)
	}
	var lines []string
	for _, f := range r.Findings {
		lines = append(lines, fmt.Sprintf("%d %.0f%%: %s %s", f.Line, 100*f.Share.AllocBytes, f.Why, f.Advice))
	}
	return r, lines
}

// heapProfile saves one that has so many bytes on some lines of a function's file.
func heapProfile(t *testing.T, function, file string, bytesByLine map[int64]int64) string {
	f := &pprof.Function{ID: 1, Name: function, Filename: file}
	p := &pprof.Profile{
		SampleType: []*pprof.ValueType{{Type: "alloc_objects", Unit: "count"}, {Type: "alloc_space", Unit: "bytes"}},
		Function:   []*pprof.Function{f},
	}
	for line, bytes := range bytesByLine {
		at := &pprof.Location{ID: uint64(line), Line: []pprof.Line{{Function: f, Line: line}}}
		p.Location = append(p.Location, at)
		p.Sample = append(p.Sample, &pprof.Sample{Location: []*pprof.Location{at}, Value: []int64{bytes, bytes}})
	}
	return proftest.Save(t, p)
}

func TestValuesAndTheirOrder(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	for name, text := range map[string]string{"go.mod": "module example.com/m\n\ngo 1.24\n", "m.go": source} {
		if err := os.WriteFile(name, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	const point, large = "new(int) is returned. Return a value", "make([]byte, 1 << 20) is too large for the stack. Reuse"
	for name, c := range map[string]struct {
		Options
		want []string
	}{
		"without benchmarks": {Options{Measure: true}, []string{"3 0%: " + point, "7 0%: " + large}},
		"all":                {Options{All: true}, []string{"3 0%", "5 0%: make([]int, 4) does not escape", "7 0%", "9 0%: m does not"}},
		"by a profile": {
			Options{Profile: heapProfile(t, "example.com/m.Grow", dir+"/m.go", map[int64]int64{9: 300})},
			[]string{"9 100%: it allocates without escaping", "3 0%: " + point, "7 0%: " + large},
		},
	} {
		r, got := listed(t, c.Options)
		if !slices.EqualFunc(got, c.want, strings.HasPrefix) || r.Measured != (c.Profile != "") || len(r.Warnings) > 0 {
			t.Errorf("%s: measured is %v, with the warnings %v and\n%s", name, r.Measured, r.Warnings, strings.Join(got, "\n"))
		}
	}

	other := Options{Profile: heapProfile(t, "example.com/other.F", "/other/f.go", map[int64]int64{1: 8})}
	_, err := Run(t.Context(), target.Target{Names: []string{"."}}, other, notice.Quiet())
	if err == nil || !strings.Contains(err.Error(), "has no sample in .") {
		t.Errorf("with another program's profile, the error is %v", err)
	}
}
