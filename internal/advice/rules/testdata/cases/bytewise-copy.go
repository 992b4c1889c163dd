package cases

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"
)

func Dashed(s string) string {
	var b strings.Builder
	b.Grow(len(s) + 1)
	for _, r := range s {
		if r == ' ' || ',' == r {
			b.WriteByte('-')
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

func Escaped(s string) string {
	out := make([]byte, 0, 2*len(s))
	for i := 0; i < len(s); i++ {
		switch s[i] {
		case 'a', '\\':
			out = append(out, '\\')
		}
		out = append(out, s[i])
	}
	return string(out)
}

func Letters(s string) string {
	var out []rune
	for _, r := range s {
		if unicode.IsLetter(r) || r > 200 {
			out = append(out, r)
		}
	}
	return string(out)
}

func Quiet(s string, mark byte) string {
	b := bytes.Buffer{}
	for i := 0; i < len(s); i++ {
		c := s[i]
		switch {
		case c < ' ':
			continue
		case c == mark:
			return ""
		default:
			_ = b.WriteByte(c)
		}
	}
	return b.String()
}

func MissQuoted(s string) string {
	var b strings.Builder
	b.WriteByte('"')
	for _, r := range s {
		if r != '"' {
			b.WriteRune(r)
		}
	}
	return b.String()
}

func MissFirstBytes(s string) string {
	var b strings.Builder
	for i := range s {
		if s[i] == ',' {
			continue
		}
		b.WriteByte(s[i])
	}
	return b.String()
}

func MissPosition(s string) string {
	var b strings.Builder
	for i, r := range s {
		if i == 2 {
			b.WriteByte('-')
		}
		b.WriteRune(r)
	}
	return b.String()
}

func MissLength(s string) string {
	var b strings.Builder
	for _, r := range s {
		if b.Len() > 3 {
			break
		}
		b.WriteRune(r)
	}
	return b.String()
}

func MissTwice(s string) string {
	var b strings.Builder
	for _, r := range s {
		if r != ',' {
			b.WriteRune(r)
		}
		b.WriteByte(' ')
	}
	return b.String()
}

func MissShort(s string) string {
	var b strings.Builder
	b.Grow(len(s) - 2)
	for _, r := range s {
		if r == ',' {
			continue
		}
		b.WriteRune(r)
	}
	return b.String()
}

func MissFromOne(s string) string {
	var out []byte
	for i := 1; i < len(s); i++ {
		if s[i] == ',' {
			continue
		}
		out = append(out, s[i])
	}
	return string(out)
}

func OnlyValid(s string) string {
	var b strings.Builder
	for _, r := range s {
		if r == utf8.RuneError {
			continue
		}
		b.WriteRune(r)
	}
	return b.String()
}

func MissAsManyBytesAsRunes(s string) string {
	var b strings.Builder
	for i := range []rune(s) {
		if s[i] == ',' {
			continue
		}
		b.WriteByte(s[i])
	}
	return b.String()
}

func MissNegativeRoom(s string) string {
	const slack = -1
	out := make([]byte, 0, len(s)+slack)
	for _, c := range []byte(s) {
		if c == ',' {
			continue
		}
		out = append(out, c)
	}
	return string(out)
}

type letter byte

func (l letter) isComma() bool { return l == ',' }

func MissNamedCharacter(s string) string {
	var out []letter
	for _, c := range []letter(s) {
		if c.isComma() {
			continue
		}
		out = append(out, c)
	}
	return string(out)
}
