package zoo

var numerals = map[rune]int{'I': 1, 'V': 5, 'X': 10}

var registered = map[string]int{"first": 1}

var byPoint = map[[2]int]string{{0, 0}: "origin"}

func numeral(r rune) int { return numerals[r] } // want

func registeredAt(name string, p [2]int) string {
	registered[name]++
	return byPoint[p]
}
