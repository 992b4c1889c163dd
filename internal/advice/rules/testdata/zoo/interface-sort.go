package zoo

import (
	"slices"
	"sort"
)

func sortJobs(jobs []Job) {
	sort.Slice(jobs, func(i, j int) bool { return jobs[i].Cost < jobs[j].Cost }) // want
}

func sortNumbers(numbers []int) { slices.Sort(numbers) }
