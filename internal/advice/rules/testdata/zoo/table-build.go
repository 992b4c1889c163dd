package zoo

func unitSize(unit string) int {
	sizes := map[string]int{"B": 1, "kB": 1e3, "MB": 1e6, "GB": 1e9} // want
	return sizes[unit]
}

func square(b byte) int {
	var squares [256]int // want
	for i := range squares {
		squares[i] = i * i
	}
	return squares[b]
}

func changedLater(unit string) int {
	sizes := map[string]int{"B": 1, "kB": 1e3, "MB": 1e6}
	sizes[unit]++
	return len(sizes)
}

func dependsOnInput(n int, b byte) int {
	var multiples [256]int
	for i := range multiples {
		multiples[i] = i * n
	}
	return multiples[b]
}

func Defaults() map[string]int { return map[string]int{"a": 1, "b": 2, "c": 3} }
