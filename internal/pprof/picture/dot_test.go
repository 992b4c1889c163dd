package picture

import (
	"bytes"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"runtime/pprof"
	"strconv"
	"strings"
	"testing"
)

func run(t testing.TB, program string, args ...string) string {
	t.Helper()
	var complaints bytes.Buffer
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Stderr = &complaints
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v: %v\n%s", cmd, err, &complaints)
	}
	return string(output)
}

func compilerProfile(t testing.TB) string {
	return filepath.Join(strings.TrimSpace(run(t, "go", "env", "GOROOT")), "src/cmd/compile/default.pgo")
}

// parseDOT reads what pprof writes. The heat of an element is found by
// searching for its colours, so a colour that we cannot give fails the test.
func parseDOT(text string) *Graph {
	type colors struct{ ink, fill string }
	heats := make(map[colors]float64)
	for i := -20_000; i <= 20_000; i++ {
		heat := math.Pow(float64(i)/20_000, 3)
		heats[colors{inkColor(heat), fillColor(heat)}] = heat
		heats[colors{ink: inkColor(heat)}] = heat
	}

	statement := regexp.MustCompile(`^(N\w+)(?: -> (\w+))? \[`)
	attribute := regexp.MustCompile(`(\w+) ?= ?(?:"((?:[^"\\]|\\.)*)"|(\w+))`)
	unescape := strings.NewReplacer(`\"`, `"`, `\\`, `\`)
	g := &Graph{}
	index := make(map[string]int)
	for line := range strings.Lines(text) {
		a := make(map[string]string)
		for _, m := range attribute.FindAllStringSubmatch(line, -1) {
			a[m[1]] = unescape.Replace(m[2] + m[3])
		}
		integer := func(key string) int {
			n, _ := strconv.Atoi(a[key]) // zero if absent
			return n
		}
		heat := heats[colors{a["color"], a["fillcolor"]}]
		switch m := statement.FindStringSubmatch(line); {
		case strings.HasPrefix(line, "subgraph"):
			g.Title, g.Legend = a["tooltip"], strings.Split(strings.TrimSuffix(a["label"], `\l`), `\l`)
		case m == nil:
		case m[2] == "":
			index[m[1]] = len(g.Nodes)
			g.Nodes = append(g.Nodes, Node{m[1], strings.Split(a["label"], `\n`), a["tooltip"], integer("fontsize"), heat, a["shape"] == "box3d"})
		default:
			g.Edges = append(g.Edges, Edge{
				index[m[1]], index[m[2]], strings.Split(a["label"][1:], `\n `), a["tooltip"],
				integer("weight"), integer("penwidth"), integer("minlen"), heat, a["color"] == "", a["style"] == "dotted",
			})
		}
	}
	return g
}

func TestDOTIsPprofs(t *testing.T) {
	// Enough is allocated here to be sampled, which gives the graph tags.
	var kept [][]byte
	for i := range 32 {
		kept = append(kept, make([]byte, 1<<(18+i%3)))
	}
	runtime.GC()
	var allocs bytes.Buffer
	if err := pprof.Lookup("allocs").WriteTo(&allocs, 0); err != nil {
		t.Fatal(err)
	}
	runtime.KeepAlive(kept)
	heap := filepath.Join(t.TempDir(), "heap.pb.gz")
	if err := os.WriteFile(heap, allocs.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}

	for profile, feature := range map[string]string{compilerProfile(t): "(inline)", heap: "box3d"} {
		want := run(t, "go", "tool", "pprof", "-dot", profile)
		if !strings.Contains(want, feature) {
			t.Fatalf("pprof's graph of %s has no %s", profile, feature)
		}
		var got strings.Builder
		if err := parseDOT(want).WriteDOT(&got); err != nil {
			t.Fatal(err)
		}
		gotLines := strings.Split(got.String(), "\n")
		for i, line := range strings.Split(want, "\n") {
			if gotLines[i] != line {
				t.Fatalf("%s, line %d:\n got %s\nwant %s", profile, i+1, gotLines[i], line)
			}
		}
	}
}

func TestColors(t *testing.T) {
	for _, c := range []struct {
		heat      float64
		ink, fill string
	}{
		{37.14 / 118.38, "#b23400", "#eddcd5"},
		{1, "#b20000", "#edd5d5"},
		{math.Inf(1), "#b20000", "#edd5d5"},
		{-7, "#00b200", "#d5edd5"},
		{0, "#b2b2b2", "#ededed"},
		{math.NaN(), "#b2b2b2", "#ededed"},
	} {
		if ink, fill := inkColor(c.heat), fillColor(c.heat); ink != c.ink || fill != c.fill {
			t.Errorf("heat %g gives %s on %s, want %s on %s", c.heat, ink, fill, c.ink, c.fill)
		}
	}
}

func TestEmptyDOT(t *testing.T) {
	var got strings.Builder
	if err := new(Graph).WriteDOT(&got); err != nil {
		t.Fatal(err)
	}
	if want := "digraph \"unnamed\" {\nnode [style=filled fillcolor=\"#f8f8f8\"]\n}\n"; got.String() != want {
		t.Errorf("got %q, want %q", &got, want)
	}
}
