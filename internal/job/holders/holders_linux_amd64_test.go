package holders

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	pprof "github.com/google/pprof/profile"

	"example.com/hotpath/internal/sys/notice"
	"example.com/hotpath/internal/target"
)

const mb = 1 << 20

// planted is testdata/planted, running.
type planted struct {
	pid    int
	input  io.Writer
	output *bufio.Reader
}

func start(t *testing.T, buildFlags ...string) (p planted, live float64) {
	binary := filepath.Join(t.TempDir(), "planted")
	build := exec.Command("go", slices.Concat([]string{"build", "-o", binary}, buildFlags)...)
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	cmd := exec.CommandContext(t.Context(), binary)
	input, inputErr := cmd.StdinPipe()
	output, outputErr := cmd.StdoutPipe()
	if err := errors.Join(inputErr, outputErr, cmd.Start()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() })
	p = planted{cmd.Process.Pid, input, bufio.NewReader(output)}
	return p, p.live(t)
}

func (p planted) live(t *testing.T) (bytes float64) {
	if _, err := fmt.Fscanln(p.output, &bytes); err != nil {
		t.Fatal(err)
	}
	return bytes
}

func must(t *testing.T) func(*Report, error) *Report {
	return func(r *Report, err error) *Report {
		t.Helper()
		if err != nil && strings.Contains(err.Error(), "may not be traced") {
			t.Skip(err)
		} else if err != nil {
			t.Fatal(err)
		}
		return r
	}
}

func isNear(got int64, want, share float64) bool {
	return float64(got) >= want*(1-share) && float64(got) <= want*(1+share)
}

// placeWith returns the line of a file that has some text.
func placeWith(t *testing.T, file, text string) Place {
	source, _ := os.ReadFile(file)
	before, _, found := strings.Cut(string(source), text)
	if !found {
		t.Fatalf("%s lacks %q", file, text)
	}
	return Place{file, 1 + strings.Count(before, "\n")}
}

func text(t *testing.T, r *Report) string {
	var b strings.Builder
	if err := r.WriteText(&b, 0.01); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func checkPlanted(t *testing.T, r *Report, live float64) {
	want := map[string]float64{"shop.carts[*].Data": 16 * mb}
	for _, path := range []string{
		"shop.tidied[*].Data", "main.slice[*].Data", "main.array[*].Data", "main.static.items[*].Data",
		"main.keys[key].Data", "main.small[*][*].Data", "main.large[*].items[*].Data", "main.queue[*].Data", "main.flat",
		"main.boxed.([]*item.Item)[*].Data", "main.stringer.(main.counter).items[*].Data",
		"main.closure.(main.capture.func1).kept[*].Data", "main.method.(main.(*counter).count).items[*].Data",
		"main.syncMap[*].(*item.Item).Data", "main.pointer.items[*].Data", "main.value.([]*item.Item)[*].Data",
		"main.generic.values[*].Data", "main.head.data", "main.root.data",
		"main.cache.order.root.next.Value.(*item.Item).Data", "main.chain.(*context.valueCtx).val.(*item.Item).Data",
		"(shared) main.left[*].Data", "main.borrowed[*].Data", "main.prefixes[*]", "main.headers[*]", "main.roomy[*]",
		"main.hidden.?[*].Data", // a counter and a box look alike
		"main.reflected.(item.Item?).Data",
		"main.parked.buffer.Data", "main.sender.(value being sent)[*].Data", "main.busy.working[*].Data",
		"main.locals.index[*].Data", "main.locals.wrapper.data", "main.shaped.values[*].(item.Item?).Data",
	} {
		want[path] = 4 * mb
	}
	var sum int64
	for _, h := range r.Holders() {
		if sum += h.Bytes; (want[h.Path] > 0 || h.Bytes > mb/2) && !isNear(h.Bytes, want[h.Path], 0.02) {
			t.Errorf("%s has %d bytes, want %.0f", h.Path, h.Bytes, want[h.Path])
		}
		delete(want, h.Path)
	}
	if len(want) > 0 {
		t.Errorf("these are missing: %q", slices.Sorted(maps.Keys(want)))
	}
	if sum != r.Top.Retained || !isNear(sum, live, 0.01) {
		t.Errorf("the holders add up to %d of %d bytes, and the runtime says %.0f", sum, r.Top.Retained, live)
	}
}

func TestPlantedHolders(t *testing.T) {
	t.Chdir("testdata/planted")
	p, live := start(t)
	before := must(t)(OfProcess(t.Context(), p.pid, notice.Quiet()))
	checkPlanted(t, before, live)

	t.Run("lines", func(t *testing.T) {
		first := before.Holders()[0]
		if first.Root != "shop.carts" || first.Place != placeWith(t, "shop/shop.go", "declares carts") ||
			!slices.Equal(first.Stored, []Place{placeWith(t, "shop/shop.go", "stores into carts")}) ||
			len(first.Allocated) != 1 || first.Allocated[0].Place != placeWith(t, "item/item.go", "allocates Data") {
			t.Errorf("the first holder is %+v", first)
		}
		for _, want := range []string{
			"map[int]*item.Item, 256 entries", "also held through main.right[*]", "also held through main.borrower.loan",
			"also held through main.cache.byKey[*]",
			"256 goroutines wait in chan receive at " + placeWith(t, "main.go", "// parks").String(),
		} {
			if got := text(t, before); !strings.Contains(got, want) {
				t.Errorf("the text lacks %q:\n%s", want, got)
			}
		}
	})

	t.Run("rules", func(t *testing.T) {
		var document bytes.Buffer
		var got struct{ Findings []struct{ Rule, Path string } }
		if err := errors.Join(before.WriteJSON(&document), json.Unmarshal(document.Bytes(), &got)); err != nil {
			t.Fatal(err)
		}
		var found []string
		for _, f := range got.Findings {
			found = append(found, f.Rule+" "+f.Path)
		}
		want := []string{
			"context-chain main.chain.(*context.valueCtx)", "full-channel main.flat", "full-channel main.queue",
			"only-grows main.headers", "only-grows main.keys", "only-grows main.large",
			"only-grows main.locals.index", "only-grows main.prefixes", "only-grows main.roomy", "only-grows main.syncMap",
			"only-grows shop.carts", "parked-goroutines main.parked.buffer", "pinned-array main.headers[*]",
			"pinned-array main.prefixes[*]", "spare-capacity main.roomy[*]",
		}
		if slices.Sort(found); !slices.Equal(found, want) {
			t.Errorf("the findings are\n%q, want\n%q", found, want)
		}
	})

	var saved bytes.Buffer
	if err := before.Profile().EncodePlain(&saved); err != nil {
		t.Fatal(err)
	}
	t.Run("profile", func(t *testing.T) {
		if bytes.Contains(saved.Bytes(), []byte("secret-")) {
			t.Error("the profile has a key of a map")
		}
		parsed, err := pprof.ParseData(saved.Bytes())
		if err != nil {
			t.Fatal(err)
		}
		var carts int64
		for _, s := range parsed.Sample {
			if s.Location[len(s.Location)-1].Line[0].Function.Name == "shop.carts" {
				carts += s.Value[1]
			}
		}
		if !isNear(carts, 16*mb, 0.01) {
			t.Errorf("pprof finds %d bytes under shop.carts", carts)
		}
		_, want, _ := strings.Cut(text(t, before), "\n\n")
		if _, got, _ := strings.Cut(text(t, must(t)(Read(bytes.NewReader(saved.Bytes())))), "\n\n"); got != want {
			t.Errorf("saved and read, the report is\n%s\nand was\n%s", got, want)
		}
	})

	t.Run("growth", func(t *testing.T) {
		fmt.Fprintln(p.input)
		p.live(t)
		change := must(t)(OfProcess(t.Context(), p.pid, notice.Quiet())).Since(must(t)(Read(&saved)))
		first := change.Holders()[0]
		if first.Path != "shop.carts[*].Data" || first.Bytes != 16*mb || !isNear(change.Top.Retained, 16*mb, 0.02) {
			t.Errorf("the change is\n%s", text(t, change))
		}
	})
}

func TestAProgramAtRest(t *testing.T) {
	t.Chdir("testdata/planted")
	r := must(t)(OfProgram(t.Context(), target.Target{Names: []string{"./rest"}}, notice.Quiet()))
	at := func(text string) Place { return placeWith(t, "rest/main.go", text) }
	byPath := map[string]*Holder{}
	for _, h := range r.Holders() {
		if byPath[h.Path] = h; h.File != "" && h.Line == 0 && h.Bytes >= mb {
			t.Errorf("%s has no line", h.Path)
		}
	}
	if h := byPath["main.main.local.Data"]; h == nil || h.Bytes != 2*mb {
		t.Errorf("the variable of main has %+v", h)
	}
	if h := byPath["(shared) main.byID[*].avatar"]; h == nil || h.Bytes != 8*mb || h.Place != at("declares byID") ||
		!slices.Equal(h.Stored, []Place{at("stores into byID")}) {
		t.Errorf("what the maps share is %+v", h)
	}
	var found []string
	r.Top.each(func(n *Node, _ []*Node) {
		for _, f := range n.Findings {
			found = append(found, strings.Join(strings.Fields(f.Why)[:3], " "))
		}
	})
	want := []string{
		"128 contexts were", "129 contexts hang", "64 goroutines wait", "64 goroutines wait", "64 goroutines wait",
		"Nothing in the",
	}
	if slices.Sort(found); !slices.Equal(found, want) {
		t.Errorf("the findings are %q, want %q", found, want)
	}
	if got := text(t, r); t.Failed() || strings.Contains(got, at("fills another").String()) {
		t.Errorf("the text is wrong:\n%s", got)
	}
}

func TestPositionIndependentWithTrimmedPaths(t *testing.T) {
	if testing.Short() {
		t.Skip("it compiles the standard library again")
	}
	t.Chdir("testdata/planted")
	p, live := start(t, "-buildmode=pie", "-trimpath")
	r := must(t)(OfProcess(t.Context(), p.pid, notice.Quiet()))
	checkPlanted(t, r, live)
	if got := r.Holders()[0].Allocated[0].Place; got != placeWith(t, "item/item.go", "allocates Data") {
		t.Errorf("the carts were allocated at %v", got)
	}
}

func TestAStrippedBinaryIsRefused(t *testing.T) {
	t.Chdir("testdata/planted")
	p, _ := start(t, "-ldflags=-w")
	_, err := OfProcess(t.Context(), p.pid, notice.Quiet())
	if err == nil || !strings.Contains(err.Error(), "without -s or -w") {
		t.Errorf("the error is %v", err)
	}
}

func TestAProgramIsCaughtNearItsPeak(t *testing.T) {
	t.Chdir("testdata/planted")
	for path, test := range map[string]struct {
		args  []string
		bytes float64
	}{"main.work.batch[*].Data": {nil, 32 * mb}, "main.results[*].Data": {[]string{"more"}, 64 * mb}} {
		var output strings.Builder
		program := target.Target{Names: []string{"./peak"}, Args: test.args, Stdout: &output,
			BuildFlags: []string{"-ldflags=-s -w"}}
		r := must(t)(OfProgram(t.Context(), program, notice.Quiet()))
		first := r.Holders()[0]
		if first.Path != path || !isNear(first.Bytes, test.bytes, 0.1) || len(first.Allocated) != 1 {
			t.Errorf("want %s:\n%s", path, text(t, r))
		}
		if output.String() != "worked 65536\n" {
			t.Errorf("the program wrote %q", output.String())
		}
	}
}
