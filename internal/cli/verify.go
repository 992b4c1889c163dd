package cli

import (
	"cmp"
	"flag"
	"fmt"
	"io"
	"os"
	"strings"

	"example.com/hotpath/internal/measure/compare"
	"example.com/hotpath/internal/sys/atomicfile"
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
		flags.Func("base", "compare with this git `revision` (default HEAD); main... is the merge base with main",
			nonEmpty(&r.options.Base, "give a branch, a tag or a hash"))
		flags.Func("patch", "verify the unified diff in this `file` on top of the working tree; - is standard input",
			nonEmpty(&r.options.PatchName, "give a file"))
		r.target.definePackages(flags)
		bench := flags.Lookup("bench")
		bench.Usage = "time the benchmarks that match this `regexp`, in place of those that reach the change"
		bench.DefValue, r.target.Bench.Pattern = "", ""
		flags.BoolVar(&r.target.Main, "main", false, "run the program, though it has no arguments")
		flags.Var((*timeFlag)(&r.options.Budget), "budget", "compare and measure for this `time` (default 1m)")
		flags.StringVar(&r.output, "o", "", "write a benchmark of the captured calls to this _test.go `file`")
		flags.BoolVar(&r.target.json, "json", false, "print the result as JSON")
		r.target.defineFormats(flags, append([]string{"markdown"}, diagnosticFormats()...)...)
		return r.run
	}}
}

// A verifyRequest is the command line of hotpath verify.
type verifyRequest struct {
	target  targetFlags
	options verify.Options
	output  string
}

func (r *verifyRequest) checkOutput() error {
	switch {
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
	if err := r.checkOutput(); err != nil {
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
	if r.target.format == "markdown" {
		write = report.WriteMarkdown
	}
	if err := cmp.Or(r.target.presentDiagnosed(env, report, &report.Warnings, write), saveErr); err != nil {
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

func (r *verifyRequest) verify(env environment, args []string) (_ *verify.Report, err error) {
	t, o := &r.target, r.options
	t.setArgs(env, args)
	t.Names, o.BlamesGains = args[:len(args)-env.afterDashes], t.format == "markdown"
	if o.PatchName == "-" {
		o.PatchName, t.Stdin = "the patch", nil
		o.Patch, err = io.ReadAll(env.stdin)
	} else if o.PatchName != "" {
		o.Patch, err = os.ReadFile(o.PatchName)
	}
	if err != nil {
		return nil, fmt.Errorf("-patch: %w", err)
	}
	ctx, stop := interruptible()
	defer stop()
	return verify.Target(ctx, t.Target, o, env.reporter)
}
