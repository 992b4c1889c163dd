package picture

import (
	"bytes"
	"context"
	"encoding/xml"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"example.com/hotpath/internal/profile/memory"
)

// An element is a parsed piece of an SVG file.
type element struct {
	XMLName    xml.Name
	Attributes []xml.Attr `xml:",any,attr"`
	Text       string     `xml:",chardata"`
	Children   []element  `xml:",any"`
}

// parseSVG fails unless the file is well formed and its only script is ours.
func parseSVG(t *testing.T, script string, write func(io.Writer) error) element {
	t.Helper()
	var file bytes.Buffer
	if err := write(&file); err != nil {
		t.Fatal(err)
	}
	var root element
	if err := xml.Unmarshal(file.Bytes(), &root); err != nil {
		t.Fatal(err)
	}
	if scripts := root.texts("script"); !slices.Equal(scripts, []string{"\n" + script}) {
		t.Fatalf("scripts are %.80q, want ours alone", scripts)
	}
	return root
}

func (e element) all(name string) []element {
	var found []element
	for _, child := range e.Children {
		if child.XMLName.Local == name {
			found = append(found, child)
		}
		found = append(found, child.all(name)...)
	}
	return found
}

func (e element) texts(name string) []string {
	var texts []string
	for _, found := range e.all(name) {
		texts = append(texts, found.Text)
	}
	return texts
}

func (e element) attribute(name string) string {
	for _, a := range e.Attributes {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

func requireDot(t *testing.T) {
	if _, err := exec.LookPath("dot"); err != nil {
		if os.Getenv("CI") != "" {
			t.Fatal("CI must install Graphviz:", err)
		}
		t.Skip("Graphviz's dot is not installed")
	}
}

func hostileTexts() []string {
	pieces := []string{
		`"`, `\`, `\N`, `\l`, "\n", "\r", "\x00", "\x1b[2J", "\xff", "\xed\xa0\x80", "\uffff", "\u202e", "世界", "😀",
		"]]>", "</script>", "<script>alert(1)</script>", "<img onerror=x>", "&", "&lt;", "&x;", "&#0;", "&;", "--", "-->", "'", "{", "%s", " ",
	}
	texts := []string{"", "N1", strings.Repeat("a", 20<<10), strings.Repeat(`"`, 20<<10), strings.Repeat("&;", 10<<10), strings.Repeat("a\n", 10<<10)}
	r := rand.New(rand.NewPCG(1, 1))
	for _, size := range []int{5, 20, 50, 200, 20 << 10} {
		var b strings.Builder
		for b.Len() < size {
			b.WriteString(pieces[r.IntN(len(pieces))])
		}
		texts = append(texts, b.String()+`\`)
	}
	return append(texts, strings.Join(pieces, ""))
}

// graphOf has text in every place that can hold some.
func graphOf(text string) *Graph {
	lines := []string{text, text}
	return &Graph{
		Title:  text,
		Legend: lines,
		Nodes: []Node{
			{ID: "N1", Lines: lines, Tooltip: text, FontSize: 24, Heat: 1},
			{ID: "N1_0", Lines: slices.Repeat(lines, 100), Tooltip: text, FontSize: 8, Tag: true},
		},
		Edges: []Edge{
			{From: 0, To: 1, Lines: lines, Tooltip: text, Plain: true},
			{From: 0, To: 0, Lines: lines, Tooltip: text, Width: 3, Dotted: true},
		},
	}
}

func TestHostileTextInOurSVG(t *testing.T) {
	for _, text := range hostileTexts() {
		svg := parseSVG(t, panZoomScript, graphOf(text).WriteSVG)
		if want := printable(text, roomInPicture().lineBytes); !slices.Contains(svg.texts("text"), want) {
			t.Errorf("no line reads %q", want)
		}
	}
}

func TestHostileTextInDot(t *testing.T) {
	requireDot(t)
	for _, text := range hostileTexts() {
		file := filepath.Join(t.TempDir(), "graph.dot")
		var source bytes.Buffer
		if err := errors.Join(graphOf(text).WriteDOT(&source), os.WriteFile(file, source.Bytes(), 0o600)); err != nil {
			t.Fatal(err)
		}
		plain := run(t, "dot", "-Tplain", file)
		if nodes, edges := strings.Count(plain, "\nnode "), strings.Count(plain, "\nedge "); nodes != 3 || edges != 2 {
			t.Errorf("%.40q: dot finds %d nodes and %d edges, want 3 and 2", text, nodes, edges)
		}
		parseSVG(t, panZoomScript, func(w io.Writer) error { return graphOf(text).Render(t.Context(), w, "svg") })
	}
}

func TestDotShowsTextAsGiven(t *testing.T) {
	requireDot(t)
	const text = `f<T&>("a\N\l") &lt; </script>`
	svg := parseSVG(t, panZoomScript, func(w io.Writer) error { return graphOf(text).Render(t.Context(), w, "svg") })
	if id := svg.all("g")[0].attribute("id"); id != "graph0" {
		t.Fatalf("dot did not draw this: the first group is %q", id)
	}
	if lines := svg.texts("text"); !slices.Contains(lines, text) {
		t.Errorf("no line reads %q: %q", text, lines)
	}
}

func TestSVGShowsHeatSizeAndDots(t *testing.T) {
	svg := parseSVG(t, panZoomScript, graphOf("f").WriteSVG)
	groups := svg.all("g")
	node := groups[slices.IndexFunc(groups, func(e element) bool { return e.attribute("id") == "node1" })]
	box, paths := node.all("rect")[0], svg.all("path")
	got := []string{
		box.attribute("stroke"), box.attribute("fill"), node.all("text")[0].attribute("font-size"),
		paths[0].attribute("stroke-dasharray"), paths[1].attribute("stroke-dasharray"), paths[1].attribute("stroke-width"),
	}
	if want := []string{"#b20000", "#edd5d5", "24", "", "4 5", "3"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestEmptySVG(t *testing.T) {
	if titles := parseSVG(t, panZoomScript, new(Graph).WriteSVG).texts("title"); !slices.Equal(titles, []string{"unnamed"}) {
		t.Errorf("titles are %q", titles)
	}
}

func TestRenderFormats(t *testing.T) {
	requireDot(t)
	for format, magic := range map[string]string{"png": "\x89PNG", "pdf": "%PDF", "ps": "%!PS", "gif": "GIF8"} {
		var image strings.Builder
		if err := graphOf("f").Render(t.Context(), &image, format); err != nil || !strings.HasPrefix(image.String(), magic) {
			t.Errorf("%s starts with %.8q; error %v", format, &image, err)
		}
	}
}

func TestRenderWithoutWorkingDot(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the broken dot is a shell script")
	}
	g := graphOf("f")
	var ours bytes.Buffer
	if err := g.WriteSVG(&ours); err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct{ script, pngError string }{
		"absent":  {"", "not on PATH"},
		"fails":   {"echo '<svg>'; echo out of memory >&2; exit 1", "out of memory"},
		"garbles": {"echo '<svg>&x;</svg>'", ""},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			t.Setenv("PATH", dir)
			if c.script != "" {
				if err := os.WriteFile(filepath.Join(dir, "dot"), []byte("#!/bin/sh\n"+c.script), 0o700); err != nil {
					t.Fatal(err)
				}
			}
			var svg, png bytes.Buffer
			if err := g.Render(t.Context(), &svg, "svg"); err != nil || svg.String() != ours.String() {
				t.Errorf("svg is not from our layout; error %v", err)
			}
			if c.pngError == "" {
				return
			}
			err := g.Render(t.Context(), &png, "png")
			if err == nil || !strings.Contains(err.Error(), c.pngError) || !strings.Contains(err.Error(), "-svg") || png.Len() > 0 {
				t.Errorf("png has %d bytes and error %v; want none, and an error with %q and -svg", png.Len(), err, c.pngError)
			}
		})
	}
}

func TestNothingThatDotStartedOutlivesIt(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the state of a process is read from /proc")
	}
	dir := t.TempDir()
	t.Setenv("PATH", dir+":"+os.Getenv("PATH"))
	const wrapper = "#!/bin/sh\nsleep 60 >/dev/null 2>&1 &\nprintf $!\n"
	if err := os.WriteFile(filepath.Join(dir, "dot"), []byte(wrapper), 0o700); err != nil {
		t.Fatal(err)
	}
	var image strings.Builder
	renderErr := graphOf("f").Render(t.Context(), &image, "png")
	pid, err := strconv.Atoi(image.String())
	if err := errors.Join(renderErr, err); err != nil {
		t.Fatal(err)
	}
	if state := memory.State(pid); state != 'Z' {
		t.Errorf("process %d is left in state %c", pid, state)
	}
}

func TestRenderStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := graphOf("f").Render(ctx, io.Discard, "svg"); !errors.Is(err, context.Canceled) {
		t.Errorf("got error %v", err)
	}
}

func TestBadGraph(t *testing.T) {
	for want, err := range map[string]error{
		`ID "a b"`:            (&Graph{Nodes: []Node{{ID: "a b"}}}).WriteDOT(io.Discard),
		"joins nodes 0 and 0": (&Graph{Edges: []Edge{{}}}).WriteSVG(io.Discard),
		`as "bmp"`:            new(Graph).Render(t.Context(), io.Discard, "bmp"),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got error %v, want one with %q", err, want)
		}
	}
}

func TestPrintable(t *testing.T) {
	if got, want := printable("a\n\x00\xff\u202e\"é", 100), `a\n\x00\xff\u202e"é`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	for _, text := range hostileTexts() {
		for limit := 10; limit < 20; limit++ {
			if got := printable(text, limit); len(got) > limit || !utf8.ValidString(got) || strings.ContainsFunc(got, isUnprintable) {
				t.Errorf("printable(%.40q, %d) = %q", text, limit, got)
			}
		}
	}
}

func BenchmarkCompilerSVG(b *testing.B) {
	for _, nodes := range []string{"80", "2000"} {
		b.Run(nodes, func(b *testing.B) {
			args := []string{"tool", "pprof", "-dot", "-nodecount=" + nodes}
			if nodes != "80" {
				args = append(args, "-nodefraction=0", "-edgefraction=0")
			}
			g := parseDOT(run(b, "go", append(args, compilerProfile(b))...))
			for b.Loop() {
				if err := g.WriteSVG(io.Discard); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
