package workbench

import (
	"slices"
	"sync"
)

// A cache keeps the few results that were used last. Callers that ask for the
// same key at once share the work.
type cache[K comparable, V any] struct {
	size    int
	mutex   sync.Mutex
	entries []cacheEntry[K, V] // the latest last
}

type cacheEntry[K comparable, V any] struct {
	key    K
	result func() (V, error)
}

func (c *cache[K, V]) get(key K, compute func() (V, error)) (V, error) {
	c.mutex.Lock()
	entry := cacheEntry[K, V]{key, sync.OnceValues(compute)}
	if i := slices.IndexFunc(c.entries, func(e cacheEntry[K, V]) bool { return e.key == key }); i >= 0 {
		entry = c.entries[i]
		c.entries = slices.Delete(c.entries, i, i+1)
	} else if len(c.entries) >= c.size {
		c.entries = slices.Delete(c.entries, 0, 1)
	}
	c.entries = append(c.entries, entry)
	c.mutex.Unlock()
	return entry.result()
}

func (c *cache[K, V]) forget(key K) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.entries = slices.DeleteFunc(c.entries, func(e cacheEntry[K, V]) bool { return e.key == key })
}
