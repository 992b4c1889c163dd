package textprofile

import (
	"math/big"
	"strconv"
	"strings"
)

// A count is the number that ends a line of folded stacks. It is kept exact.
type count struct {
	whole    int64
	fraction *big.Rat // in place of whole, for what no int64 holds
}

// parseCount reads a decimal number, such as 12, -0.25 or 1e+06.
func parseCount(s string) (count, bool) {
	// These bound the cost of exact arithmetic.
	const maxLength, maxExponentLength = 80, len("-99")

	if s == "" || len(s) > maxLength || !consistsOf(s, digits+"+-.eE") {
		return count{}, false
	}
	if n, err := strconv.ParseInt(s, 10, 64); err == nil {
		return count{whole: n}, true
	}
	if e := strings.IndexAny(s, "eE"); e >= 0 && len(s[e+1:]) > maxExponentLength {
		return count{}, false
	}
	fraction, ok := new(big.Rat).SetString(s)
	return count{fraction: fraction}, ok
}

func (c count) float() float64 {
	if c.fraction == nil {
		return float64(c.whole)
	}
	f, _ := c.fraction.Float64()
	return f
}

// A scale is a power of 1,000. A profile holds integers, so counts that have
// fractions are multiplied by one, and the sample type says by which.
type scale int

const finestScale scale = 6

func (s scale) sampleType() string {
	return [finestScale + 1]string{"", "milli", "micro", "nano", "pico", "femto", "atto"}[s] + "samples"
}

func (s scale) factor() int64 {
	return [finestScale + 1]int64{1, 1e3, 1e6, 1e9, 1e12, 1e15, 1e18}[s]
}

// at returns the count at a scale at which it fits an int64, and whether that is
// exact and not rounded.
func (c count) at(s scale) (n int64, exact bool) {
	if c.fraction == nil {
		return c.whole * s.factor(), true
	}
	scaled := new(big.Rat).SetInt64(s.factor())
	scaled.Mul(scaled, c.fraction)
	n, _ = strconv.ParseInt(scaled.FloatString(0), 10, 64)
	return n, scaled.IsInt()
}
