package zoo

import (
	"errors"
	"fmt"
	"io/fs"
)

func checkSize(name string, size int) error {
	where := fmt.Sprintf("%s of %d bytes", name, size) // want
	if size < 0 {
		return errors.New("no such file: " + where)
	}
	return nil
}

func usedAnyway(name string, size int) (string, error) {
	where := fmt.Sprintf("%s of %d bytes", name, size)
	if size < 0 {
		return "", errors.New("no such file: " + where)
	}
	return where, nil
}

func mustHold(holds bool, message string) {
	if !holds {
		panic(message)
	}
}

func half(n int) int {
	mustHold(n%2 == 0, fmt.Sprint(n, " is odd")) // want
	mustHold(n > 0, "too small")
	return n / 2
}

func isPathError(err error) bool {
	var target *fs.PathError // want
	return errors.As(err, &target)
}

func isPathErrorIfAny(err error) bool {
	if err == nil {
		return false
	}
	var target *fs.PathError
	return errors.As(err, &target)
}
