package zoo

type point struct{ x, y int }

//go:noinline
func midpoint(a, b *point) *point {
	return &point{(a.x + b.x) / 2, (a.y + b.y) / 2} // want
}

type counter struct{ n int }

func (c *counter) add() { c.n++ }

func newCounter() *counter { return &counter{} }

type codeError struct{ code int }

func (*codeError) Error() string { return "failed" }

func failure(code int) error { return &codeError{code} }
