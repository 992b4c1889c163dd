package child

import (
	"context"
	"os/exec"
	"syscall"
)

// Shell is Command for a line in the language of the system's shell.
func Shell(ctx context.Context, line string) *exec.Cmd {
	cmd := Command(ctx, "cmd")
	cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd /d /s /c "` + line + `"`} // cmd has its own rules for quotes
	return cmd
}
