package zoo

import (
	"strconv"
	"time"
)

func parseDate(text string) (time.Time, bool) {
	for _, layout := range [...]string{time.RFC3339, time.RFC1123, time.DateOnly} {
		if t, err := time.Parse(layout, text); err == nil { // want
			return t, true
		}
	}
	return time.Time{}, false
}

func isNumber(text string) bool {
	_, err := strconv.Atoi(text) // want
	return err == nil
}

func parseNumber(text string) (int, error) {
	n, err := strconv.Atoi(text)
	if err != nil {
		return 0, err
	}
	return n, nil
}
