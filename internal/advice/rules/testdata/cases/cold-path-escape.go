package cases

import "fmt"

type header struct{ magic, length int }

type badHeader struct{ at *header }

func (e *badHeader) Error() string { return fmt.Sprint(*e.at) }

func Checked(magic, length int) (int, error) {
	h := header{magic, length}
	if h.magic < 0 {
		h.magic = 0
		return h.length, fmt.Errorf("bad %v", &h)
	}
	switch {
	case h.length > 9:
		return 0, &badHeader{&h}
	}
	return h.length, nil
}

func MissDeferred(magic int) (n int, err error) {
	h := header{magic: magic}
	defer func() { n = h.length }()
	if magic < 0 {
		h.length = 5
		return 0, fmt.Errorf("bad %v", &h)
	}
	return 0, nil
}

func MissGoesOn(numbers []int) (int, error) {
	var h header
	for _, n := range numbers {
		if n < 3 {
			if h.length++; n > 0 {
				continue
			}
			return 0, fmt.Errorf("bad %v", &h)
		}
	}
	return h.length, nil
}
