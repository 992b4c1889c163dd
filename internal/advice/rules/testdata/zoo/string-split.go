package zoo

import "strings"

func firstField(line string) string {
	return strings.Split(line, ",")[0] // want
}

func longestField(line string) (n int) {
	for _, field := range strings.Split(line, ",") { // want
		n = max(n, len(field))
	}
	return n
}

func anyField(line string, i int) string { return strings.Split(line, ",")[i] } // want

func AllFields(line string) []string { return strings.Split(line, ",") }
