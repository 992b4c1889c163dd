//go:build unix && !linux

package child

import "syscall"

// Only Linux is asked to end a child whose parent is killed.
func dieWithParent(*syscall.SysProcAttr) {}
