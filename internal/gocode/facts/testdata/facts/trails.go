package facts

type box struct {
	items []int
	Open  []int
}

var shelf []int

func size(list []int) int { return len(list) }

func same(given []int) []int { return given }

// ? trail: a b list
func handedOn() int { a := make([]int, 1); b := a[1:]; return size(b) }

// ? trail: given back
func returnedByHelper() int { back := same(make([]int, 1)); return len(back) }

// ? trail: exits
func ReturnedToAnyone() []int { return make([]int, 1) }

// ? trail: items stored
func inField(b *box) { b.items = make([]int, 1) }

// ? trail: Open stored exits
func inExportedField(b *box) { b.Open = make([]int, 1) }

// ? trail: shelf stored
func inPackageVariable() { shelf = make([]int, 1) }

// ? trail: boxed exits
func inInterface() { var boxed any = make([]int, 1); _ = boxed }

// ? trail: stored exits
func inCollection(m map[int][]int) { m[0] = make([]int, 1) }

// ? trail: stored exits
func sent(c chan []int) { c <- make([]int, 1) }

// ? trail: list exits
func toGoroutine() { go size(make([]int, 1)) }

// ? trail: list exits
func toDeferredCall() { defer size(make([]int, 1)) }

// ? callers: 2
func private() {}

// ? callers: 1 or more
func Public() {}

// ? callers: 1 or more
func asValue() {}

// ? callers: 0 or more
func calledElsewhere() {}

func callAll() func() { private(); private(); Public(); asValue(); return asValue }
