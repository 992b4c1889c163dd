// Package proc sees to it that no process and no scratch folder outlives its job.
//
// A command and all that it starts are a [Family], which is ended with the command.
// In case hotpath is killed, a keeper process is told of each family and folder.
package proc

import (
	"bytes"
	"context"
	"errors"
	"os/exec"
	"time"
)

// A Cmd is an exec.Cmd whose descendants end when it does, or when it is cancelled.
// Start it through Start, Run or Output.
type Cmd struct {
	*exec.Cmd
	*Family
	// Unmarked keeps the family's mark out of the environment. A descendant is
	// then lost from sight if it leaves both its parent and the process group.
	Unmarked bool
}

// Command is like exec.CommandContext.
func Command(ctx context.Context, name string, args ...string) *Cmd {
	cmd := &Cmd{Cmd: exec.CommandContext(ctx, name, args...), Family: NewFamily(ctx)}
	cmd.SysProcAttr = ownGroup()
	// A process that the child leaves behind may hold its output open for ever.
	cmd.WaitDelay = time.Second
	cmd.Cancel = func() error {
		cmd.kill()
		return cmd.Process.Kill()
	}
	return cmd
}

// Start starts the command. Call Wait, or End once it has been waited for.
func (c *Cmd) Start() error {
	if !c.Unmarked {
		c.Env = append(c.Environ(), c.Mark())
	}
	return c.start(c.Cmd)
}

// Wait waits for the command, and ends what it has left running.
func (c *Cmd) Wait() error {
	defer c.End()
	return c.Cmd.Wait()
}

// Run is Start and Wait.
func (c *Cmd) Run() error {
	if err := c.Start(); err != nil {
		return err
	}
	return c.Wait()
}

// Output is like that of exec.Cmd.
func (c *Cmd) Output() ([]byte, error) {
	var stdout, stderr bytes.Buffer
	c.Stdout = &stdout
	if c.Stderr == nil {
		c.Stderr = &stderr
	}
	err := c.Run()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		exit.Stderr = stderr.Bytes()
	}
	return stdout.Bytes(), err
}
