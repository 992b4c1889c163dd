//go:build !unix

package child

import "os/exec"

// On Windows, Ctrl-C reaches every process on the console by itself.
func endAsGroup(*exec.Cmd) {}
