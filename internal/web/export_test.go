package web

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/hotpath/internal/job/workbench"
)

func TestAProfileCannotPickFilesToShow(t *testing.T) {
	const secret = "correct-horse"
	home, project := t.TempDir(), t.TempDir()
	write := func(dir, name, text string) string {
		must(0, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
		return filepath.Join(dir, name)
	}
	link := func(target, name string) string {
		if err := os.Symlink(target, filepath.Join(project, name)); err != nil {
			t.Skip(err)
		}
		return filepath.Join(project, name)
	}
	write(project, "go.mod", "module m\n")
	t.Chdir(project)
	text := strings.Repeat("work = "+secret+"\n", 6)
	key, settings := write(home, "id_ed25519", text), write(home, "settings.py", text)
	for file, isShown := range map[string]bool{
		write(home, "passwd", text):        false,
		write(project, "server.key", text): false,
		key:                                false,
		link(key, "key.go"):                false,
		settings:                           false,
		link(settings, "local.py"):         false,
		filepath.Join("..", filepath.Base(home), "settings.py"):                                false,
		write(home, "keys.go", "package main\n\nconst key = \""+secret+"\"\n"):                 false,
		write(home, "work.go", "package main\n\nfunc work() { _ = \""+secret+"\" }\n"):         false,
		write(project, "mine.go", "package main\n\nfunc work() { _ = \""+secret+"\" }\n"):      true,
		link(filepath.Join(home, "work.go"), "linked.go"):                                      false,
		write(home, "near.go", "package main\n\nfunc work() {}\nconst key = \""+secret+"\"\n"): false,
		write(project, "tool.py", text):                                                        true,
	} {
		// The profile names the file as its binary too.
		bench := benchOf(t, inputOf(cpuProfile(file, 1, sample{100, []string{"main.work"}, nil})), nil)
		address := serve(t, bench, plainQuery())
		report, page := exported(t, bench)
		var answers string
		for _, topic := range []string{"source", "line", "notes", "findings"} {
			answers += get(t, address+"/api/"+topic+"?sel=main.work&line=3")
		}
		isExported := isShown && filepath.Ext(file) == ".go"
		if strings.Contains(answers, secret) != isShown || strings.Contains(page, secret) != isExported || isExported && !slices.Contains(report.Files, file) {
			t.Errorf("%s: it should be shown: %v; exported and listed: %v\n%s", file, isShown, isExported, answers)
		}
	}
}

func TestAReportSaysHowNarrowItsLostFramesAre(t *testing.T) {
	lopsided := cpuProfile("/missing/a.go", 1, sample{1_000_000, []string{"main.big"}, nil}, sample{1, []string{"main.small"}, nil})
	report, _ := exported(t, benchOf(t, inputOf(lopsided), nil))
	if !slices.Contains(report.LeftOut, "frames below 0.001% in the first flame graph") {
		t.Errorf("it leaves out %q", report.LeftOut)
	}
}

func TestAnswersAndReportsAreBounded(t *testing.T) {
	t.Parallel()
	r := rand.New(rand.NewPCG(1, 1))
	samples := make([]sample, 12_000)
	for i := range samples {
		samples[i].count = 1 + r.Int64N(5)
		for depth := range 12 {
			// JSON spells "<" with six bytes.
			samples[i].stack = append(samples[i].stack, fmt.Sprintf("example.com/%d.F%d[%s]", depth, r.IntN(1+depth*depth*3), strings.Repeat("chan<- int,", 40)))
		}
	}
	bench := benchOf(t, inputOf(cpuProfile("/missing/a.go", 1, samples...)), nil)
	address := serve(t, bench, plainQuery())
	for _, question := range []string{"flame?px=100000", "flame?px=100000&inv=1&scale=second", "top"} {
		if size := len(get(t, address+"/api/"+question)); size < 100_000 || size >= 1e6 {
			t.Errorf("%s takes %d bytes", question, size)
		}
	}
	flame := decoded[workbench.Flame](t, get(t, address+"/api/flame?px=100"))
	if narrowest := slices.Min(flame.Size.All); !flame.Cut || narrowest < flame.Size.All[0]/100-1 {
		t.Errorf("a picture of 100 pixels has a frame of %v in %v", narrowest, flame.Size.All[0])
	}

	report, page := exported(t, bench)
	if leftOut := strings.Join(report.LeftOut, "\n"); len(page) >= 5e6 || !strings.Contains(leftOut, "in the first flame graph") {
		t.Errorf("the report takes %d bytes, and leaves out:\n%s", len(page), leftOut)
	}
	for _, topic := range []string{"findings", "flame", "top", "graph", "source"} {
		if !slices.ContainsFunc(report.Answers, func(a exportedAnswer) bool { return a.Topic == topic }) {
			t.Errorf("the report has no %s", topic)
		}
	}
}
