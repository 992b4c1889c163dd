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
