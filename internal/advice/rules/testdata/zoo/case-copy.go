package zoo

import "strings"

func isBearer(token string) bool {
	return strings.HasPrefix(strings.ToLower(token), "bearer ") // want
}

func isSameName(a, b string) bool {
	return strings.ToLower(a) == strings.ToLower(b) // want
}

func comesFirst(a, b string) bool { return strings.ToLower(a) < strings.ToLower(b) }

func keptLower(name string, ids map[string]int) int { return ids[strings.ToLower(name)] }
