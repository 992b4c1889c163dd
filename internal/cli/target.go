package cli

import (
	"flag"
	"strconv"

	"example.com/hotpath/internal/target"
)

// targetFlags are those of every command that takes something to measure.
type targetFlags struct {
	target.Target
	formatFlags
}

func (t *targetFlags) define(flags *flag.FlagSet) {
	t.defineBenchmarks(flags)
	t.defineMain(flags)
	flags.Var((*secondsFlag)(&t.Seconds), "seconds",
		"profile a service for `n` seconds (default 10), or end a program after as many")
	t.Bench.MayTrace = true
	flags.BoolFunc("trace", "take a whole execution trace, and not only where it is cheap; -trace=false takes none",
		func(text string) (err error) {
			t.Bench.Trace, err = strconv.ParseBool(text)
			t.Bench.MayTrace = t.Bench.Trace
			return err
		})
	flags.BoolVar(&t.json, "json", false, "print the result as JSON; a program's own output goes to standard error")
	flags.IntVar(&t.PID, "pid", 0,
		"sample the CPU of the process with this `id`; with a URL, show its memory outside Go too (Linux)")
	flags.BoolVar(&t.NoGC, "no-gc", false, noGCUsage)
	t.Remote.AddFlags(flags)
}

const noGCUsage = "never force a collection in the service; its heap profile is then as old as its last one"

const pidUsage = "the process `id` of the service, to show its memory outside Go too (Linux)"

func (t *targetFlags) defineMain(flags *flag.FlagSet) {
	flags.BoolVar(&t.Main, "main", false, "run the program, even if its package has benchmarks")
}

// defineBenchmarks adds just the flags for building packages and running their benchmarks.
func (t *targetFlags) defineBenchmarks(flags *flag.FlagSet) {
	t.definePackages(flags)
	flags.StringVar(&t.Bench.Time, "benchtime", "",
		"profile each for this `time`, as in go test (default 3s to 100ms, by their number)")
}

// definePackages is defineBenchmarks for a command that finds out itself how long to run them.
func (t *targetFlags) definePackages(flags *flag.FlagSet) {
	flags.StringVar(&t.Bench.Pattern, "bench", target.EveryBenchmark,
		"run the benchmarks that match this `regexp`, as in go test")
	t.defineBuild(flags)
}

// defineBuild adds just the flags for building packages.
func (t *targetFlags) defineBuild(flags *flag.FlagSet) {
	for _, name := range []string{"tags", "gcflags", "ldflags"} {
		flags.Func(name, "build with this `list`, as in go build", func(value string) error {
			t.BuildFlags = append(t.BuildFlags, "-"+name+"="+value)
			return nil
		})
	}
}

// setArgs takes the arguments of a command. Those after "--" are a program's.
func (t *targetFlags) setArgs(env environment, args []string) {
	first := len(args) - env.afterDashes
	t.Names, t.Args = orCurrentPackage(args[:first]), args[first:]
	if first == 0 && t.PID != 0 {
		t.Names = nil
	}
	t.Stdin, t.Stdout, t.Stderr = env.stdin, env.stdout, env.stderr
	if t.isForPrograms() {
		t.Stdout = env.stderr
	}
}

func orCurrentPackage(names []string) []string {
	if len(names) == 0 {
		return []string{"."}
	}
	return names
}
