package cases

import (
	"bytes"
	"strings"
	"sync"
)

func Escaped(s string) string {
	var b strings.Builder
	b.WriteByte('"')
	for _, r := range s {
		if r == ',' {
			b.WriteString(`\,`)
			continue
		}
		switch r {
		case 'a':
			b.WriteString("A")
		default:
			b.WriteRune(r)
		}
	}
	return b.String()
}

func Filtered(data []byte) string {
	b := new(strings.Builder)
	for i := 0; i < len(data); i++ {
		if data[i] > 'a' {
			b.WriteByte(data[i])
		}
	}
	return b.String()
}

func Doubled(s string) string {
	var b bytes.Buffer
	for _, c := range []byte(s) {
		b.Write([]byte{c, c})
	}
	return string(b.Bytes())
}

func SmallGreeting(names []string) string {
	var b strings.Builder
	for _, name := range names {
		b.WriteString(name)
	}
	return b.String()
}

func MissUnknownSize(names []string) string {
	var b strings.Builder
	for _, name := range names {
		b.WriteString(name)
	}
	return b.String()
}

func MissCopied(s string) string {
	var b strings.Builder
	for _, r := range s[:0] {
		b.WriteRune(r)
	}
	other := b
	other.WriteString(s)
	return other.String()
}

func MissCapacity(s string) int {
	var b strings.Builder
	for _, r := range s {
		b.WriteRune(r)
	}
	return b.Cap()
}

type token struct{ text string }

func MissTextFromCall(s string) string {
	next := func() token { s += "a"; return token{s} }
	var b strings.Builder
	for _, r := range next().text {
		b.WriteRune(r)
	}
	return b.String()
}

func MissUnderLock(s string) int {
	var b strings.Builder
	var lock sync.Mutex
	done := make(chan bool)
	go func() {
		lock.Lock()
		b.WriteString(s)
		lock.Unlock()
		close(done)
	}()
	for _, r := range s {
		lock.Lock()
		b.WriteRune(r)
		lock.Unlock()
	}
	<-done
	return b.Len()
}

func isWanted(log *bytes.Buffer) bool { return log != nil }

func MissSmallNil() bool {
	var log *bytes.Buffer
	return isWanted(log)
}

func withMark(b *strings.Builder) string {
	marked := *b
	marked.WriteByte('!')
	return marked.String()
}

func MissCopiedByHelper(s string) string {
	var b strings.Builder
	for _, r := range s {
		b.WriteRune(r)
	}
	return withMark(&b)
}

func roomOf(b *strings.Builder) int { return b.Cap() }

func MissCapacityInHelper(s string) int {
	b := new(strings.Builder)
	for _, r := range s {
		b.WriteRune(r)
	}
	return roomOf(b)
}

func writeTwice(b *strings.Builder, r rune) { b.WriteString(string([]rune{r, r})) }

func ThroughHelper(s string) string {
	var b strings.Builder
	for _, r := range s {
		b.WriteByte(' ')
		writeTwice(&b, r)
	}
	return b.String()
}
