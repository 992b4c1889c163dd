package zoo

type tokenList struct {
	tokens, pending, kept []string
	queue                 []int
}

func (l *tokenList) add(token string, n int) {
	l.tokens = append(l.tokens, token)   // want
	l.pending = append(l.pending, token) // want
	l.queue = append(l.queue, n)         // want
	l.kept = append(l.kept, token)
}

func (l *tokenList) flush(all []string) {
	l.pending, l.queue, l.kept = nil, l.queue[1:], all
}

func outgrown(next func() (int, bool)) []int {
	out := make([]int, 0, 4)
	for n, ok := next(); ok; n, ok = next() {
		out = append(out, n) // want
	}
	return out
}

func callersRoom(out []int, n int) []int {
	out = append(out, n)
	return out
}

func sizedByInput(text string) []rune {
	out := make([]rune, 0, len(text))
	for _, r := range text {
		out = append(out, r)
	}
	return out
}

func startsAsCopy(in []int) []int {
	out := append(make([]int, 0, len(in)+1), in...)
	out = append(out, 0)
	return out
}
