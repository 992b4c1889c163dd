package cases

import (
	"io"
	"strings"
)

func Lookup(unit string) int {
	multipliers := map[string]int{"a": 1, "b": 1e3, "": 1e6}
	return multipliers[unit]
}

func Ranged(s string) (n int) {
	for _, word := range []string{"a", "b", ","} {
		n += strings.Count(s, word)
	}
	return n
}

func ArrayCopy(i int) int {
	squares := [...]int{0, 1, 4, 9}
	return squares[i]
}

func MissNested(i int) int {
	rows := [][]int{{1}, {2}, {3}}
	row := rows[1]
	row[0] += i
	return rows[1][0]
}

func MissPointers(i int) int {
	type cell struct{ n int }
	cells := []*cell{{1}, {2}, {3}}
	cells[0].n += i
	return cells[0].n
}

func MissLocalType(i int) int {
	type level int
	levels := []level{1, 2, 3}
	return int(levels[i])
}

func MissFilled(b byte) int {
	var squares [256]int
	for i := range squares {
		squares[i] = i * i
	}
	return squares[b]
}

func endLine(w io.Writer) { w.Write([]byte{'\r', '\n'}) }

func Ended(s string) string {
	var out strings.Builder
	out.WriteString(s)
	endLine(&out)
	endLine(&out)
	return out.String()
}

func missFilledThenWritten(w io.Writer, kind byte) {
	head := []byte{0, 0, 1}
	head[0] = kind
	w.Write(head)
}

type codec interface{ Write(p []byte) []byte }

func missNoWriter(c codec, n byte) []byte {
	out := c.Write([]byte{1, 2, 0})
	out[2] += n
	return out
}
