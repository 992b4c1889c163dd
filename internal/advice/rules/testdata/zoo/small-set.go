package zoo

type article struct{ tags map[string]struct{} }

func newArticle(tags []string) *article {
	a := &article{tags: map[string]struct{}{}} // want
	for _, tag := range tags {
		a.tags[tag] = struct{}{}
	}
	return a
}

func largeSet(words []string) int {
	seen := map[string]bool{} // want, but not measured
	for _, word := range words {
		seen[word] = true
	}
	return len(seen)
}

func notASet() map[string]int { return map[string]int{} }
