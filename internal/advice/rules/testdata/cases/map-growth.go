package cases

import "sync"
import "strconv"

func Index(words []string) map[string]int {
	at := make(map[string]int)
	for i, word := range words {
		at[word] = i
	}
	return at
}

func MissCount(n int) int {
	seen := map[string]bool{}
	for i := 0; i < n; i++ {
		seen[strconv.Itoa(i)] = true
	}
	return len(seen)
}

var registryLock sync.Mutex

func Snapshot(registry map[string]int) map[string]int {
	out := map[string]int{} // a copy
	registryLock.Lock()
	defer registryLock.Unlock()
	for key, value := range registry {
		out[key] = value
	}
	return out
}

func Pairs(text string) map[string]int {
	counts := map[string]int{}
	for i := 1; i < len(text); i++ {
		counts[text[i-1:i+1]]++
	}
	return counts
}

func Positives(all map[string]int) map[string]int {
	out := map[string]int{}
	for key, value := range all {
		if value > 0 {
			out[key] = value
		}
	}
	return out
}

func FewKeys() int { return len(Pairs(string(make([]byte, 1<<14)))) }

func GroupedIndex(words []string) (int, map[int]string) {
	var (
		byIndex = map[int]string{}
		size    int
	)
	for i, word := range words {
		byIndex[i] = word
		size += len(word)
	}
	return size, byIndex
}

func MissBatches(numbers []int) (batches int) {
	batch := map[int]int{}
	for i, n := range numbers {
		batch[i] = n
		if len(batch) == 2 {
			batch = map[int]int{}
			batches++
		}
	}
	return batches
}

var keptCounts [20]map[string]int

func ManyResults() int {
	for i := range keptCounts {
		keptCounts[i] = Pairs(string(make([]byte, 600)))
	}
	return len(keptCounts[0])
}

type scope struct{ names map[string]int }

func CopiedToField(names map[string]int) map[string]int {
	var s scope
	s.names = map[string]int{}
	for name, n := range names {
		s.names[name] = n
	}
	return s.names
}
