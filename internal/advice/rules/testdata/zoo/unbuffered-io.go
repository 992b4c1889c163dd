package zoo

import (
	"bufio"
	"fmt"
	"io"
)

func writeLines(w io.Writer, lines []string) {
	for _, line := range lines {
		io.WriteString(w, line) // want
	}
}

func writeLinesAnywhere(w io.Writer, lines []string) {
	for _, line := range lines {
		fmt.Fprintln(w, line) // want, but not measured
	}
}

func writeBuffered(w *bufio.Writer, lines []string) {
	for _, line := range lines {
		w.WriteString(line)
	}
}

func readBlocks(r io.Reader) {
	block := make([]byte, 64<<10)
	for {
		if _, err := r.Read(block); err != nil {
			return
		}
	}
}

func writeOnce(w io.Writer, s string) { io.WriteString(w, s) }

func flushEach(w *bufio.Writer, lines []string) {
	for _, line := range lines {
		w.WriteString(line)
		w.Flush() // want
	}
}
