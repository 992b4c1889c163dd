package zoo

func commonest(s string) (most int) {
	counts := map[int]int{} // want
	for i := range len(s) {
		counts[int(s[i])]++
		most = max(most, counts[int(s[i])])
	}
	return most
}

func distinctRunes(s string) int {
	counts := map[rune]int{}
	for _, r := range s {
		counts[r]++
	}
	return len(counts)
}
