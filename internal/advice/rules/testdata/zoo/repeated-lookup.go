package zoo

func area(sizes map[string][2]int, name string) int {
	if _, ok := sizes[name]; !ok { // want
		return 0
	}
	return sizes[name][0] * sizes[name][1]
}

func firstSight(seen map[string]bool, word string) bool {
	if seen[word] {
		return false
	}
	seen[word] = true
	return true
}

func group(groups map[string][]int, key string, n int) { groups[key] = append(groups[key], n) }

func twoKeys(next map[string]string, key string) string {
	key = next[key]
	return next[key]
}
