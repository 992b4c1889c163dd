package zoo

import "sort"

func keptInOrder(numbers []int, see func([]int)) {
	var sorted []int
	for _, n := range numbers {
		sorted = append(sorted, n)
		sort.Ints(sorted) // want
		see(sorted)
	}
}

func greatestKey(m map[string]int) string {
	var keys []string
	for key := range m {
		keys = append(keys, key)
	}
	sort.Strings(keys) // want
	return keys[len(keys)-1]
}

func medianOf(numbers []int) int {
	var all []int
	all = append(all, numbers...)
	sort.Ints(all)
	return all[len(all)/2]
}

func leastAfterSortingTheCallers(numbers []int) int {
	sort.Ints(numbers)
	return numbers[0]
}

type sortedKids struct{ kids []int }

func (n *sortedKids) add(kid int) {
	n.kids = append(n.kids, kid)
	sort.Ints(n.kids) // want
}

func eachSortedOnce(nodes []*sortedKids, scratch []int) {
	for i, n := range nodes {
		n.kids = append(n.kids, i)
		sort.Ints(n.kids)
		scratch = scratch[:0]
		scratch = append(scratch, i)
		sort.Ints(scratch)
	}
}

func leastOfKept(n *sortedKids, numbers []int) int {
	var all []int
	all = append(all, numbers...)
	n.kids = all
	sort.Ints(all)
	return all[0]
}
