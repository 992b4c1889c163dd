// Package item allocates what others hold.
package item

type Item struct {
	Data []byte
	Name string
}

func New(size int) *Item {
	return &Item{Data: make([]byte, size)} // allocates Data
}
