package ab

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"example.com/hotpath/internal/sys/proc"
)

// A Command is the Workload that runs each variant's Line, with no input.
type Command struct {
	WarmUp int
	Runs   int // 0 goes on until the wall times are settled, or the budget is spent
	// Setup is run once before all, and Prepare before each run. Neither is timed, and what they leave
	// running lives as long as it is of use. Prepare has a line for all variants, or one for each.
	Setup   string
	Prepare []string
}

// A shell launches the lines of a Command.
type shell struct {
	Command
	variants []*Variant
}

func (w Command) start(ctx context.Context, c *comparison) (schedule, error) {
	const usualRuns = 10
	s := newProcessSchedule(c, shell{w, c.variants}, new(Trial))
	s.fixedBlocks, s.firstLook = w.Runs, usualRuns
	if w.Setup != "" {
		c.reporter.Doing("setting up")
		family, err := runUntimed(ctx, "-setup", w.Setup, c.variants[0].scratch)
		if err != nil {
			return nil, err
		}
		s.cleanUp = func() { family.End() }
		context.AfterFunc(ctx, s.cleanUp) // after an error there is no report
	}
	return s, s.begin(ctx, w.WarmUp)
}

// beforeBlock makes each round a block, as no two runs share a process.
func (shell) beforeBlock(context.Context, int) (time.Duration, error) { return 0, nil }

func (s shell) launch(ctx context.Context, side int, isWatched bool) (*process, error) {
	v := s.variants[side]
	if len(s.Prepare) > 0 {
		family, err := runUntimed(ctx, "-prepare", s.Prepare[side%len(s.Prepare)], v.scratch)
		if err != nil {
			return nil, err
		}
		defer family.End()
	}
	p, err := runProcess(command(ctx, v.Line), v.scratch, isWatched)
	if err != nil {
		return nil, fmt.Errorf("%q cannot be run: %w", v.Line, err)
	} else if p.exit != nil {
		return nil, fmt.Errorf(`%q failed (%w); if that is expected, end it with "|| true"%s`,
			v.Line, p.exit, p.lastWords)
	}
	return p, nil
}

// runUntimed runs the line of a flag, and returns what that has left running.
func runUntimed(ctx context.Context, flag, line, scratch string) (*proc.Family, error) {
	stderr, err := os.CreateTemp(scratch, "")
	if err != nil {
		return nil, err
	}
	defer os.Remove(stderr.Name())
	defer stderr.Close()

	cmd := command(ctx, line)
	cmd.Stderr = stderr
	if err = cmd.Start(); err == nil {
		err = cmd.Cmd.Wait()
	}
	if err != nil {
		cmd.End()
		return nil, cmp.Or(ctx.Err(), fmt.Errorf("%s %q failed (%w)%s", flag, line, err, lastLines(stderr)))
	}
	return cmd.Family, nil
}

// command leaves out the shell where it has nothing to do, as its time would count.
func command(ctx context.Context, line string) *proc.Cmd {
	words := strings.Fields(line)
	if len(words) > 0 && !strings.ContainsAny(line, "|&;<>()$`\\\"'*?[]{}#~%!^\n") && !strings.Contains(words[0], "=") {
		if _, err := exec.LookPath(words[0]); err == nil {
			return proc.Command(ctx, words[0], words[1:]...)
		}
	}
	return proc.Shell(ctx, line)
}
