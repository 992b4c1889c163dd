package zoo

func positions(words []string) map[string]int {
	at := map[string]int{} // want
	for i, word := range words {
		at[word] = i
	}
	return at
}

func sizedPositions(words []string) map[string]int {
	at := make(map[string]int, len(words))
	for i, word := range words {
		at[word] = i
	}
	return at
}
