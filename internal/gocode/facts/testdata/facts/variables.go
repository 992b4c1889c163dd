package facts

import "strconv"

func ask(...any) {}

func (p *point) move() { p.x++ }

func (p point) sum() int { return p.x + p.y }

// ? unaliased: plain read copied
// ? captured: read changed
func aliases(plain, pointed, read, changed int, moved, bound, copied point, sliced [2]int) {
	plain++
	changed++
	moved.move()
	ask(&pointed, func() int { return read + changed }, bound.move, copied.sum, sliced[:])
}

// ? has one value: once
func values(parameter int) {
	once, twice, pointed, field := 1, 2, 3, point{}
	twice++
	field.x = 1
	number, err := strconv.Atoi("")
	number++
	ask(once, &pointed, err)
}

const (
	four   = 2 * 2
	first  = iota
	widest = ^uint(0)
	repeat
	derived = limit + 1
)

// ? portable: 1 four first len("ab")
func constants(array [limit]int) {
	ask(1, four, first, len("ab"), widest, repeat, limit, derived, strconv.IntSize, len(array))
}

// ? fits a byte: b int(b) n&0xff u%256 255
func keys(b byte, n int, u uint) {
	ask(b, int(b), n&0xff, u%256, 255, 256, n%256, u%limit, n&limit, int8(b), n)
}

// ? has a target: size(nil) point{}.sum() literal()
func targets(f func() int, i interface{ sum() int }) {
	literal := func() int { return 0 }
	ask(size(nil), point{}.sum(), literal(), f(), i.sum(), point.sum(point{}), trace(), strconv.Itoa(1))
}

// ? counters: i j
func loops(n int) {
	for i := 0; i < n; i++ {
	}
	for j := 1; j <= n; j++ {
	}
	for skips := 0; skips < n; skips++ {
		skips++
	}
	for down := n; down > 0; down-- {
	}
}

// ? jumps: continue; break outer; return;
func jumps(list []int) {
outer:
	for _, n := range list {
		switch n {
		case 0:
			break
		case 1:
			continue
		case 2:
			break outer
		}
		for range n {
			continue
		}
		ask(func() int { return 1 })
		return
	}
}

// ? build-specific: word
func otherType(n word) {}

// ? build-specific:
func sameTypes() { ask(trace(), limit) }
