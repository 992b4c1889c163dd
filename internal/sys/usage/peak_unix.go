//go:build unix

package usage

import (
	"os/exec"
	"runtime"
	"syscall"
)

// waitForPeak waits for a started command and returns its peak resident set.
func waitForPeak(cmd *exec.Cmd) (int64, error) {
	err := cmd.Wait()
	if cmd.ProcessState == nil {
		return 0, err
	}
	peak := int64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) //nolint:unconvert // It is an int32 on 32-bit systems.
	if runtime.GOOS != "darwin" {
		peak *= 1024 // Only macOS counts in bytes.
	}
	return peak, err
}
