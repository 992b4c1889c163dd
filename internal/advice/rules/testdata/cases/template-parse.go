package cases

import (
	"html/template"
	"io"
	"strings"
	texttemplate "text/template"
)

func Greet(name string) string {
	var out strings.Builder
	t := template.Must(template.New("greeting").Parse(`<p>{{.}}</p>`))
	t.Execute(&out, name)
	return out.String()
}

func Shout(name string) (string, error) {
	t, err := texttemplate.New("shout").Funcs(texttemplate.FuncMap{"upper": strings.ToUpper}).Parse(`{{upper .}}!`)
	if err != nil {
		return "", err
	}
	var out strings.Builder
	err = t.Execute(&out, name)
	return out.String(), err
}

func BadTemplate(s string) error {
	if s == "" {
		return nil
	}
	_, err := texttemplate.New("bad").Parse(`{{`)
	return err
}

func MissCaptured(name string) string {
	var out strings.Builder
	t := texttemplate.Must(texttemplate.New("t").Funcs(texttemplate.FuncMap{"name": func() string { return name }}).Parse(`{{name}}`))
	t.Execute(&out, nil)
	return out.String()
}

func MissOption(strict bool) error {
	t := texttemplate.Must(texttemplate.New("t").Parse(`{{.x}}`))
	if strict {
		t.Option("missingkey=error")
	}
	return t.Execute(io.Discard, map[string]int{})
}
