package catalog

import "testing"

// A scan for a Code and a lookup of a key agree only while this holds.
func TestEveryProductIsKeyedByItsCode(t *testing.T) {
	products := New()
	if len(products) != 67_600 {
		t.Errorf("got %d products", len(products))
	}
	for key, product := range products {
		if product.Code != key {
			t.Fatalf("%+v has the key %q", product, key)
		}
	}
}
