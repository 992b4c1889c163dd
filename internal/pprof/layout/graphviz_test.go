package layout

import (
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

//nolint:gochecknoglobals // a test flag must exist before the tests start
var moreGraphs = flag.String("graphs", "", "also compare with dot on the DOT files that match this `pattern`")

func TestCloseToDot(t *testing.T) {
	requireDot(t)
	compare := func(t *testing.T, source []byte) {
		g, theirs := arrangeWithDot(t, source)
		ours, err := Arrange(g)
		if err != nil {
			t.Fatal(err)
		}
		if err := checkDrawing(g, ours); err != nil {
			t.Error(err)
		}
		area := ours.Size.Width * ours.Size.Height / (theirs.Size.Width * theirs.Size.Height)
		crossings, dotCrossings := countCrossings(ours), countCrossings(theirs)
		t.Logf("%d boxes, %d edges: %.2fx dot's area, %d crossings to dot's %d", len(g.Boxes), len(g.Edges), area, crossings, dotCrossings)
		if area > 1.5 {
			t.Errorf("area is %.2fx dot's, want at most 1.5x", area)
		}
		// A ratio means little where there are hardly any crossings.
		if limit := max(dotCrossings*3/2, dotCrossings+2); crossings > limit {
			t.Errorf("%d crossings, want at most %d", crossings, limit)
		}
	}
	t.Run("compiler", func(t *testing.T) { compare(t, compilerGraph(t)) })

	files, err := filepath.Glob(*moreGraphs)
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			source, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			compare(t, source)
		})
	}
}

func BenchmarkCompiler(b *testing.B) {
	requireDot(b)
	g, _ := arrangeWithDot(b, compilerGraph(b))
	benchmarkArrange(b, g)
}

func requireDot(t testing.TB) {
	if _, err := exec.LookPath("dot"); err != nil {
		if os.Getenv("CI") != "" {
			t.Fatal("CI must install Graphviz:", err)
		}
		t.Skip("Graphviz's dot, which this compares with, is not installed")
	}
}

func run(t testing.TB, input []byte, program string, args ...string) []byte {
	t.Helper()
	var complaints bytes.Buffer
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), &complaints
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v: %v\n%s", cmd, err, &complaints)
	}
	return output
}

// compilerGraph returns pprof's graph of the Go compiler's own profile.
func compilerGraph(t testing.TB) []byte {
	root := strings.TrimSpace(string(run(t, nil, "go", "env", "GOROOT")))
	return run(t, nil, "go", "tool", "pprof", "-dot", filepath.Join(root, "src/cmd/compile/default.pgo"))
}

// arrangeWithDot returns dot's drawing of a graph by pprof, without the legend,
// and that graph with the sizes that dot gave to its boxes and labels.
func arrangeWithDot(t testing.TB, source []byte) (Graph, *Drawing) {
	source = regexp.MustCompile(`(?m)^subgraph cluster_L.*$`).ReplaceAll(source, nil)
	var result struct {
		Objects []struct{ Pos, Width, Height string }
		Edges   []struct {
			Tail, Head              int
			Pos, LP, Weight, Minlen string
			Label                   []struct {
				Op    string
				Width float64
			} `json:"_ldraw_"`
		}
	}
	if err := json.Unmarshal(run(t, source, "dot", "-Tjson"), &result); err != nil {
		t.Fatal(err)
	}
	if len(result.Objects) == 0 {
		t.Skip("the graph is empty")
	}
	number := func(s string) float64 {
		if s == "" {
			return 0
		}
		x, err := strconv.ParseFloat(s, 64)
		if err != nil {
			t.Fatal(err)
		}
		return x
	}
	point := func(s string) Point {
		x, y, _ := strings.Cut(s, ",")
		return Point{number(x), -number(y)}
	}
	around := func(center Point, s Size) Rect { return s.at(center.X-s.Width/2, center.Y-s.Height/2) }

	const pointsPerInch, lineHeight = 72, 15
	var g Graph
	var d Drawing
	for _, node := range result.Objects {
		size := Size{number(node.Width) * pointsPerInch, number(node.Height) * pointsPerInch}
		g.Boxes, d.Boxes = append(g.Boxes, size), append(d.Boxes, around(point(node.Pos), size))
	}
	for _, edge := range result.Edges {
		var label Size
		for _, step := range edge.Label {
			if step.Op == "T" {
				label = Size{max(label.Width, step.Width), label.Height + lineHeight}
			}
		}
		g.Edges = append(g.Edges, Edge{edge.Tail, edge.Head, int(number(edge.Weight)), int(number(edge.Minlen)), label})

		points := strings.Fields(strings.TrimPrefix(edge.Pos, "e,"))
		route := Route{Tip: point(points[0]), Label: around(point(edge.LP), label)}
		for _, p := range points[1:] {
			route.Curve = append(route.Curve, point(p))
		}
		d.Routes = append(d.Routes, route)
	}
	d.crop()
	return g, &d
}
