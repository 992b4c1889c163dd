package zoo

import (
	"slices"
	"sort"
	"strings"
)

func byLowerCase(names []string) {
	sort.Slice(names, func(i, j int) bool {
		return strings.ToLower(names[i]) < strings.ToLower(names[j]) // want
	})
}

func byOneComparison(names []string) {
	slices.SortFunc(names, func(a, b string) int { return strings.Compare(a, b) })
}
