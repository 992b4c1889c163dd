package cases

import (
	"sort"
	"time"
)

type job struct {
	cost, id int
	due      time.Time
}

// jobsOf makes enough for every part of the algorithm to run, with many equal costs.
func jobsOf(seeds []int) (jobs []job) {
	for i := 0; i < 40*len(seeds); i++ {
		cost := (seeds[i%len(seeds)] + i*i) % 7
		jobs = append(jobs, job{cost, i, time.Unix(int64(cost), 0)})
	}
	return jobs
}

func idsOf(jobs []job) (ids []int) {
	for _, j := range jobs {
		ids = append(ids, j.id)
	}
	return ids
}

func Plain(words []string) []string {
	sort.Slice(words, func(i, j int) bool { return words[i] < words[j] })
	return words
}

func EqualElements(seeds []int) []int {
	jobs := jobsOf(seeds)
	sort.Slice(jobs, func(i, j int) bool { return jobs[i].cost > jobs[j].cost })
	return idsOf(jobs)
}

func TwoKeys(seeds []int) []int {
	jobs := jobsOf(seeds)
	sort.SliceStable(jobs, func(a, b int) bool {
		if jobs[a].id%3 != jobs[b].id%3 {
			return jobs[b].id%3 < jobs[a].id%3
		}
		return jobs[a].due.After(jobs[b].due)
	})
	return idsOf(jobs)
}

func Descending(numbers []int) []int {
	sort.Slice(numbers, func(i, j int) bool { return numbers[j] < numbers[i] })
	return numbers
}

func MissFloats(xs []float64) []float64 {
	sort.Slice(xs, func(i, j int) bool { return xs[i] < xs[j] })
	return xs
}

func MissOtherSlice(a []int) []int {
	b := append([]int(nil), a...)
	sort.Slice(a, func(i, j int) bool { return b[i] < b[j] })
	return a
}

func MissNotStrict(a []int) []int {
	sort.Slice(a, func(i, j int) bool { return a[i] <= a[j] })
	return a
}

func MissCounted(a []int) (n int) {
	sort.Slice(a, func(i, j int) bool { n++; return a[i] < a[j] })
	return n
}
