package zoo

import (
	"bytes"
	"io"
	"sync"
)

func checksum(r io.Reader) (sum int) {
	buf := make([]byte, 32<<10) // want
	n, _ := r.Read(buf)
	for _, b := range buf[:n] {
		sum += int(b)
	}
	return sum
}

type solver struct{ row []int }

func newSolver(n int) *solver { return &solver{row: make([]int, n)} } // want

func solve(n int) int { return len(newSolver(n).row) }

func render(w io.Writer, name string) {
	var buf bytes.Buffer // want
	buf.WriteString(name)
	w.Write(buf.Bytes())
}

func returned(n int) []byte { return make([]byte, n) }

func stored(j *journal, n int) { j.data = make([]byte, n) }

func Rendered(name string) []byte {
	var buf bytes.Buffer
	buf.WriteString(name)
	return buf.Bytes()
}

func inBackground(group *sync.WaitGroup, r io.Reader) {
	buf := make([]byte, 4096)
	group.Go(func() { r.Read(buf) })
}
