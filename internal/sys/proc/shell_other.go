//go:build !windows

package proc

import "context"

// Shell is Command for a line in the language of the system's shell.
func Shell(ctx context.Context, line string) *Cmd { return Command(ctx, "/bin/sh", "-c", line) }
