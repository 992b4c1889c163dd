package target

import (
	"errors"
	"fmt"
	"go/version"
	"slices"
	"strings"

	"example.com/hotpath/internal/gocode/gotool"
	"example.com/hotpath/internal/measure/ab"
	"example.com/hotpath/internal/measure/capture"
)

// AsksForProgram reports whether the user gave -main, or arguments after --.
func (t Target) AsksForProgram() bool { return t.Main || len(t.Args) > 0 }

// Executable returns the workload that runs the target's packages, which must be one main package.
func (t Target) Executable(packages []gotool.Package) (*ab.Executable, error) {
	if len(packages) != 1 || packages[0].Name != "main" {
		return nil, fmt.Errorf("%s is not one main package; name one, or leave out -main and --", strings.Join(t.Names, " "))
	}
	return &ab.Executable{Package: packages[0], Args: t.Args, Stdin: t.Stdin}, nil
}

// IsProgram reports whether the target's packages stand for a program to run again and again, and not for benchmarks.
func (t Target) IsProgram(packages []gotool.Package) (bool, error) {
	switch _, err := t.Executable(packages); {
	case !t.AsksForProgram() && (err != nil || packages[0].HasBenchmarks()):
		return false, nil
	case err != nil:
		return false, err
	case t.Bench.Pattern != EveryBenchmark || t.Bench.Time != "":
		return false, errors.New("-bench and -benchtime are for benchmarks; leave them out to run the program")
	}
	return true, nil
}

// MainPackage returns the only one among the target's packages. The advice is for a target that has none.
func (t Target) MainPackage(packages []gotool.Package, advice string) (gotool.Package, error) {
	named := strings.Join(t.Names, " ")
	mains := slices.DeleteFunc(slices.Clone(packages), func(p gotool.Package) bool { return p.Name != "main" })
	switch len(mains) {
	case 0:
		return gotool.Package{}, fmt.Errorf("%s is not a main package; %s", named, advice)
	case 1:
		return mains[0], nil
	}
	return gotool.Package{}, fmt.Errorf("%s has %d main packages; name one, such as %s",
		named, len(mains), mains[0].ImportPath)
}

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
