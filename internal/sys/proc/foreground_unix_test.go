//go:build unix

package proc

import (
	"context"
	"errors"
	"os/exec"
	"testing"
	"time"
)

func TestAnExitIsAsAShellHasIt(t *testing.T) {
	for _, test := range []struct {
		line     string
		patience time.Duration
		status   int
		words    string
	}{
		{"exit 3", 0, 3, "exited with status 3"},
		{"kill -TERM $$", 0, 143, "ended on signal 15 (terminated)"},
		{"exec sleep 300", time.Millisecond, 137, "ended on signal 9 (killed)"},
	} {
		exit, err := RunInForeground(t.Context(), exec.Command("/bin/sh", "-c", test.line), test.patience)
		if err != nil {
			t.Fatal(err)
		}
		exit.EndOrphans()
		if exit.Status != test.status || exit.String() != test.words || exit.Interrupted {
			t.Errorf("%s %v, with the status %d", test.line, exit, exit.Status)
		}
	}
}

func TestNothingStartsOnceCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	cmd := exec.Command("true")
	if _, err := RunInForeground(ctx, cmd, 0); !errors.Is(err, context.Canceled) || cmd.Process != nil {
		t.Errorf("got %v and the process %v", err, cmd.Process)
	}
}
