package unit

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Count prints a number of things, as in "1 run" and "2 runs".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// Size prints bytes with three digits. As in pprof, a kB is 1,024 bytes.
func Size(bytes float64) string {
	units := []string{"B", "kB", "MB", "GB", "TB", "PB"}
	for len(units) > 1 && bytes >= 999.5 {
		bytes, units = bytes/1024, units[1:]
	}
	decimals := 0
	if units[0] != "B" && bytes < 9.995 {
		decimals = 2
	} else if units[0] != "B" && bytes < 99.95 {
		decimals = 1
	}
	return strconv.FormatFloat(bytes, 'f', decimals, 64) + " " + units[0]
}

// ParseBytes reads a size above zero, such as 512MB, 2GiB or 512Mi. Each spelling of a
// unit means the power of 1,024, as it does for pprof, Docker and systemd.
func ParseBytes(text string) (bytes int64, ok bool) {
	const most = 1 << 60

	digits, power := strings.TrimSuffix(strings.ToLower(strings.TrimSpace(text)), "b"), 0
	for i, prefix := range []string{"k", "m", "g", "t"} {
		if rest, found := strings.CutSuffix(strings.TrimSuffix(digits, "i"), prefix); found {
			digits, power = rest, i+1
			break
		}
	}
	number, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
	if number = math.Ldexp(number, 10*power); err == nil && 1 <= number && number < most {
		return int64(number), true
	}
	return 0, false
}

// Number prints a benchmark's figure in full, with commas between the thousands.
func Number(value float64) string {
	if value < 0 {
		return "-" + Number(-value)
	}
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

// Seconds prints a time with three digits, or all of its whole seconds.
func Seconds(seconds float64) string {
	const nextUnit = 999.5 // would be rounded to a thousand
	switch {
	case seconds == 0:
		return "0"
	case seconds*1e6 < 1:
		return "<1 µs"
	case seconds*1e6 < nextUnit:
		return strconv.FormatFloat(seconds*1e6, 'g', 3, 64) + " µs"
	case seconds*1e3 < nextUnit:
		return strconv.FormatFloat(seconds*1e3, 'g', 3, 64) + " ms"
	case seconds < nextUnit:
		return strconv.FormatFloat(seconds, 'g', 3, 64) + " s"
	}
	return Number(math.Round(seconds)) + " s"
}

// Some lists the first few of some names.
func Some(names []string) string {
	const most = 5
	if len(names) > most {
		return strings.Join(names[:most], ", ") + " and more"
	}
	return strings.Join(names, ", ")
}
