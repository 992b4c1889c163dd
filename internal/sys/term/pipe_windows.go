package term

import (
	"errors"

	"golang.org/x/sys/windows"
)

// StdoutHasNoReader is false on Windows, where only the error of a write tells.
func StdoutHasNoReader() bool { return false }

func isClosedPipe(err error) bool {
	return errors.Is(err, windows.ERROR_NO_DATA) || errors.Is(err, windows.ERROR_BROKEN_PIPE)
}
