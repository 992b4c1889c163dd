//go:build !linux || !amd64

package heap

import "errors"

func errUnsupported() error {
	return errors.New("the heap of a process can be read only on Linux on amd64; " +
		"hotpath explain URL names the likely holders anywhere")
}

func reserve(uint64) ([]byte, error)               { return nil, errUnsupported() }
func preferHugePages[T any]([]T)                   {}
func release([]byte)                               {}
func copyFrom(int, []transfer) error               { return errUnsupported() }
func (*Process) whileStopped(func([]thread)) error { return errUnsupported() }
func resume(int)                                   {}
