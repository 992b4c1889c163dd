package unit

import (
	"fmt"
	"strconv"
	"strings"
)

// Number prints a benchmark's figure in full, with commas between the thousands.
func Number(value float64) string {
	whole, fraction, hasFraction := strings.Cut(strconv.FormatFloat(value, 'f', -1, 64), ".")
	for i := len(whole) - 3; i > 0; i -= 3 {
		whole = whole[:i] + "," + whole[i:]
	}
	if hasFraction {
		return whole + "." + fraction
	}
	return whole
}

// Share prints a share with no more digits than a sampled figure deserves.
func Share(share float64) string {
	switch {
	case share < 0.0005:
		return "<0.1%"
	case share < 0.0995:
		return fmt.Sprintf("%.1f%%", share*100)
	}
	return fmt.Sprintf("%.0f%%", share*100)
}
