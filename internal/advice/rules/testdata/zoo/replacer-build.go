package zoo

import "strings"

type escaper struct{ replacer *strings.Replacer }

func newEscaper() escaper {
	return escaper{strings.NewReplacer("<", "&lt;", ">", "&gt;")} // want
}

func (e escaper) escape(s string) string { return e.replacer.Replace(s) }

func escapeText(s string) string { return newEscaper().escape(s) }

func Fill(text, name string) string { return strings.NewReplacer("{name}", name).Replace(text) }
