package main

// int triple(int n) { return 3 * n; }
import "C"

func Fib(n int) int {
	if n < 2 {
		return int(C.triple(C.int(n)))
	}
	return Fib(n-1) + Fib(n-2)
}

func main() { println(Fib(10)) }
