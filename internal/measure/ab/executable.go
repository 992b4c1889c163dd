package ab

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"example.com/hotpath/internal/gocode/gotool"
	"example.com/hotpath/internal/sys/proc"
	"example.com/hotpath/internal/sys/term"
	"example.com/hotpath/internal/sys/usage"
)

// An Executable is the Workload that builds a main package in each variant, and runs it in
// the working folder. The report's Outputs say whether the variants gave the same result.
type Executable struct {
	Package gotool.Package
	Args    []string
	Stdin   io.Reader // if it is a file or a pipe, each run reads all of it
	Quick   bool      // it ends at the first sure gain or loss, and has no warm-up
	// Precision, if above 0, keeps it going until each change in CPU time is known to within that part.
	Precision float64
	// Tests, if there are any, are the arguments of the package's test binary, which takes the program's place.
	// A run is then a process for each, in the package's folder, with their times added up.
	Tests [][]string
}

// A linker launches an Executable, on a new link layout in each block.
type linker struct {
	Executable
	*comparison
	name    string // by which every side is called, as a program may print it
	builds  []*mainBuild
	input   *os.File // nil for none
	layout  int
	longest time.Duration // of the runs so far
}

// A mainBuild is one variant's program.
type mainBuild struct {
	*Variant
	build
	isShared bool   // the build is the first variant's
	status   string // of its first run
}

func (w Executable) start(ctx context.Context, c *comparison) (schedule, error) {
	const firstLook, quickLook = 5, 3
	l := &linker{Executable: w, comparison: c, name: path.Base(filepath.ToSlash(w.Package.Dir))}
	for i, v := range c.variants {
		if i > 0 && v.isOnlyEnv() {
			l.builds = append(l.builds, &mainBuild{Variant: v, build: l.builds[0].build, isShared: true})
			continue
		}
		if err := v.export(ctx, w.Package.Dir, c.reporter); err != nil {
			return nil, err
		}
		b, err := l.newBuild(ctx, v)
		if err != nil {
			return nil, v.blame(err)
		}
		l.builds = append(l.builds, b)
	}
	c.reporter.Doing("building " + w.Package.ImportPath)
	if err := l.link(ctx, 0); err != nil {
		return nil, err
	}
	var err error
	if l.input, err = KeepInput(ctx, w.Stdin, c.variants[0].scratch, c.reporter, &c.Warnings); err != nil {
		return nil, err
	}
	c.Budget = cmp.Or(c.Budget, time.Minute)
	line := term.ShellWords(append([]string{l.name}, w.Args...)...)
	s := newProcessSchedule(c, l, &Trial{Name: line, pkg: w.Package.ImportPath})
	s.firstLook, s.quick, s.precision = firstLook, w.Quick, w.Precision
	if !w.Quick {
		return s, s.begin(ctx, 1)
	}
	err = s.begin(ctx, 0)
	s.firstLook, s.beforeBudget = quickLook, quickLook
	return s, err
}

func (l *linker) newBuild(ctx context.Context, v *Variant) (*mainBuild, error) {
	pkg, exists, err := v.locate(ctx, l.Package)
	if err != nil {
		return nil, err
	} else if !exists || pkg.Name != "main" && l.Tests == nil {
		return nil, fmt.Errorf("there is no program %s", l.Package.ImportPath)
	}
	b := &mainBuild{Variant: v}
	b.build, err = newBuild(ctx, pkg, l.name, v.scratch)
	b.compile = func(ctx context.Context, request gotool.Build) error {
		request.Flags = v.Flags
		return l.Build(ctx, b.Package, b.toolchain, request)
	}
	return b, err
}

// Build builds the binary of a version of the package.
func (w Executable) Build(ctx context.Context, p gotool.Package, t gotool.Toolchain, request gotool.Build) (err error) {
	if w.Tests != nil {
		err = p.BuildTest(ctx, t, request)
	} else {
		_, err = p.BuildProgram(ctx, t, request)
	}
	if err != nil {
		return fmt.Errorf("%s does not build; mend this first:\n%w", p.ImportPath, err)
	}
	return nil
}

// Commands returns the processes of one run of a binary. They have no input yet.
func (w Executable) Commands(ctx context.Context, binary string, env []string) (commands []*proc.Cmd) {
	lists, dir := w.Tests, w.Package.Dir
	if lists == nil {
		lists, dir = [][]string{w.Args}, ""
	}
	for _, args := range lists {
		cmd := proc.Command(ctx, binary, args...)
		cmd.Dir = dir
		cmd.Env = append(cmd.Environ(), env...)
		commands = append(commands, cmd)
	}
	return commands
}

// link moves each side on to another layout.
func (l *linker) link(ctx context.Context, layout int) error {
	l.layout = layout
	return inParallel(l.builds, func(b *mainBuild) error {
		if b.isShared {
			return nil
		}
		b.dropLayout(layout - 1)
		return b.blame(b.link(ctx, layout))
	})
}

// beforeBlock gives a layout as much time to run as it took to link.
func (l *linker) beforeBlock(ctx context.Context, block int) (time.Duration, error) {
	const shortest = 200 * time.Millisecond
	// Where all sides have one binary, no layout can favour any of them.
	isOneBinary := len(l.builds) > 1 && !slices.ContainsFunc(l.builds[1:], func(b *mainBuild) bool { return !b.isShared })
	if block == 0 || isOneBinary {
		return shortest, nil
	}
	start := time.Now()
	if err := l.link(ctx, block); err != nil {
		return 0, err
	}
	linking := time.Since(start)
	if l.longest < linking { // the system is slow to start a new binary, which only a long run can hide
		for side, b := range l.builds {
			if b.isShared {
				continue
			}
			if _, err := l.launch(ctx, side, false); err != nil {
				return 0, cmp.Or(ctx.Err(), b.blame(err))
			}
		}
	}
	return max(shortest, linking-l.longest*time.Duration(len(l.builds))), nil
}

func (l *linker) launch(ctx context.Context, side int, isWatched bool) (*process, error) {
	b, patience := l.builds[side], max(l.Budget, 20*time.Second)+10*l.longest
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	p, err := l.run(ctx, b, isWatched)
	switch {
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return nil, fmt.Errorf("%s did not finish in %v and was ended; if it needs longer, raise -budget",
			l.name, patience.Round(time.Second))
	case err != nil || ctx.Err() != nil:
		return nil, cmp.Or(ctx.Err(), err)
	case b.status != "" && p.status() != b.status:
		return nil, fmt.Errorf("%s ended with %s, and before that with %s; its runs must be alike to be timed%s",
			l.name, p.status(), b.status, p.lastWords)
	case b.status == "" && p.exit != nil:
		// It may be a linter that has found something, so only a gate takes this for an error.
		l.Fail("%v", b.blame(fmt.Errorf("%s failed (%w)%s", l.name, p.exit, p.lastWords)))
	}
	b.status, l.longest = p.status(), max(l.longest, p.Wall)
	return p, nil
}

// run adds up the processes of a run, as far as the first that fails.
func (l *linker) run(ctx context.Context, b *mainBuild, isWatched bool) (p *process, err error) {
	var sum usage.Usage
	for _, cmd := range l.Commands(ctx, b.path(l.layout), b.Env) {
		cmd.Args[0] = l.name
		if l.input != nil {
			if _, err := l.input.Seek(0, io.SeekStart); err != nil {
				return nil, err
			}
			cmd.Stdin = l.input
		}
		if p, err = runProcess(cmd, b.folder, isWatched && l.Tests == nil); err != nil {
			return nil, err
		}
		sum = sum.Then(p.Usage)
		p.Usage = sum
		if p.exit != nil {
			break
		}
	}
	return p, nil
}
