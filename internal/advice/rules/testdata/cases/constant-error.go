package cases

import (
	"errors"
	"fmt"
)

func Short(word string) error {
	if len(word) < 3 {
		return errors.New("word: it's too short")
	}
	return nil
}

func Percent(n int) (int, error) {
	const message = "above 100%%"
	if n > 100 {
		return 0, fmt.Errorf(message)
	}
	return n, nil
}

func NoWords(n int) error {
	if n < 0 {
		return errors.New("< 0")
	}
	return nil
}

func MissVaries(word string) error { return errors.New(word) }
