package main

var calls int

func count() { calls += calls>>3 + 1 }

func Fib(n int) int {
	count()
	if n < 2 {
		return n
	}
	return Fib(n-1) + Fib(n-2)
}

func main() { println(Fib(10)) }
