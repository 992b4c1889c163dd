package zoo

import "time"

func sumThroughChannel(n int) (sum int) {
	numbers := make(chan int)
	go func() {
		for i := range n {
			numbers <- i // want
		}
		close(numbers)
	}()
	for i := range numbers { // want
		sum += i
	}
	return sum
}

func pause() { <-time.After(time.Millisecond) }
