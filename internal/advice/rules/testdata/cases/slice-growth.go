package cases

import (
	"sort"
	"strconv"
	"strings"
)

func Doubled(numbers []int) []int {
	var out []int
	for _, n := range numbers {
		out = append(out, 2*n)
	}
	return out
}

func Keys(m map[string]int) []string {
	keys := []string{}
	for key := range m {
		keys = append(keys, key)
	}
	sort.Strings(keys)
	return keys
}

func Positive(numbers []int) (out []int) {
	for _, n := range numbers {
		if n > 0 {
			out = append(out, n)
		}
	}
	return out
}

func Take(numbers []int, n int) []int {
	out := make([]int, 0)
	for i := 0; i < n; i++ {
		out = append(out, numbers[i])
	}
	return out
}

func Squares(n int) []int {
	var out []int
	for i := 1; i <= n; i++ {
		out = append(out, i*i)
	}
	return out
}

func Parsed(s string) ([]int, error) {
	var out []int
	for _, field := range strings.Fields(s) {
		n, err := strconv.Atoi(field)
		if err != nil {
			return nil, err
		}
		out = append(out, n)
	}
	return out, nil
}

func MissElementPointer(numbers []int) []int {
	var out []int
	var first *int
	for _, n := range numbers {
		out = append(out, n)
		if first == nil {
			first = &out[0]
		}
		*first += n
	}
	return out
}

func MissForked(numbers []int) ([]int, []int) {
	var out []int
	for _, n := range numbers {
		out = append(out, n)
	}
	return append(out, 1), append(out, 2)
}

func Sparse(n int) (out []int) {
	for i := 0; i < n; i++ {
		if i%5 == 4 {
			out = append(out, i)
		}
	}
	return out
}

func SortedKeys(m map[string]int, wanted bool) []string {
	var keys []string
	if wanted {
		for key := range m {
			keys = append(keys, key)
		}
	}
	sort.Slice(keys, func(i, j int) bool { return keys[i] < keys[j] })
	return keys
}

func halfway(n, maxSteps int) int {
	var path []int
	for i := 0; i <= maxSteps; i++ {
		path = append(path, n)
		if n <= 1 {
			return path[len(path)/2]
		}
		n /= 2
	}
	return -1
}

func NoLimit(n int) []int {
	const largest = int(^uint(0) >> 1)
	return []int{halfway(n, n), halfway(n, largest), halfway(n, largest-1), halfway(n, -largest-1)}
}

func ClaimedLength(numbers []int) []int { return Take(numbers, 1<<30) }

func TwoEndings(numbers []int) ([]int, []int) {
	filters := []func([]int) []int{Positive} // out of sight
	kept := filters[0]([]int{1, -1, 2, -2, 3, -3, 4})
	return append(kept, numbers...), append(kept, 9)
}

func Runes(s string) []rune {
	var out []rune
	for _, r := range s {
		out = append(out, r)
	}
	return out
}

func missFilter[T any](all []T, wanted func(T) bool) (out []T) {
	for _, one := range all {
		if wanted(one) {
			out = append(out, one)
		}
	}
	return out
}

func MissLargeConstant(n int) (out []int) {
	for i := 0; i < 100000; i++ {
		if i == n {
			out = append(out, i)
		}
	}
	return out
}

var negatives = make([]int, 1<<15)

func FewOfMany(n int) int { return len(Positive(negatives)) + halfway(n, 1000000) }

func childrenOf(parents []int, id int) []int {
	var children []int
	for i, parent := range parents {
		if parent == id {
			children = append(children, i)
		}
	}
	return children
}

func RoomOfResult() bool {
	finders := []func([]int, int) []int{childrenOf}
	return cap(finders[0](append(make([]int, 5000), 7), 7)) < 10
}

var keptChildren [20][]int

func ManyChildren() int {
	parents := append(make([]int, 5000), 7)
	for i := range keptChildren {
		keptChildren[i] = childrenOf(parents, 7)
	}
	return len(keptChildren[0])
}

func Labelled(rows [][]int) (found []int) {
	for _, row := range rows {
		found = append(found, len(row))
	}
search:
	for _, row := range rows {
		for range row {
			break search
		}
	}
	return found
}

func decode(b byte) (op [64]int) {
	if b == 0 {
		panic("bad input")
	}
	return op
}

func decodeAll(data []byte) int {
	var ops [][64]int
	for _, b := range data {
		ops = append(ops, decode(b))
	}
	return len(ops)
}

func BadInput() int { return decodeAll(make([]byte, 10000)) }

func missDescendants(parents []int, id int) (sizes []int) {
	for i, parent := range parents {
		if parent == id {
			sizes = append(sizes, len(missDescendants(parents, i)))
		}
	}
	return sizes
}

func CountedDecode(data []byte) (out []byte) {
	count := uint32(data[0]) << 24 >> (data[0] % 32)
	for i := uint32(0); i < count; i++ {
		out = append(out, data[i+1])
	}
	return out
}

func Flattened(lists [][]int) []int {
	var all []int
	for _, list := range lists {
		all = append(all, list...)
		all = append(all, -1)
	}
	return all
}

func Crossed(xs, ys []int) (pairs []int) {
	for _, x := range xs {
		for _, y := range ys {
			pairs = append(pairs, x, y)
		}
	}
	return pairs
}

type shelf struct {
	names []string
	sizes []int
}

func OfPointers(lists [][]string, nilAt int) []string {
	shelves := make([]*shelf, len(lists))
	for i := range lists {
		if i != nilAt {
			shelves[i] = &shelf{names: lists[i]}
		}
	}
	var all []string
	for _, s := range shelves {
		all = append(all, s.names...)
	}
	return all
}

func NewShelf(names []string) ([]string, []int) {
	s := &shelf{sizes: []int{}}
	for _, name := range names {
		s.names = append(s.names, name)
		s.sizes = append(s.sizes, len(name))
	}
	return s.names, s.sizes
}

type crate struct{ items []int }

func (c *crate) add(numbers []int) {
	for _, n := range numbers {
		c.items = append(c.items, n)
	}
}

func Crate(a, b []int) []int {
	var c crate
	c.add(a)
	c.add(b)
	return c.items
}

func EitherBranch(numbers []int) []int {
	var out []int
	for _, n := range numbers {
		if n < 0 {
			out = append(out, -n)
		} else {
			out = append(out, n)
		}
	}
	return out
}

func MissSomeLists(lists [][]int) []int {
	var all []int
	for _, list := range lists {
		if len(list) > 2 {
			all = append(all, list...)
		}
	}
	return all
}

func MissChangedSource(lists [][]int) []int {
	var all []int
	for i := range lists {
		lists[i] = []int{i}
		all = append(all, lists[i]...)
	}
	return all
}

func LaterPanic(lists [][]int, order []int) []int {
	var all []int
	for _, i := range order {
		all = append(all, 6/(i-1))
		all = append(all, lists[i]...)
	}
	return all
}

func MissLaterRow(rows [][]int) []int {
	var all []int
	for i, row := range rows {
		all = append(all, row...)
		if i+1 < len(rows) {
			rows[i+1] = nil
		}
	}
	return all
}

func atMostFive(n int) int {
	if n > 5 {
		panic("too many")
	}
	return n
}

func MissProduct(xs, ys []int) []int {
	var all []int
	for _, x := range xs {
		for _, y := range ys {
			all = append(all, atMostFive(x+y))
		}
	}
	return all
}

func missNoVariable(xs []int, c *crate) []int {
	var all []int
	for range xs {
		all = append(all, c.items...)
	}
	return all
}

func MissConstantOfPass(xs []int) []byte {
	var text []byte
	for range xs {
		const separator = ", "
		text = append(text, separator...)
	}
	return text
}

type tally struct {
	first  int
	values []int
}

func OfValue(xs []int) []int {
	var t tally
	for _, x := range xs {
		t.values = append(t.values, x)
	}
	return t.values
}

func missSeesNil(t *tally, xs []int) {
	for _, x := range xs {
		if t.values == nil {
			t.first = x
		}
		t.values = append(t.values, x)
	}
}

type lazyTally struct{ *tally }

func missMakesStruct(l *lazyTally, byKey map[int]*tally, key int, xs []int) {
	for _, x := range xs {
		if l.tally == nil {
			l.tally = new(tally)
		}
		l.values = append(l.values, x)
	}
	for _, x := range xs {
		if byKey[key] == nil {
			byKey[key] = new(tally)
		}
		byKey[key].values = append(byKey[key].values, x)
	}
}

func MissTopFour(scores []int) []int {
	var best []int
	for _, score := range scores {
		best = append(best, score)
	}
	return best[:4]
}
