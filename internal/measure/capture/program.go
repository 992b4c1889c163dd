package capture

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"example.com/hotpath/internal/data/recording"
	"example.com/hotpath/internal/gocode/gotool"
	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/sys/notice"
	"example.com/hotpath/internal/sys/proc"
)

// ProgramOptions says how to run a program.
type ProgramOptions struct {
	Args           []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Limit          time.Duration // how long it may run; 0 is for ever
	Trace          bool          // take a whole execution trace
	MayTrace       bool          // take one unless it is large, or the program may take its own

	publicOnly bool // treat the toolchain as unknown
}

// A program is sampled for waiting while its CPU is profiled, so that must be
// sparse. A goroutine gives at most 200 samples for each second that it waits.
const (
	programBlockRate     = 5 * time.Millisecond
	programMutexFraction = 10
)

// A NoProfileError is the error for a program that ended before it wrote a profile.
type NoProfileError struct {
	Status int // the program's
	reason string
}

func (e *NoProfileError) Error() string { return e.reason }

// FiniteProgram is Program for a job that will run it many times. To reach the Limit is an error.
func FiniteProgram(ctx context.Context, p gotool.Package, o ProgramOptions, reporter notice.Reporter) (*recording.Recording, error) {
	reporter.Doing("profiling " + p.ImportPath)
	r, err := Program(ctx, p, o, notice.Quiet())
	if err != nil {
		return nil, err
	}
	if cpu := r.Profiles[recording.CPU]; cpu != nil && time.Duration(cpu.DurationNanos) > o.Limit*9/10 {
		r.Close()
		return nil, fmt.Errorf("%s did not end within %v, %w", p.ImportPath, o.Limit, ErrEndless)
	}
	return r, nil
}

// ErrEndless is the error for a program that runs for too long to be repeated, as a service does.
var ErrEndless = errors.New("and it must run many times")

// Program builds a main package with a probe in it, and runs it in the working
// folder. ctx only bounds the build: while the program runs, Ctrl-C is the
// program's to handle, and what was measured until then is still wanted.
func Program(ctx context.Context, p gotool.Package, o ProgramOptions, reporter notice.Reporter) (_ *recording.Recording, err error) {
	r := &recording.Recording{Kind: recording.Program, Time: time.Now()}
	defer closeOnError(r, &err)
	probed := &program{Package: p, ProgramOptions: o, recording: r}
	stopProgress := reporter.Progress("building " + p.ImportPath)
	err = probed.build(ctx)
	stopProgress() // the terminal is the program's from here on
	if err != nil {
		return nil, err
	}
	if err := probed.run(ctx); err != nil {
		return nil, err
	}

	defer reporter.Progress("reading the profiles")()
	ctx = context.WithoutCancel(ctx)
	if err := probed.harvest(ctx); err != nil {
		return nil, err
	}
	describe(ctx, r, []gotool.Package{p})
	return r, nil
}

// A program is the state of profiling one.
type program struct {
	gotool.Package
	ProgramOptions
	recording *recording.Recording

	binary     string
	folder     string // that the probe writes to
	moduleCopy string // as from BuildProgram
	streams    bool   // the CPU profile is saved as it is taken
	exit       proc.Exit
	ended      time.Time
}

func (p *program) build(ctx context.Context) error {
	scratch, err := scratchOf(ctx, p.recording)
	if err != nil {
		return err
	}
	toolchain, err := p.Toolchain(ctx)
	if err != nil {
		return err
	}
	p.binary, p.folder = filepath.Join(scratch, "bin", binaryName(p.Package, "")), filepath.Join(scratch, "probe")
	p.recording.GoVersion, p.recording.Binaries = toolchain.GOVERSION, []string{p.binary}
	if err := errors.Join(os.Mkdir(p.folder, 0o700), os.Mkdir(filepath.Dir(p.binary), 0o700)); err != nil {
		return err
	}
	p.publicOnly = p.publicOnly || !declares(toolchain.GOROOT, privateDeclarations())
	p.streams = !p.publicOnly && declares(toolchain.GOROOT, streamDeclarations())
	err = p.buildWithProbe(ctx, toolchain)
	if err != nil && !p.publicOnly && strings.Contains(err.Error(), "link") { // a linker may refuse private names after all
		p.publicOnly, p.streams = true, false
		err = p.buildWithProbe(ctx, toolchain)
	}
	if err != nil {
		return fmt.Errorf("%s does not build; mend this first:\n%w", p.ImportPath, err)
	}
	return nil
}

func (p *program) buildWithProbe(ctx context.Context, toolchain gotool.Toolchain) error {
	parts, overlay := []string{"files", "signals", "clock", "trace"}, gotool.Overlay{}
	for _, name := range slices.Concat(p.GoFiles, p.CgoFiles) {
		text, err := p.ReadFile(name)
		if err != nil {
			return err
		}
		changed, lends := instrument(text)
		if changed != nil {
			overlay[name] = changed
		}
		if lends && !slices.Contains(parts, "lend") {
			parts = append(parts, "lend")
		}
	}
	catchExit := "func() {}"
	if p.streams {
		parts, catchExit = append(parts, "private", "stream", "deadlock"), "catchEveryDeath"
	} else if !p.publicOnly {
		parts, catchExit = append(parts, "private"), "catchEveryExit"
	} else if handlers, err := p.Importers(ctx, true, "os/signal"); err == nil && len(handlers) == 0 {
		catchExit = "catchUnhandledSignals"
	}
	// Without the stream, each save of the CPU profile leaves a gap in it, of seconds if many
	// goroutines are runnable. That is only worth it where an ordinary exit may be missed.
	savesCPU := p.publicOnly
	entry := fmt.Sprintf("start(settings{%d, %d, %d, %t, %d, %s})",
		programBlockRate, programMutexFraction, p.traceSize(ctx), savesCPU, p.Limit, catchExit)
	probe, err := probeFiles("main", ".go", entry, append(parts, "program")...)
	if err != nil {
		return err
	}
	maps.Copy(overlay, probe)
	if err := p.addEarlyStart(overlay, p.OwnModule(toolchain)); err != nil {
		return err
	}
	p.moduleCopy, err = p.BuildProgram(ctx, toolchain, gotool.Build{Output: p.binary, Overlay: overlay, Linknames: !p.publicOnly})
	return err
}

// addEarlyStart adds the package of probe/early.go at the root of the program's module, where
// its path sorts before the others. Only a module of the user's can take one.
func (p *program) addEarlyStart(overlay gotool.Overlay, module *gotool.Module) error {
	if !p.streams || module == nil {
		return nil
	}
	root, err := filepath.Rel(p.Dir, module.Dir)
	if err != nil {
		return err
	}
	files, err := probeFiles("early", ".go", "sampleEarly()", "early")
	for name, text := range files {
		overlay[filepath.Join(root, probeFile, name)] = text
	}
	overlay[probeFile+"_import.go"] = fmt.Appendf(nil, "package main\n\nimport _ %q\n", module.Path+"/"+probeFile)
	return err
}

func (p *program) run(ctx context.Context) (err error) {
	cmd := exec.Command(p.binary, p.Args...)
	cmd.Env = append(cmd.Environ(), probeVariable+"="+p.folder)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = p.Stdin, p.Stdout, p.Stderr
	var patience time.Duration
	if p.Limit > 0 {
		// The probe keeps the time. This is for a program that hangs before the probe starts.
		patience = p.Limit + 30*time.Second
	}
	if p.exit, err = proc.RunInForeground(ctx, cmd, patience); err != nil {
		return err
	}
	p.ended = time.Now()
	if p.exit.Interrupted || p.exit.LostItsReader() || p.happened("timed-out") || !p.happened("finished") && p.exit.Status != 0 {
		p.exit.EndOrphans()
	} else {
		p.exit.SpareOrphans() // they may be the point of the program, or be finishing its output
	}
	if !p.happened("timed-out") {
		p.recording.ExitStatus = p.exit.Status
	}
	return nil
}

// traceSize returns how many bytes of execution trace the probe may write.
func (p *program) traceSize(ctx context.Context) int64 {
	const cheap = 8 << 20
	if p.Trace {
		return math.MaxInt64
	} else if !p.MayTrace {
		return 0
	}
	if tracers, err := p.Importers(ctx, false, "runtime/trace"); err != nil || len(tracers) > 0 {
		return 0
	}
	return cheap
}

func (p *program) happened(event string) bool {
	_, err := os.Stat(filepath.Join(p.folder, event))
	return err == nil
}

func (p *program) harvest(ctx context.Context) (err error) {
	r := p.recording
	if r.Profiles, err = readSnapshots(p.folder, recording.Heap, recording.Block, recording.Mutex, recording.Goroutine); err != nil {
		return err
	}
	if cpu, err := readStretches(p.folder); err != nil {
		return err
	} else if cpu != nil {
		r.Profiles[recording.CPU] = cpu
	}
	if len(r.Profiles) == 0 {
		return &NoProfileError{r.ExitStatus, fmt.Sprintf("%s %s and left no profile: %s", p.ImportPath, p.exit, p.whyUnfinished())}
	}
	for t, profile := range r.Profiles {
		if p.moduleCopy != "" {
			profile = profile.MapText(strings.NewReplacer(filepath.ToSlash(p.moduleCopy), filepath.ToSlash(p.Module.Dir)).Replace)
		}
		r.Profiles[t] = ofBinary(profile, p.binary)
	}
	// The start of a run says little of its critical path.
	isUseful := p.Trace || p.happened("finished") && !p.happened("trace-large")
	if info, err := os.Stat(filepath.Join(p.folder, "trace")); err == nil && info.Size() > 0 && isUseful {
		r.Trace = filepath.Join(p.folder, "trace")
		if p.happened("trace-stalled") {
			r.Warn("trace-short", "the execution trace ends where every goroutine had waited on a channel or a lock "+
				"for seconds, as Go cannot report a deadlock while it traces")
		}
	} else if p.Trace {
		r.Warn("no-trace", "there is no execution trace; if the program traces itself, turn that off")
	}
	p.warn(ctx)
	return nil
}

func (p *program) warn(ctx context.Context) {
	r := p.recording
	if r.ExitStatus != 0 && !p.exit.Interrupted {
		r.Warn("program-failed", "the program %s, so the profiles may not be of its usual work", p.exit)
		importers, _ := p.Importers(ctx, false, "runtime/pprof")
		if importers = slices.DeleteFunc(importers, func(path string) bool { return path == p.ImportPath }); len(importers) > 0 && r.ExitStatus < 128 {
			r.Warn("profiles-itself", "%s may start a CPU profile, which fails while hotpath takes one; if that is why the program failed, turn its profiling off", importers[0])
		}
	}
	if p.happened("cpu-taken") {
		r.Warn("profiles-itself", "the program uses the CPU profiler itself, so some or all of its CPU time is missing here; turn its profiling off")
	}
	const statusOfDeadlock = 2
	if !p.happened("finished") || p.happened("deadlocked") && r.ExitStatus != statusOfDeadlock {
		r.Warn("incomplete", "%s: %s", p.whatIsLost(), p.whyUnfinished())
	}
}

// whatIsLost says how long the program ran after the profiles were last saved.
func (p *program) whatIsLost() string {
	lost := func(saved *profile.Profile) time.Duration {
		return max(p.ended.Sub(time.Unix(0, saved.TimeNanos+saved.DurationNanos)), 10*time.Millisecond).Round(10 * time.Millisecond)
	}
	cpu, others := "there is no CPU profile", "there are no others"
	if saved := p.recording.Profiles[recording.CPU]; saved != nil {
		cpu = fmt.Sprint("the CPU profile lacks ", lost(saved), " at the end of the run")
	}
	if saved := p.recording.Profiles[recording.Goroutine]; saved != nil {
		others = fmt.Sprint("the others lack the last ", lost(saved))
	}
	if p.recording.Profiles[recording.Heap] != nil {
		others += " (the heap profile, all since the collection before that)"
	}
	return cpu + ", and " + others
}

func (p *program) whyUnfinished() string {
	switch {
	case !p.happened("started"):
		return "it ended while the packages that it imports were initialised"
	case p.happened("deadlocked"):
		return "all its goroutines were blocked, so profiling ended to let Go report a deadlock"
	case p.exit.LostItsReader():
		return "the pipe that it wrote to was closed, as by head; send its output to a file"
	case p.publicOnly:
		return fmt.Sprintf("with %s, hotpath may miss os.Exit and signals; let main return, give -seconds, or install a newer hotpath", p.recording.GoVersion)
	}
	return "it ended in a way that nothing can catch, such as a panic outside main's goroutine, a fatal error or SIGKILL"
}
