package facts

import (
	"fmt"
	"strings"
	"time"
)

type point struct{ x, y int }

type loud int

func (loud) String() string { total++; return "" }

var total int

// ? effects:
func arithmetic(a, b int) int { c := a * b / 2; c++; return c }

// ? effects: panics
func division(a, b int) int { return a / b }

// ? effects: panics
func shift(a, b int) int { return a << b }

// ? effects: panics
func comparison(a, b any) bool { return a == b }

// ? effects:
func lookup(m map[string]int) int { return m["a"] }

// ? effects:
func ownCopy(p point) int { p.x = 1; return p.x }

// ? effects: p.x panics
func throughPointer(p *point) { p.x = 1 }

// ? effects: total
func global() { total++ }

// ? effects: total
func byCallee() { global() }

// ? effects: total
func inClosure() func() { return func() { total++ } }

// ? effects: append(list, 1)
func spareRoom(list []int) []int { return append(list, 1) }

// ? effects:
func library(s string, n int) string { return strings.ToUpper(s) + fmt.Sprint(n) }

// ? effects: opaque
func stringer(n loud) string { return fmt.Sprint(n) }

// ? effects: opaque
func callback(s string, f func(rune) rune) string { return strings.Map(f, s) }

// ? effects: total opaque
func deferred() { defer global() }

// ? effects: total opaque
func started() { go global() }

// ? effects: opaque
func receives(c chan int) int { return <-c }

// ? effects: opaque
func recursive(n int) int { return recursive(n) }

// ? effects: opaque
func methodValue(n loud) string { f := n.String; return f() }

// ? effects: varies
func clock() time.Time { return time.Now() }

// ? effects: opaque
func sibling() { trace() }
