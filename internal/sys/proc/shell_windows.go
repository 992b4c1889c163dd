package proc

import "context"

// Shell is Command for a line in the language of the system's shell.
func Shell(ctx context.Context, line string) *Cmd {
	cmd := Command(ctx, "cmd")
	cmd.SysProcAttr.CmdLine = `cmd /d /s /c "` + line + `"` // cmd has its own rules for quotes
	return cmd
}
