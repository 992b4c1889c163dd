// Package unit converts and prints measured values the way pprof does, so that
// reports can agree with it to the last digit.
package unit

import (
	"math"
	"strconv"
	"strings"
)

// Target units with a meaning of their own.
const (
	// Auto scales each value to the largest unit that it fills.
	Auto = "auto"
	// Minimum is Auto for a single value. A table replaces it with one unit
	// that suits all of its rows.
	Minimum = "minimum"
)

// Convert expresses value, which is measured in from, in the unit to. It
// returns the symbol to print after the number, which is empty for a count.
// A target of the wrong kind gives the kind's base unit.
func Convert(value int64, from, to string) (float64, string) {
	source, known := lookUp(from)
	if !known {
		switch to {
		case Auto, Minimum, "count", "sample", "unit":
			to = ""
		}
		return float64(value), to
	}
	amount := float64(value) * source.size
	target, known := lookUp(to)
	if to == Auto || to == Minimum {
		target = source.kind.fitting(math.Abs(amount))
	} else if !known || target.kind != source.kind {
		target = source.kind.base()
	}
	return amount / target.size, target.symbol
}

// Ratio returns how many of the unit to make one of from. It reports false if
// the two measure different things.
func Ratio(from, to string) (float64, bool) {
	if from == to {
		return 1, true
	}
	source, sourceKnown := lookUp(from)
	target, targetKnown := lookUp(to)
	if !sourceKnown || !targetKnown || source.kind != target.kind {
		return 0, false
	}
	return source.size / target.size, true
}

// Format prints value, converted as by Convert, with two decimals or none.
func Format(value int64, from, to string) string {
	number, symbol := Convert(value, from, to)
	digits := strings.TrimSuffix(strconv.FormatFloat(number, 'f', 2, 64), ".00")
	if strings.TrimPrefix(digits, "-") == "0" {
		return "0"
	}
	return digits + symbol
}

// Percent prints the size of part against whole, without a sign or padding.
func Percent(part, whole int64) string {
	if whole == 0 {
		return "0%"
	}
	percent := math.Abs(float64(part)/float64(whole)) * 100
	if percent < 1 {
		return strconv.FormatFloat(percent, 'g', 2, 64) + "%"
	}
	if 99.95 <= percent && percent <= 100.05 {
		return "100%"
	}
	return strconv.FormatFloat(percent, 'f', 2, 64) + "%"
}
