package main

func init() { keep = append(keep, FromGrammar, FromNeighbour) }

//line grammar.y:2
func FromGrammar(n int) int {
	n *= sink
	n ^= n >> 3
	return n + 1
}

//line shapes.go:2
func FromNeighbour(n int) int {
	return n * sink
}
