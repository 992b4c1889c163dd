package zoo

import (
	"sort"
	"strconv"
	"strings"
)

func idList(ids []int) string {
	var parts []string
	for _, id := range ids {
		parts = append(parts, strconv.Itoa(id)) // want
	}
	return strings.Join(parts, ",")
}

func sortedIDList(ids []int) string {
	var parts []string
	for _, id := range ids {
		parts = append(parts, strconv.Itoa(id))
	}
	sort.Strings(parts)
	return strings.Join(parts, ",")
}

func wordsThatWereThere(words map[string]bool) string {
	var parts []string
	for word := range words {
		parts = append(parts, word)
	}
	return strings.Join(parts, " ")
}
