package cases

import (
	"bytes"
	"strings"
)

func Head(s string) string {
	head := strings.Split(s, ",")[0]
	return head
}

func IsComment(s string) bool { return strings.Split(s, " ")[0] == "a" }

func Pair(s string) (string, string, bool) {
	parts := strings.SplitN(s, "=", 2)
	if len(parts) != 2 {
		return "", "", false
	}
	return parts[0], parts[1], true
}

func ExactPair(s string) string {
	parts := strings.Split(s, ",")
	if len(parts) == 2 {
		return parts[1] + parts[0]
	}
	return ""
}

func Third(s string) string {
	parts := strings.Split(s, ",")
	if len(parts) < 3 || parts[2] == "" {
		return parts[0]
	}
	return parts[2]
}

// It panics on a string without a comma.
func Second(s string) string { return strings.Split(s, ",")[1] }

func First(s, separator string) string { return strings.Split(s, separator)[0] }

func Lengths(s, separator string) (lengths []int) {
	for _, part := range strings.Split(s, separator) {
		lengths = append(lengths, len(part))
	}
	words := strings.Fields(s)
	for _, word := range words {
		lengths = append(lengths, len(word))
	}
	return lengths
}

func MissIndex(s string) (sum int) {
	for i, part := range strings.Split(s, ",") {
		sum += i * len(part)
	}
	return sum
}

func MissTwice(s string) (sum int) {
	parts := strings.Split(s, ",")
	for i := 0; i < 2; i++ {
		for _, part := range parts {
			sum += len(part)
		}
	}
	return sum
}

func MissBytes(data []byte) (sum int) {
	for _, part := range bytes.Split(data, []byte(",")) {
		copy(data, "aaaaaaaa")
		sum += len(part)
	}
	return sum
}

func Base(path string) string {
	parts := strings.Split(path, ",")
	return parts[len(parts)-1]
}

func IsPair(s string) (bool, string) {
	ok := len(strings.Split(s, "=")) == 2
	if parts := strings.Split(s, ","); len(parts) == 2 {
		return ok, parts[1]
	}
	return ok, ""
}

func Switched(s string) string {
	var parts = strings.Split(s, ",")
	switch len(parts) {
	case 1:
		return parts[0]
	case 2:
		return parts[1]
	}
	return "many"
}

func Mirrored(s string) string {
	var (
		missing = "none"
		parts   = strings.Split(s, ",")
	)
	if 2 > len(parts) {
		return missing
	}
	return parts[1]
}
