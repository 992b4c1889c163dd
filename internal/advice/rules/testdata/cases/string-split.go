package cases

import (
	"bytes"
	"strconv"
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

func WithIndex(s string) (sum int) {
	for i, part := range strings.Split(s, ",") {
		sum += i * len(part)
	}
	return sum
}

func Twice(s string) (sum int) {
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

type server struct {
	Host string
	Port int
}

func ParseServer(s string) (string, int, error) {
	parts := strings.Split(s, ",")
	if len(parts) != 2 {
		return "", len(parts), nil
	}
	port, err := strconv.Atoi(parts[1])
	found := server{Host: parts[0], Port: port}
	return found.Host, found.Port, err
}

func Setting(line string) string {
	if parts := strings.SplitN(line, "=", 2); len(parts) == 2 {
		key, value := parts[0], parts[1]
		return value + key
	}
	return ""
}

func Shadowing(line, key string) string {
	parts := strings.SplitN(strings.TrimSpace(line), ",", 3)
	if len(parts) == 3 {
		key := parts[2]
		line += key
	}
	return key + line
}

func MediaType(header string) (media string) {
	parts := strings.Split(header, ",")
	if len(parts) > 0 {
		media = parts[0]
	}
	return media
}

func FallsThrough(s string) (out string) {
	parts := strings.Split(s, ",")
	switch len(parts) {
	case 1:
		fallthrough
	case 2:
		out = parts[1]
	}
	return out
}

func SmallColumn(line string, i int) string {
	fields := strings.Fields(line)
	if len(fields) < 2 {
		return ""
	}
	return fields[i%3] + strings.Join(fields[1:], "+")
}

func MissCapacity(line string) []string {
	fields := strings.Fields(line)
	return append(fields[:2], "x")
}

func Assigned(s string) (head interface{}) {
	head = strings.SplitN(s, ",", 3)[0]
	return head
}

func Rejoined(s string) string { return strings.Join(strings.Split(s, "aa"), "-") }
