// Package child starts processes that do not outlive their job.
package child

import (
	"context"
	"os/exec"
	"time"
)

// Command is exec.CommandContext, except that cancelling ctx also ends the
// processes that the child has started, where the system has a way to.
func Command(ctx context.Context, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, name, args...)
	// A process that the child leaves behind may hold its output open for ever.
	cmd.WaitDelay = time.Second
	endAsGroup(cmd)
	return cmd
}
