package unit

import (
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
