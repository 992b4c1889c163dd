// Package catalog makes the products that both versions of the service offer.
package catalog

import "fmt"

// Product is one entry in the catalog.
type Product struct {
	Code string
	Name string
}

// New returns a product for each code from AA00 to ZZ99, keyed by its code.
func New() map[string]Product {
	kinds := []string{"Hinge", "Nut & bolt", "Washer <zinc>", `Nail 2"`, "Joiner's clamp"}
	products := make(map[string]Product, 26*26*100)
	for first := 'A'; first <= 'Z'; first++ {
		for second := 'A'; second <= 'Z'; second++ {
			for number := range 100 {
				code := fmt.Sprintf("%c%c%02d", first, second, number)
				name := fmt.Sprintf("%s no. %d", kinds[number%len(kinds)], len(products)+1)
				products[code] = Product{Code: code, Name: name}
			}
		}
	}
	return products
}
