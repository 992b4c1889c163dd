package zoo

func doubled[T ~int](numbers []T) []T {
	var out []T // want
	for _, n := range numbers {
		out = append(out, 2*n)
	}
	return out
}

func hasRoom(numbers []int) []int {
	out := make([]int, 0, len(numbers))
	for _, n := range numbers {
		out = append(out, n)
	}
	return out
}

func drained(c chan int) (out []int) {
	var all []int
	for n := range c {
		all = append(all, n)
	}
	return all
}

func halved(numbers []int) (out []int) { // want
	for _, n := range numbers {
		out = append(out, n/2)
	}
	return out
}
