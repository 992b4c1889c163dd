package cases

import (
	"fmt"
	"strconv"
	"strings"
)

func Numbers(ids []int) string {
	texts := make([]string, len(ids))
	for i, id := range ids {
		texts[i] = strconv.Itoa(id)
	}
	return strings.Join(texts, ", ")
}

func Placeholders(ids []int) string {
	texts := make([]string, len(ids))
	for i := range ids {
		texts[i] = fmt.Sprintf("$%d", i+1)
	}
	return "(" + strings.Join(texts, ",") + ")"
}

func Pairs(words []string, n int) string {
	var parts []string
	for i, word := range words {
		if i == n {
			continue
		}
		parts = append(parts, word, word+"="+strconv.Itoa(i)) // two at once
	}
	if len(parts) == 0 {
		return "none"
	}
	return strings.Join(parts, ",")
}

func EmptyItems(words []string) string {
	parts := make([]string, 0, len(words))
	for _, word := range words {
		parts = append(parts, word+word)
	}
	return strings.Join(parts, "a")
}

func NoSeparator(data []byte) string {
	parts := []string{}
	for _, b := range data {
		parts = append(parts, fmt.Sprintf("%02x", b))
	}
	return strings.Join(parts, "")
}

func MissCounted(ids []int) (string, int) {
	var parts []string
	for _, id := range ids {
		parts = append(parts, strconv.Itoa(id))
	}
	return strings.Join(parts, ","), len(parts)
}

func MissGaps(ids []int) string {
	texts := make([]string, len(ids))
	for i, id := range ids {
		if id > 2 {
			texts[i] = strconv.Itoa(id)
		}
	}
	return strings.Join(texts, ",")
}

func MissBackwards(ids []int) string {
	texts := make([]string, len(ids))
	for i, id := range ids {
		texts[len(ids)-1-i] = strconv.Itoa(id)
	}
	return strings.Join(texts, ",")
}

func MissRunes(text string) string {
	texts := make([]string, len(text))
	for i, r := range text {
		texts[i] = strconv.Itoa(int(r))
	}
	return strings.Join(texts, ",")
}

func MissStartsFull(ids []int) string {
	texts := make([]string, len(ids))
	for _, id := range ids {
		texts = append(texts, strconv.Itoa(id))
	}
	return strings.Join(texts, ",")
}

func MissRestarts(ids []int) string {
	var parts []string
	for _, id := range ids {
		if id == 3 {
			parts = nil
		}
		parts = append(parts, strconv.Itoa(id))
	}
	return strings.Join(parts, ",")
}

func MissSeparator(ids []int, separator string) string {
	var parts []string
	for _, id := range ids {
		parts = append(parts, strconv.Itoa(id))
	}
	return strings.Join(parts, separator)
}

func MissNegativeSize(ids []int, n int) string {
	parts := make([]string, 0, n)
	for _, id := range ids {
		parts = append(parts, strconv.Itoa(id))
	}
	return strings.Join(parts, ",")
}
