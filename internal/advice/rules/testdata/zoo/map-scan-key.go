package zoo

import "strings"

func valueOf[K comparable, V any](m map[K]V, key K) (none V) {
	for k, v := range m { // want
		if k == key {
			return v
		}
	}
	return none
}

func withPrefix(m map[string]int, prefix string) int {
	for k, v := range m {
		if strings.HasPrefix(k, prefix) {
			return v
		}
	}
	return 0
}

func allBut(m map[string]int, key string) (sum int) {
	for k, v := range m {
		if k == key {
			continue
		}
		sum += v
	}
	return sum
}
