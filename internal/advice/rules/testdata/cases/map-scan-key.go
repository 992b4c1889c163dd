package cases

import (
	"math"
	"strings"
)

func Price(prices map[string]int, item string) (int, bool) {
	for name, price := range prices {
		// Names are exact.
		if name == item && price > 0 {
			return price + len(name), true
		}
	}
	return 0, false
}

func Has(m map[string]int, keys []string) (found bool) {
	for k := range m {
		if k != keys[0] {
			continue
		}
		found = true
		break
	}
	return found
}

func Total(m map[string]int, keys []string) (sum int) {
	for _, key := range keys {
		for k, v := range m {
			if strings.ToLower(key) == k {
				sum += v
			}
		}
	}
	return sum
}

func MissZero(f float64) bool {
	for k := range map[float64]bool{0: true} {
		if k == f {
			return math.Signbit(k)
		}
	}
	return false
}

func MissUnhashable(data []byte) bool {
	var sought any = data
	for k := range map[any]bool{1: true} {
		if k == sought {
			return true
		}
	}
	return false
}

func MissEffect(m map[string]int) int {
	calls := 0
	next := func() string { calls++; return "none" }
	for k := range m {
		if k == next() {
			break
		}
	}
	return calls
}

func MissInterning(known map[string]int, word string) string {
	for key := range known {
		if key == word {
			return key
		}
	}
	return word
}
