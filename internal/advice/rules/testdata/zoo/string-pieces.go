package zoo

import (
	"io"
	"strconv"
)

func writeRow(w io.Writer, name, value string) {
	row := "<tr><td>" + name // want
	row += "</td><td>" + value + "</td></tr>"
	w.Write([]byte(row))
}

func oneStep(name, value string) string { return name + "=" + value }

func oneNumber(n int) string { return "#" + strconv.Itoa(n) }

func appendNumber(buf []byte, n int) []byte {
	return append(buf, strconv.Itoa(n)...) // want
}

func fits(prefix, suffix string) bool { return len(prefix+suffix) < 80 } // want
