package target

import (
	"errors"
	"fmt"
	"go/version"
	"slices"
	"strings"

	"example.com/hotpath/internal/gocode/gotool"
	"example.com/hotpath/internal/measure/capture"
)

// IsProgram reports whether the target's packages stand for a program to run again and again, and not for benchmarks.
func (t Target) IsProgram(packages []gotool.Package) (bool, error) {
	isAsked := t.Main || len(t.Args) > 0
	switch isMain := len(packages) == 1 && packages[0].Name == "main"; {
	case !isMain && isAsked:
		return false, fmt.Errorf("%s is not one main package; name one, or leave out -main and --", strings.Join(t.Names, " "))
	case !isMain, !isAsked && packages[0].HasBenchmarks():
		return false, nil
	case t.Bench.Pattern != EveryBenchmark || t.Bench.Time != "":
		return false, errors.New("-bench and -benchtime are for benchmarks; leave them out to run the program")
	}
	return true, nil
}

// HasBenchmarks tells that without a build.
func HasBenchmarks(p gotool.Package) bool { return p.HasBenchmarks() }

// WithExample turns capture.ErrNoBenchmarks into an error that shows how to add one.
func (t Target) WithExample(err error, packages []gotool.Package) error {
	if !errors.Is(err, capture.ErrNoBenchmarks) {
		return err
	}
	return fmt.Errorf("%s has %w; add one to a _test.go file:\n%s",
		strings.Join(t.Names, " "), capture.ErrNoBenchmarks, ExampleBenchmark(packages))
}

// ExampleBenchmark returns one that the packages' version of Go allows.
func ExampleBenchmark(packages []gotool.Package) string {
	loop := "b.Loop()"
	if slices.ContainsFunc(packages, func(p gotool.Package) bool {
		return p.Module != nil && version.Compare("go"+p.Module.GoVersion, "go1.24") < 0
	}) {
		loop = "i := 0; i < b.N; i++"
	}
	return "    func BenchmarkWork(b *testing.B) { for " + loop + " { Work() } }"
}
