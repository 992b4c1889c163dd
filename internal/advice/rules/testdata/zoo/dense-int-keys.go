package zoo

import "hash/fnv"

type Job struct{ ID, Cost int }

func totalCost(jobs []Job) (sum int) {
	costs := make(map[int]int, len(jobs)) // want
	for _, job := range jobs {
		costs[job.ID] = job.Cost
	}
	for _, job := range jobs {
		sum += costs[job.ID]
	}
	return sum
}

func byHash(words []string) int {
	seen := map[uint64]int{}
	for i, word := range words {
		h := fnv.New64()
		h.Write([]byte(word))
		seen[h.Sum64()] = i
	}
	return len(seen)
}

func farApart(n int) int {
	seen := map[int]int{}
	for i := range n {
		seen[i*7919] = i
	}
	return len(seen)
}
