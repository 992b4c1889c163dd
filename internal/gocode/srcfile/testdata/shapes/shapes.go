package main

import (
	"slices"
	"sync"
)

var sink int

var keep = []any{Closures, Ranges, Wrappers, Generic[int], Generic[string], (*Pair[int, string]).Swap,
	Pair[int, int].First, Plain.Value, (*Plain).Pointer, Plain{}.Value, (*Alias).ByAlias, OneLine, Tall, table, once}

var table = map[string]func(int) int{
	"double": func(n int) int { return 2 * n },
}

var once = sync.OnceValue(func() int { return sink })

func init() { sink++ }

func init() {
	sink += len(table)
}

func Closures(n int) func() func() int {
	return func() func() int {
		n++
		return func() int {
			// A comment.
			return n
		}
	}
}

//go:noinline
func each(yield func(int) bool) {
	for i := 0; yield(i); i++ {
	}
}

func Ranges(list []int) int {
	for a := range each {
		for b := range each {
			defer func() { sink += b }()
			if a > b {
				return a
			}
		}
	}
	for _, v := range slices.Backward(
		list,
	) {
		sink += v
	}
	return 0
}

func Wrappers(n int) {
	go Tall(
		n,
		n,
	)
	for range n {
		defer OneLine(n)
	}
}

func Generic[T comparable](a, b T) func() bool {
	return func() bool { return a == b }
}

type Pair[A, B any] struct {
	a A
	b B
}

func (p *Pair[A, B]) Swap() Pair[B, A] {
	return Pair[B, A]{p.b, p.a}
}

func (p Pair[A, _]) First() A { return p.a }

type Plain struct{ n int }

func (p Plain) Value() int { return p.n }

func (*Plain) Pointer() {
	sink++
}

type Alias = Plain

func (a *Alias) ByAlias() int { return a.n }

func OneLine(n int) { sink += n }

func Tall(
	a int,
	b int,
) {
	text := `
// not a comment

`
	sink += len(text[a:b])
}
