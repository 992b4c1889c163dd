package funcname

import "strings"

// HasPrefix reports whether a name starts in one of these ways.
func HasPrefix(name string, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if strings.HasPrefix(name, prefix) {
			return true
		}
	}
	return false
}
