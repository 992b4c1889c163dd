package compare

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

const unknown = "-"

func isFinite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

// FormatValue prints a value to four digits, scaled if its unit is of time or memory.
func FormatValue(value float64, unit string) string {
	if !isFinite(value) {
		return unknown
	}
	quantity, per, _ := strings.Cut(unit, "/")
	step, symbols := 1000.0, []string{"ns", "µs", "ms", "s"}
	switch word := lastWord(quantity); {
	case word == "ns":
	case word == "sec" && value != 0:
		value *= 1e9
	case word == "sec":
		symbols = []string{"s"}
	case (word == "B" || word == "bytes") && per != "s":
		step, symbols = 1024, []string{"B", "KiB", "MiB", "GiB", "TiB"}
	default:
		return fourDigits(value)
	}
	for ; math.Abs(value) >= step && len(symbols) > 1; symbols = symbols[1:] {
		value /= step
	}
	return fourDigits(value) + " " + symbols[0]
}

// fourDigits keeps all the digits of a whole number, as a count may change in its last.
func fourDigits(value float64) string {
	size := math.Abs(value)
	if size != 0 && size < 1e-4 || size >= 1e15 {
		return strconv.FormatFloat(value, 'g', 4, 64)
	} else if value == math.Trunc(value) {
		return strconv.FormatFloat(value, 'f', 0, 64)
	}
	return strconv.FormatFloat(value, 'f', max(0, 3-int(math.Floor(math.Log10(size)))), 64)
}

// formatChange prints a ratio as a percentage, or as a factor where that reads better.
func formatChange(ratio float64) string {
	switch percent := 100 * (ratio - 1); {
	case math.IsNaN(ratio):
		return unknown
	case math.IsInf(ratio, 0):
		return "from 0"
	case math.Abs(ratio-1) < 1e-12: // no more than the error of rounding
		return "0%"
	case ratio >= 10:
		return "×" + factor(ratio)
	case ratio > 0 && ratio <= 0.1:
		return "÷" + factor(1/ratio)
	case math.Abs(percent) < 0.1:
		return fmt.Sprintf("%+.1g%%", percent)
	default:
		return fmt.Sprintf("%+.1f%%", percent)
	}
}

func factor(times float64) string {
	if times < 100 {
		return strconv.FormatFloat(times, 'f', 1, 64)
	}
	return strconv.FormatFloat(times, 'f', 0, 64)
}

func (r Row) formatInterval() string {
	switch {
	case r.Verdict == Missing:
		return unknown
	case r.Low == r.High && (isFinite(r.Low) || r.New.Spread == 0 || r.New.Runs == 1):
		return "exact"
	case !isFinite(r.Low) || !isFinite(r.High):
		return unknown
	}
	return formatChange(r.Low) + " to " + formatChange(r.High)
}

func (s Summary) format(unit Unit) string {
	if s.AtMost {
		return "at most " + FormatValue(s.Median, unit.Name)
	}
	return FormatValue(s.Median, unit.Name)
}

func (s Summary) formatSpread() string {
	if s.AtMost || !(s.Spread > 0) {
		return ""
	}
	return fmt.Sprintf("±%.1f%%", 100*s.Spread)
}
