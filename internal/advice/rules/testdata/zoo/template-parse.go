package zoo

import (
	"html/template"
	"io"
)

const greeting = `<p>Hello, {{.}}</p>`

func greet(w io.Writer, name string) error {
	t := template.Must(template.New("greeting").Parse(greeting)) // want
	return t.Execute(w, name)
}

func Preview(w io.Writer, text string) error {
	return template.Must(template.New("preview").Parse(text)).Execute(w, nil)
}
