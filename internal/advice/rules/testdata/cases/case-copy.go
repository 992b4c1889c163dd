package cases

import "strings"

func Same(a, b string) bool { return strings.ToLower(a) == strings.ToLower(b) }

func Zone(name string) int {
	if "UTC" != strings.ToUpper(name) {
		return 1
	}
	return 0
}

func MissOtherCase(name string) bool { return strings.ToLower(name) == "UTC" }

func MissOneSide(a, b string) bool { return strings.ToLower(a) == b }

func MissMixed(a, b string) bool { return strings.ToLower(a) == strings.ToUpper(b) }

func MissPrefix(a string) bool { return strings.HasPrefix(strings.ToLower(a), "a") }
