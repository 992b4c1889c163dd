package cases

import (
	"strings"
	"unicode"
)

func IsYes(answer string) bool {
	return strings.ToLower(answer) == "a" || strings.ToLower(answer) == "ab"
}

func Counted(word string, counts map[string]int) int {
	if counts[strings.ToUpper(word)] > 0 {
		return len(strings.ToUpper(word))
	}
	for i := 0; i < 2; i++ {
		word += strings.TrimSpace(word)[:0] + "a"
	}
	return len(strings.ToUpper(word))
}

func MissChangedInLoop(word string) (n int) {
	n = len(strings.ToUpper(word))
	for i := 0; i < 2; i++ {
		n += len(strings.ToUpper(word))
		word += "a"
	}
	return n
}

func MissScribbled(data []byte) []string {
	scribble := func() string {
		copy(data, "x")
		return ""
	}
	return []string{string(data), scribble(), string(data)}
}

func MissDeclaredInHead(words []string) string {
	if word := strings.Join(words, ""); strings.ToUpper(word) != "" {
		return strings.ToUpper(word)
	}
	return ""
}

func InCases(word string) int {
	switch {
	case word == "":
		return 1
	case strings.ToLower(word) == "a":
		return 2
	case strings.ToLower(word) == "b":
		return 3
	}
	return 0
}

func MissSetBySwitch(word string) int {
	switch word += "A"; {
	case strings.ToLower(word) == "a":
		return 1
	case strings.ToLower(word) == "aa":
		return 2
	}
	return 0
}

func MissNilFunction(s string) bool {
	return len(s) > 5 && strings.Map(nil, s) == strings.Map(nil, s)+"a"
}

func MissNilArray(n int) bool {
	var names *[2]string
	return n > 5 && (strings.ToLower(names[0]) == "a" || strings.ToLower(names[0]) == "b")
}

func MissNilTable(n int) bool {
	var table *unicode.RangeTable
	return n > 5 && unicode.Is(table, 'a') == !unicode.Is(table, 'a')
}
