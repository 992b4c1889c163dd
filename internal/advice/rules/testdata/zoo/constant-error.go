package zoo

import (
	"errors"
	"fmt"
)

var errEmpty = errors.New("empty")

func checkWord(word string) error {
	if word == "" {
		return errEmpty
	} else if len(word) > 100 {
		return fmt.Errorf("%d is too long", len(word))
	} else if len(word) < 10 {
		return errors.New("too short") // want
	}
	return nil
}
