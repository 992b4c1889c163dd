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
	"time"

	"example.com/hotpath/internal/gocode/gotool"
	"example.com/hotpath/internal/sys/proc"
	"example.com/hotpath/internal/sys/term"
)

// An Executable is the Workload that builds a main package in each variant, and runs it in
// the working folder. The report's Outputs say whether the variants gave the same result.
type Executable struct {
	Package gotool.Package
	Args    []string
	Stdin   io.Reader // if it is a file or a pipe, each run reads all of it
	Quick   bool      // it ends at the first sure gain or loss, and has no warm-up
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
	status string // of its first run
}

func (w Executable) start(ctx context.Context, c *comparison) (schedule, error) {
	const firstLook, quickLook = 5, 3
	l := &linker{Executable: w, comparison: c, name: path.Base(filepath.ToSlash(w.Package.Dir))}
	for _, v := range c.variants {
		if err := v.export(ctx, w.Package.Dir, c.reporter); err != nil {
			return nil, err
		}
		b, err := newMainBuild(ctx, v, w.Package, l.name)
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
	if s.firstLook, s.quick = firstLook, w.Quick; !w.Quick {
		return s, s.begin(ctx, 1)
	}
	err = s.begin(ctx, 0)
	s.firstLook, s.beforeBudget = quickLook, quickLook
	return s, err
}

func newMainBuild(ctx context.Context, v *Variant, today gotool.Package, name string) (*mainBuild, error) {
	pkg, exists, err := v.locate(ctx, today)
	if err != nil {
		return nil, err
	} else if !exists || pkg.Name != "main" {
		return nil, fmt.Errorf("there is no program %s", today.ImportPath)
	}
	b := &mainBuild{Variant: v}
	b.build, err = newBuild(ctx, pkg, name, v.scratch)
	b.compile = func(ctx context.Context, request gotool.Build) error {
		if _, err := b.BuildProgram(ctx, b.toolchain, request); err != nil {
			return fmt.Errorf("%s does not build; mend this first:\n%w", b.ImportPath, err)
		}
		return nil
	}
	return b, err
}

// link moves each side on to another layout.
func (l *linker) link(ctx context.Context, layout int) error {
	l.layout = layout
	return inParallel(l.builds, func(b *mainBuild) error {
		b.dropLayout(layout - 1)
		return b.blame(b.link(ctx, layout))
	})
}

// beforeBlock gives a layout as much time to run as it took to link.
func (l *linker) beforeBlock(ctx context.Context, block int) (time.Duration, error) {
	const shortest = 200 * time.Millisecond
	if block == 0 {
		return shortest, nil
	}
	start := time.Now()
	if err := l.link(ctx, block); err != nil {
		return 0, err
	}
	linking := time.Since(start)
	if l.longest < linking { // the system is slow to start a new binary, which only a long run can hide
		for side, b := range l.builds {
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
	cmd := proc.Command(ctx, b.path(l.layout), l.Args...)
	cmd.Args[0] = l.name
	if l.input != nil {
		if _, err := l.input.Seek(0, io.SeekStart); err != nil {
			return nil, err
		}
		cmd.Stdin = l.input
	}
	p, err := runProcess(cmd, b.folder, isWatched)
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
