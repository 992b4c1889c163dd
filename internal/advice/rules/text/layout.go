package text

import "fmt"

// laidOut spells the calls that bring what code has appended to a slice, from start on, into a layout.
func (s speller) laidOut(code, start string, l layout) string {
	call := func(name, source, rest string) {
		code = fmt.Sprintf("%s(%s, %s%s)", s.Function(s.at, name, source), code, start, rest)
	}
	if l.caps {
		call("upperHex", upperHex, "")
	}
	if l.sign {
		call("withSign", withSign, "")
	}
	switch {
	case l.zeros:
		call("padZeros", padZeros, fmt.Sprint(", ", l.width))
	case l.width > 0:
		call("padLeft", padLeft, fmt.Sprint(", ", l.width))
	case l.width < 0:
		call("padRight", padRight, fmt.Sprint(", ", -l.width))
	}
	return code
}

const upperHex = `// %[1]s turns the hexadecimal digits in b[start:] into capitals.
func %[1]s(b []byte, start int) []byte {
	for i, c := range b[start:] {
		if c >= 'a' {
			b[start+i] = c - 'a' + 'A'
		}
	}
	return b
}`

const withSign = `// %[1]s puts a plus before the number in b[start:], unless it has a sign.
func %[1]s(b []byte, start int) []byte {
	if b[start] != '-' && b[start] != '+' {
		b = append(b[:start+1], b[start:]...)
		b[start] = '+'
	}
	return b
}`

const padZeros = `// %[1]s widens the number in b[start:] with zeros, after its sign.
func %[1]s(b []byte, start, width int) []byte {
	end := start + width
	if b[start] == '-' || b[start] == '+' {
		start++
	}
	for len(b) < end {
		b = append(b[:start+1], b[start:]...)
		b[start] = '0'
	}
	return b
}`

const padLeft = `// %[1]s puts spaces before b[start:], until that has width characters.
func %[1]s(b []byte, start, width int) []byte {
	for n := utf8.RuneCount(b[start:]); n < width; n++ {
		b = append(b, 0)
		copy(b[start+1:], b[start:])
		b[start] = ' '
	}
	return b
}`

const padRight = `// %[1]s puts spaces after b[start:], until that has width characters.
func %[1]s(b []byte, start, width int) []byte {
	for n := utf8.RuneCount(b[start:]); n < width; n++ {
		b = append(b, ' ')
	}
	return b
}`
