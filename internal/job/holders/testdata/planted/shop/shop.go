// Package shop has two maps, of which one is tidied.
package shop

import "example.com/planted/item"

var carts = map[int]*item.Item{} // declares carts

var tidied = map[int]*item.Item{}

func Remember(id int, cart *item.Item) {
	carts[id] = cart // stores into carts
}

func Lend(id int, cart *item.Item) {
	tidied[id] = cart
	delete(tidied, id-1000)
}
