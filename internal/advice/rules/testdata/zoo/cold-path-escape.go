package zoo

import "fmt"

type header struct{ magic, length, flags int }

func (h *header) check() error {
	if h.magic != 7 {
		return fmt.Errorf("bad header %v", h) // want
	}
	return nil
}

func lengthOf(magic, length int) (int, error) {
	h := header{magic: magic, length: length}
	return h.length, h.check()
}

var lastHeader *header

func keptAnyway(magic int) error {
	h := header{magic: magic}
	if magic != 7 {
		return fmt.Errorf("bad header %v", &h)
	}
	lastHeader = &h
	return nil
}

func copiedInBranch(h header) error {
	if h.magic != 7 {
		bad := h
		return fmt.Errorf("bad header %v", &bad)
	}
	return nil
}
