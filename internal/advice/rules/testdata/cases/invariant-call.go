package cases

import "strings"

func Search(titles [][]string, query string) (n int) {
	for _, row := range titles {
		for _, title := range row {
			if strings.Contains(title, strings.ToLower(strings.TrimSpace(query))) {
				n++
			}
		}
	}
	return n
}

func InnerLoopOnly(a, b []string) (n int) {
	for _, x := range a {
		for _, y := range b {
			if y == strings.ToUpper(x) {
				n++
			}
		}
	}
	return n
}

func MissMayPanic(words []string, n int) (text string) {
	for range words {
		text += strings.Repeat("-", n)
	}
	return text
}

func MissSharedResult(words []string, s string) (all [][]string) {
	for _, word := range words {
		parts := strings.Split(s, ",")
		parts[0] = word
		all = append(all, parts)
	}
	return all
}

func MissChangedByClosure(words []string, s string) (text string) {
	grow := func() { s += "a" }
	for range words {
		text += strings.ToUpper(s)
		grow()
	}
	return text
}
