package cases

import (
	"sort"
	"strconv"
	"strings"
)

func Doubled(numbers []int) []int {
	var out []int
	for _, n := range numbers {
		out = append(out, 2*n)
	}
	return out
}

func Keys(m map[string]int) []string {
	keys := []string{}
	for key := range m {
		keys = append(keys, key)
	}
	sort.Strings(keys)
	return keys
}

func Positive(numbers []int) (out []int) {
	for _, n := range numbers {
		if n > 0 {
			out = append(out, n)
		}
	}
	return out
}

func Take(numbers []int, n int) []int {
	out := make([]int, 0)
	for i := 0; i < n; i++ {
		out = append(out, numbers[i])
	}
	return out
}

func Squares(n int) []int {
	var out []int
	for i := 1; i <= n; i++ {
		out = append(out, i*i)
	}
	return out
}

func Parsed(s string) ([]int, error) {
	var out []int
	for _, field := range strings.Fields(s) {
		n, err := strconv.Atoi(field)
		if err != nil {
			return nil, err
		}
		out = append(out, n)
	}
	return out, nil
}

func MissElementPointer(numbers []int) []int {
	var out []int
	var first *int
	for _, n := range numbers {
		out = append(out, n)
		if first == nil {
			first = &out[0]
		}
		*first += n
	}
	return out
}

func MissForked(numbers []int) ([]int, []int) {
	var out []int
	for _, n := range numbers {
		out = append(out, n)
	}
	return append(out, 1), append(out, 2)
}

func Sparse(n int) (out []int) {
	for i := 0; i < n; i++ {
		if i%5 == 4 {
			out = append(out, i)
		}
	}
	return out
}

func SortedKeys(m map[string]int, wanted bool) []string {
	var keys []string
	if wanted {
		for key := range m {
			keys = append(keys, key)
		}
	}
	sort.Slice(keys, func(i, j int) bool { return keys[i] < keys[j] })
	return keys
}
