package ab

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"example.com/hotpath/internal/gocode/gotool"
	"example.com/hotpath/internal/measure/compare"
	"example.com/hotpath/internal/sys/notice"
)

// None of these costs is in the typical call, or on the benchmark's own processor.
const hiddenCosts = `package p

import (
	"sync"
	"time"
)

const costly = false

var sink uint

//go:noinline
func work(n int) {
	for range n {
		sink = sink*31 + 7
	}
}

var garbage []*int

func Garbage() {
	work(100)
	if costly {
		garbage = make([]*int, 1000)
	}
}

type Pauser struct{ calls int }

func (p *Pauser) Call() {
	work(1000)
	if p.calls++; costly && p.calls%1000 == 0 {
		time.Sleep(10 * time.Millisecond)
	}
}

func Sleep() {
	work(1000)
	if costly {
		time.Sleep(100 * time.Microsecond)
	}
}

var shared sync.Mutex

func Lock(own *sync.Mutex) {
	if costly {
		own = &shared
	}
	own.Lock()
	time.Sleep(time.Millisecond)
	own.Unlock()
}

func Delegate() {
	done := make(chan bool)
	go func() {
		if costly {
			work(200_000)
		}
		done <- true
	}()
	<-done
}
`

const hiddenCostsTest = `package p

import (
	"sync"
	"testing"
)

func BenchmarkGarbage(b *testing.B) {
	for b.Loop() {
		Garbage()
	}
}

func BenchmarkPause(b *testing.B) {
	var p Pauser
	for range b.N {
		p.Call()
	}
}

func BenchmarkSleep(b *testing.B) {
	b.Run("sub", func(b *testing.B) {
		for b.Loop() {
			Sleep()
		}
	})
}

func BenchmarkLock(b *testing.B) {
	b.SetParallelism(16)
	b.RunParallel(func(pb *testing.PB) {
		for own := new(sync.Mutex); pb.Next(); {
			Lock(own)
		}
	})
}

func BenchmarkDelegate(b *testing.B) {
	for b.Loop() {
		Delegate()
	}
}
`

// writePackage returns the one package of a new module.
func writePackage(t *testing.T, files map[string]string) []gotool.Package {
	t.Helper()
	dir := t.TempDir()
	files["go.mod"] = "module p\ngo 1.24\n"
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		} else if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	packages, err := gotool.List(t.Context(), []string{dir})
	if err != nil {
		t.Fatal(err)
	}
	return packages
}

// compareEdit compares the package with a version in which one file has that text.
func compareEdit(t *testing.T, packages []gotool.Package, budget time.Duration, name, text string) *Result {
	t.Helper()
	variants := []*Variant{{Name: "old"}, {Name: "new", Edits: gotool.Edits{filepath.Join(packages[0].Dir, name): []byte(text)}}}
	defer variants[0].Close()
	defer variants[1].Close()
	result, err := Compare(t.Context(), Benchmarks{Packages: packages, Pattern: "."}, variants, Options{Budget: budget}, notice.Quiet())
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestHiddenCostsCount(t *testing.T) {
	t.Parallel()
	packages := writePackage(t, map[string]string{"p.go": hiddenCosts, "p_test.go": hiddenCostsTest})
	result := compareEdit(t, packages, 5*time.Minute, "p.go", strings.Replace(hiddenCosts, "costly = false", "costly = true", 1))
	if len(result.Trials) != 5 {
		t.Fatalf("there are %d trials", len(result.Trials))
	}
	for _, trial := range result.Trials {
		row := trial.MainRow()
		t.Logf("%s: %.1fx in %d blocks, in manner %d", row.Name, row.Ratio, trial.blocks(), trial.manner)
		if row.Verdict != compare.Worse {
			t.Errorf("%s is %s: %+v", row.Name, row.Verdict, row)
		}
		isConcurrent := row.Name == "Lock" || row.Name == "Delegate"
		if trial.manner == duet && (isConcurrent || runtime.GOOS != "linux") {
			t.Errorf("%s ran on one core", row.Name)
		}
	}
}

func TestOnlyIdenticalBinariesAreNotRun(t *testing.T) {
	t.Parallel()
	const test = "package p\nimport \"testing\"\nfunc BenchmarkA(b *testing.B) {}\n"
	packages := writePackage(t, map[string]string{"p.go": "package p\n", "p_test.go": test, "testdata/in/put": "1", "other/o.go": "package o"})
	for name, isIdentical := range map[string]bool{"other/o.go": true, "testdata/in/put": false} {
		result := compareEdit(t, packages, time.Millisecond, name, "package p // edited")
		row := result.Rows[0]
		if isIdentical != (row.New.Runs == 0) || isIdentical && (row.Verdict != compare.Same || row.Name != "A") {
			t.Errorf("after an edit of %s: %+v", name, row)
		}
	}
}

func TestASlowFirstUseIsNotTheTimeOfAnIteration(t *testing.T) {
	t.Parallel()
	const source = "package p\nimport (\"sync\"; \"time\")\nvar F = sync.OnceFunc(func() { time.Sleep(600 * time.Millisecond) })\n"
	const test = "package p\nimport \"testing\"\nfunc BenchmarkA(b *testing.B) { for range b.N { F() } }\n"
	packages := writePackage(t, map[string]string{"p.go": source, "p_test.go": test})
	row := compareEdit(t, packages, time.Millisecond, "p.go", strings.Replace(source, "600", "601", 1)).Rows[0]
	if row.Old.Median > float64(time.Millisecond) {
		t.Errorf("an iteration takes %v ns", row.Old.Median)
	}
}

// Only further layouts can prove a loss of this size.
func TestOvertimeEnds(t *testing.T) {
	t.Parallel()
	const source = "package p\nvar x uint64\nfunc F() { for range 10000 { x = x*6364136223846793005 + 1 } }\n"
	const test = "package p\nimport \"testing\"\nfunc BenchmarkA(b *testing.B) { for range b.N { F() } }\n"
	packages := writePackage(t, map[string]string{"p.go": source, "p_test.go": test})
	slower := gotool.Edits{filepath.Join(packages[0].Dir, "p.go"): []byte(strings.Replace(source, "10000", "13000", 1))}
	variants := []*Variant{{Name: "old"}, {Name: "new", Edits: slower}}
	defer variants[0].Close()
	defer variants[1].Close()
	workload := Benchmarks{Packages: packages, Pattern: ".", Quick: true}
	result, err := Compare(t.Context(), workload, variants, Options{Budget: time.Millisecond}, notice.Quiet())
	if err != nil {
		t.Fatal(err)
	} else if trial := result.Trials[0]; trial.overtime > 6 || trial.overtime > 2*trial.blocks() {
		t.Errorf("%d turns after the budget gave %d blocks", trial.overtime, trial.blocks())
	}
}
