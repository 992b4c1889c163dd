package cases

type product struct {
	code  string
	price int
}

func PriceOf(prices map[string]int, code string) int {
	products := make(map[string]*product, len(prices))
	for key, price := range prices {
		products[key] = &product{key, price}
	}
	for _, p := range products {
		if p.code == code {
			return p.price
		}
	}
	return -1
}

func MissOtherType(prices map[string]int, price int) bool {
	products := make(map[string]product, len(prices))
	for _, p := range products {
		if p.price == price {
			return true
		}
	}
	return false
}

func Dereferenced(prices map[string]int, code string) int {
	products := make(map[string]*product, len(prices))
	for key, price := range prices {
		products[key] = &product{key, price}
	}
	for _, p := range products {
		if code == (*p).code {
			return (*p).price
		}
	}
	return -1
}
