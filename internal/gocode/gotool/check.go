package gotool

import (
	"context"
	"errors"
	"os/exec"
	"slices"
	"strings"
	"time"

	"example.com/hotpath/internal/sys/proc"
)

// An Outcome is what a go command that checks code has printed, and whether it was content.
type Outcome struct {
	Passed bool
	Output string
}

// Test runs the tests of the packages, without vet. A test binary that takes longer than limit fails.
func (s Selection) Test(ctx context.Context, race bool, limit time.Duration) (Outcome, error) {
	args := []string{"test", "-vet=off", "-count=1", "-timeout=" + limit.String()}
	if race {
		args = append(args, "-race")
	}
	return s.check(ctx, args...)
}

// Vet runs go vet on the packages and their tests.
func (s Selection) Vet(ctx context.Context) (Outcome, error) { return s.check(ctx, "vet") }

const printNothing = `-f={{""}}`

// Build compiles the packages, and keeps nothing.
func (s Selection) Build(ctx context.Context) (Outcome, error) {
	return s.check(ctx, "list", "-export", printNothing)
}

// BuildTests is Build with the tests.
func (s Selection) BuildTests(ctx context.Context) (Outcome, error) {
	return s.check(ctx, "list", "-export", "-test", printNothing)
}

func (s Selection) check(ctx context.Context, args ...string) (outcome Outcome, err error) {
	var printed strings.Builder
	err = s.Edits.inScratch(ctx, func(overlay, env []string) error {
		cmd := proc.Command(ctx, "go", slices.Concat(args, s.Flags, overlay, s.Patterns)...)
		cmd.Dir, cmd.Stdout, cmd.Stderr = s.WorkDir, &printed, &printed
		cmd.Env = append(cmd.Environ(), env...)
		err := cmd.Run()
		if outcome.Passed = err == nil || errors.Is(err, exec.ErrWaitDelay); outcome.Passed || errors.As(err, new(*exec.ExitError)) {
			return nil
		}
		return err
	})
	if ctx.Err() != nil {
		return outcome, ctx.Err()
	}
	outcome.Output = strings.TrimSpace(printed.String())
	return outcome, err
}
