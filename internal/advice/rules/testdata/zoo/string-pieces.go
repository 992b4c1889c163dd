package zoo

import "io"

func writeRow(w io.Writer, name, value string) {
	row := "<tr><td>" + name // want
	row += "</td><td>" + value + "</td></tr>"
	w.Write([]byte(row))
}

func oneStep(name, value string) string { return name + "=" + value }
