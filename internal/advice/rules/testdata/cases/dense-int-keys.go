package cases

func Fibonacci(n int) int {
	memo := map[int]int{}
	for i := 0; i < n; i++ {
		fibonacci(memo, i)
	}
	return memo[n-1] + len(memo)
}

func fibonacci(memo map[int]int, n int) int {
	if known, ok := memo[n]; ok || n < 2 {
		return known + 1
	}
	memo[n] = fibonacci(memo, n-1) + fibonacci(memo, n-2)
	return memo[n]
}

type histogram struct {
	counts map[int]int
}

func ByLength(words []string) (sum int) {
	h := histogram{counts: make(map[int]int)}
	for _, word := range words {
		h.counts[len(word)]++
		h.counts[0] *= 1 + 2
	}
	delete(h.counts, 1)
	for length, n := range h.counts {
		sum += (length + 1) * (n + 1)
	}
	return sum
}

func MissExported(words []string) map[int]string {
	at := make(map[int]string, len(words))
	for i, word := range words {
		at[i] = word
	}
	return at
}
