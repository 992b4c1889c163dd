package lines

import "io"

// Pieces allocates only on the way to one text, and on its last line in two places.
func Pieces(w io.Writer, title, body string) {
	page := "<!doctype html>"
	page += "<title>" + title + "</title>"
	page += "<h1>" + title + "</h1>"
	w.Write([]byte(page + body))
}
