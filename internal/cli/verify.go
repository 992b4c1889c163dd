package cli

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"example.com/hotpath/internal/gocode/gotool"
	"example.com/hotpath/internal/measure/ab"
	"example.com/hotpath/internal/measure/compare"
	"example.com/hotpath/internal/sys/atomicfile"
	"example.com/hotpath/internal/target"
	"example.com/hotpath/internal/verify"
)

const verifyHelp = `Examples:
  hotpath verify                           the working tree against HEAD
  hotpath verify -base main... ./parser    a branch, as far as one package goes
  hotpath verify -patch change.diff        a patch, without applying it
  hotpath verify ./cmd/tool -- in.txt      also a program's output and exit status

Usage: hotpath verify [FLAGS] [PACKAGE...] [-- ARGUMENT...]

It runs the tests, calls each changed function in both versions on the same inputs,
and measures the speed. It makes up inputs only for code that cannot reach files,
the network or other processes. Your checkout is left alone.

The exit status is 0 if the behaviour is the same and nothing is slower; 1 if it
differs, a test newly fails or something is slower; and 3 if it could not decide.
`

func verifyCommand() command {
	const summary = "check that a change behaves the same, and measure its speed"
	return command{"verify", summary, verifyHelp, func(flags *flag.FlagSet) action {
		r := new(verifyRequest)
		nonEmpty := func(field *string, hint string) func(string) error {
			return func(value string) error {
				*field = value
				if value == "" { // as from a variable that CI did not set
					return errors.New(hint)
				}
				return nil
			}
		}
		flags.Func("base", "compare with this git `revision` (default HEAD); main... is the merge base with main",
			nonEmpty(&r.base, "give a branch, a tag or a hash"))
		flags.Func("patch", "verify the unified diff in this `file` on top of the working tree; - is standard input",
			nonEmpty(&r.patch, "give a file"))
		r.target.definePackages(flags)
		bench := flags.Lookup("bench")
		bench.Usage = "time the benchmarks that match this `regexp`, in place of those that reach the change"
		bench.DefValue, r.target.Bench.Pattern = "", ""
		flags.BoolVar(&r.target.Main, "main", false, "run the program, though it has no arguments")
		flags.Var((*timeFlag)(&r.budget), "budget", "compare and measure for this `time` (default 1m)")
		flags.StringVar(&r.output, "o", "", "write a benchmark of the captured calls to this _test.go `file`")
		flags.BoolVar(&r.target.json, "json", false, "print the result as JSON")
		flags.StringVar(&r.format, "format", "", "print the result in this `format`: text, markdown or json")
		return r.run
	}}
}

// A verifyRequest is the command line of hotpath verify.
type verifyRequest struct {
	target                      targetFlags
	base, patch, output, format string
	budget                      time.Duration
}

func (r *verifyRequest) check() error {
	switch {
	case !slices.Contains([]string{"", "text", "markdown", "json"}, r.format):
		return fmt.Errorf("-format cannot be %q; it must be text, markdown or json", r.format)
	case r.target.json && cmp.Or(r.format, "json") != "json":
		return fmt.Errorf("-json and -format %s both choose the output; use one", r.format)
	case r.output == "":
		return nil
	case !strings.HasSuffix(r.output, "_test.go"):
		return fmt.Errorf("-o %s would not be run by go test; give a name that ends in _test.go", r.output)
	}
	if _, err := os.Lstat(r.output); err == nil {
		return fmt.Errorf("-o %s is there already; remove it, or give another name", r.output)
	}
	return checkOutputFile(r.output)
}

func (r *verifyRequest) run(env environment, args []string) error {
	if err := r.check(); err != nil {
		return err
	}
	defer holdSignals()()
	report, err := r.verify(env, args)
	if err != nil {
		return err
	}
	var saveErr error // the result is printed all the same
	if r.output != "" && report.Benchmark == nil {
		report.Warnings.Add("no-benchmark", "%s was not written, as no captured call can be spelled in Go", r.output)
	} else if r.output != "" {
		if saveErr = atomicfile.Write(r.output, atomicfile.Bytes(report.Benchmark)); saveErr == nil {
			env.console.Note(fmt.Sprintf("wrote %s, a benchmark for %s", r.output, report.BenchmarkPackage))
		}
	}
	write := report.WriteText
	if r.target.json || r.format == "json" {
		write = report.WriteJSON
	} else if r.format == "markdown" {
		write = report.WriteMarkdown
	}
	if err := cmp.Or(env.present(&report.Warnings, func() error { return write(env.stdout) }), saveErr); err != nil {
		return err
	}
	switch report.Outcome() {
	case compare.Tripped:
		return programStatus(exitTripped)
	case compare.Undecided:
		return programStatus(exitUndecided)
	}
	return nil
}

func (r *verifyRequest) verify(env environment, args []string) (*verify.Report, error) {
	ctx, stop := interruptible()
	defer stop()
	defer target.LendBuildCache(ctx, env.reporter)()
	defer env.console.Progress("loading")()
	request, err := r.request(ctx, env, args)
	if err != nil {
		return nil, err
	}
	if r.patch == "" || r.base != "" {
		if err := request.SetBase(ctx, cmp.Or(r.base, "HEAD")); err != nil {
			return nil, err
		}
	}
	if r.patch != "" {
		name, read := r.patch, func() ([]byte, error) { return os.ReadFile(r.patch) }
		if r.patch == "-" {
			name, read = "the patch", func() ([]byte, error) { return io.ReadAll(env.stdin) }
		}
		text, err := read()
		if err != nil {
			return nil, fmt.Errorf("-patch: %w", err)
		} else if err := request.SetPatch(ctx, name, text); err != nil {
			return nil, err
		}
	}
	return verify.Run(ctx, request, env.reporter)
}

// request returns all but the two sides. With no package named, it is for the whole module.
func (r *verifyRequest) request(ctx context.Context, env environment, args []string) (_ verify.Request, err error) {
	t := &r.target
	t.setArgs(env, args)
	runsProgram := t.Main || len(t.Args) > 0
	request := verify.Request{OldName: "the working tree", NewName: "the working tree", Bench: t.Bench.Pattern}
	request.Budget, request.IsWhole = cmp.Or(r.budget, time.Minute), len(args) == env.afterDashes && !runsProgram
	if request.IsWhole {
		here, _ := filepath.Abs(".")
		t.Names = []string{cmp.Or(gotool.ModuleRoot(here), ".") + "/..."}
	}
	if request.Packages, err = t.Packages(ctx); err != nil || !runsProgram {
		return request, err
	}
	switch {
	case len(request.Packages) > 1 || request.Packages[0].Name != "main":
		return request, fmt.Errorf("%s is not one main package; name one, or leave out -main and --",
			strings.Join(t.Names, " "))
	case request.Bench != "":
		return request, errors.New("-bench is for benchmarks; leave it out to run the program")
	}
	request.Program = &ab.Executable{Package: request.Packages[0], Args: t.Args}
	if r.patch != "-" {
		request.Program.Stdin = env.stdin
	}
	return request, nil
}
