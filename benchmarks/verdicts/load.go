package main

import (
	"context"
	"io"
	"os"
	"os/exec"
	"runtime"
)

// startBusy starts copies of this program that spin. They end with ctx, or when we do.
func startBusy(ctx context.Context, processes int) error {
	self, err := os.Executable()
	for i := 0; i < processes && err == nil; i++ {
		cmd := exec.CommandContext(ctx, self, "-spin")
		if _, err = cmd.StdinPipe(); err == nil {
			err = cmd.Start()
		}
		context.AfterFunc(ctx, func() { _ = cmd.Wait() }) // it was killed
	}
	return err
}

// spin keeps a processor busy until the input ends.
func spin() {
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin) // an error ends it too
		os.Exit(0)
	}()
	for n := 0; ; n++ {
		runtime.KeepAlive(n)
	}
}
