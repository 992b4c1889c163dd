package fix

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"example.com/hotpath/internal/data/recording"
	"example.com/hotpath/internal/gocode/gotool"
	"example.com/hotpath/internal/measure/ab"
	"example.com/hotpath/internal/measure/capture"
	"example.com/hotpath/internal/sys/notice"
	"example.com/hotpath/internal/sys/proc"
	"example.com/hotpath/internal/target"
	"example.com/hotpath/internal/verify"
)

// A workload is what fix profiles and times: benchmarks, a program, or the calls that the tests make.
type workload struct {
	target.Target
	packages []gotool.Package
	budget   time.Duration
	reporter notice.Reporter
	warnings *notice.Warnings

	program *ab.Executable // or nil
	input   *os.File       // the program's, or nil
	scratch string
	replays gotool.Edits // benchmarks that are no part of the patch
}

// choose settles what to run. With a focus, it adds the tests' calls that reach those functions.
func (w *workload) choose(ctx context.Context, focus map[string][]string) error {
	// With a profile, a main package is a service, which would never end.
	isService := focus != nil && !w.AsksForProgram()
	if isProgram, err := w.IsProgram(w.packages); err != nil && !isService {
		return err
	} else if isProgram && !isService {
		return w.chooseProgram(ctx)
	}
	hasAny := slices.ContainsFunc(w.packages, gotool.Package.HasBenchmarks)
	if hasAny && (focus == nil || w.Bench.Pattern != target.EveryBenchmark) {
		return nil
	}
	var err error
	if w.replays, err = verify.Replays(ctx, w.packages, focus, w.reporter); err == nil {
		*w.warnings = append(*w.warnings, verify.ReplayWarning())
	} else if !hasAny && ctx.Err() == nil {
		return fmt.Errorf("%s has no benchmarks, so no gain could be proved, and %w; add one to a _test.go file:\n%s",
			strings.Join(w.Names, " "), err, target.ExampleBenchmark(w.packages))
	}
	return ctx.Err()
}

func (w *workload) chooseProgram(ctx context.Context) (err error) {
	if w.scratch, err = proc.Scratch(ctx); err != nil {
		return err
	}
	w.program = &ab.Executable{Package: w.packages[0], Args: w.Args}
	if w.input, err = ab.KeepInput(ctx, w.Stdin, w.scratch, w.reporter, w.warnings); w.input != nil {
		w.program.Stdin = w.input
	}
	return err
}

func (w *workload) close() { os.RemoveAll(w.scratch) }

// overlay returns all that is built beside the files on the disk.
func (w *workload) overlay(edits gotool.Edits) gotool.Edits {
	all := gotool.Edits{}
	maps.Copy(all, w.replays)
	maps.Copy(all, edits)
	return all
}

func (w *workload) variant(name string, edits gotool.Edits) *ab.Variant {
	return &ab.Variant{Name: name, Edits: w.overlay(edits)}
}

func (w *workload) record(ctx context.Context, edits gotool.Edits) (*recording.Recording, error) {
	packages, err := gotool.Relisted(ctx, w.packages, w.overlay(edits))
	if err != nil {
		return nil, err
	}
	if w.program == nil {
		options := w.Bench
		options.Brief, options.Budget = true, w.budget
		return capture.RecordBenchmarks(ctx, packages, options, w.reporter)
	}
	options := capture.ProgramOptions{Args: w.Args, Stdout: io.Discard, Stderr: io.Discard, Limit: w.budget}
	if w.input != nil {
		if _, err := w.input.Seek(0, io.SeekStart); err != nil {
			return nil, err
		}
		options.Stdin = w.input
	}
	r, err := capture.FiniteProgram(ctx, packages[0], options, w.reporter)
	if errors.Is(err, capture.ErrEndless) {
		return nil, fmt.Errorf("%w; give it less work, or for a service give -profile", err)
	}
	return r, err
}

func (w *workload) timing(a attempt) ab.Workload {
	if w.program != nil {
		program := *w.program
		program.Quick = a.isQuick
		return program
	}
	benchmarks := ab.Benchmarks{Packages: w.packages, Pattern: w.Bench.Pattern, Quick: a.isQuick}
	benchmarks.Patience, benchmarks.LeastSaving = capture.WithinBudget(w.budget), a.leastSaving
	if a.benchmark != "" {
		benchmarks.Pattern = capture.Exactly("Benchmark" + strings.TrimPrefix(a.benchmark, "Benchmark"))
	}
	return benchmarks
}
