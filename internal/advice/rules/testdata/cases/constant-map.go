package cases

type weekday int

const (
	monday weekday = iota
	tuesday
)

// numerals has the value of each digit.
var numerals = map[byte]int{
	// The small ones.
	'a': 1,
	'b': 5, // five
	',': 5,

	0xff: -1, // last
}

func Numerals(s string) (sum int) {
	for i := 0; i < len(s); i++ {
		sum += numerals[s[i]]
	}
	return sum
}

var (
	before = 1

	// keywords are reserved.
	keywords = map[string]struct{}{"a": {}, "aa": {}, "UTC": struct{}{}} // all of them

	names = map[weekday]string{monday: "Monday", tuesday: "Tuesday"}
)

func Keyword(word string) int {
	if _, ok := keywords[word]; ok {
		return before
	}
	return 0
}

func Name(n int) string { return names[weekday(n)] + "!" }

const key = "a"

var boxed = map[string]interface{}{key: 1, "b": 1.0, ",": "1"}

func Boxed(name string) (value interface{}, ok bool) {
	value, ok = boxed[name]
	return value, ok
}

var ranged = map[int]int{1: 2}

func MissRanged(n int) (sum int) {
	for _, value := range ranged {
		sum += value
	}
	return sum + ranged[n]
}

var Exported = map[int]int{1: 2}

func MissExported(n int) int { return Exported[n] }

var lists = map[int][]int{1: {2}}

func MissShared(n int) []int { return lists[n] }

var mixed = map[int]int{1: 2}

func MissMixed(n int) int {
	if _, ok := mixed[n+1]; ok {
		return -1
	}
	return mixed[n]
}

var late = map[int]int{1: 2, 2: 3}

func MissOrder(n int) (int, int) {
	next := func() int { n++; return n }
	return late[n], next()
}

var (
	doubles = map[int]int{1: 2, 2: 4}
	triples = map[int]int{1: 3, 2: 6}
)

func Multiples(n int) int { return doubles[n] + triples[n] }

var halves = map[int]int{2: 1}

func MissFirstPanic(list []int, i int) (int, int) {
	var p *int
	return *p, halves[list[i]]
}

type answer bool

var known = map[int]int{1: 1}

func MissOwnBool(n int) (ok answer) {
	_, ok = known[n]
	return ok
}
