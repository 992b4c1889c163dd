package main

import (
	"fmt"
	"io"
	"math"
	"strconv"
	"text/tabwriter"
)

// row is one figure, measured on both versions of a study.
type row struct {
	study, label string
	unit         unit
	values       pair[float64]
	target       *target // nil for none
}

// gain is how many times better the fast version is.
func (r row) gain() float64 {
	if r.unit == perSecond {
		return r.values.fast / r.values.slow
	}
	return r.values.slow / r.values.fast
}

type target struct {
	text  string
	metBy func(row) bool
}

// gainOf is a target for the gain, or none for a factor of 0.
func gainOf(factor float64) *target {
	if factor == 0 {
		return nil
	}
	return &target{fmt.Sprintf("at least %gx", factor), func(r row) bool { return r.gain() >= factor }}
}

// atMost is a target for the fast version's own figure.
func atMost(limit float64) *target {
	return &target{fmt.Sprintf("at most %g", limit), func(r row) bool { return r.values.fast <= limit }}
}

type unit int

const (
	nanoseconds unit = iota
	bytes
	count
	perSecond
)

func (u unit) format(value float64) string {
	switch {
	case u == bytes:
		return short(value/1e6) + " MB"
	case u != nanoseconds:
		return strconv.FormatFloat(value, 'f', 0, 64)
	case value >= 1e9:
		return short(value/1e9) + " s"
	case value >= 1e6:
		return short(value/1e6) + " ms"
	case value >= 1e3:
		return short(value/1e3) + " µs"
	default:
		return short(value) + " ns"
	}
}

// short keeps three digits, or all of those before the point.
func short(value float64) string {
	wholeDigits := int(math.Log10(max(value, 1))) + 1
	return strconv.FormatFloat(value, 'f', max(0, 3-wholeDigits), 64)
}

func writeTable(w io.Writer, rows []row) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "study\tfigure\tslow\tfast\tgain\ttarget")
	for _, r := range rows {
		gain, verdict := "-", "-"
		if r.unit != count {
			gain = short(r.gain()) + "x"
		}
		switch {
		case r.target == nil:
		case r.target.metBy(r):
			verdict = r.target.text + ": met"
		default:
			verdict = r.target.text + ": MISSED"
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\n",
			r.study, r.label, r.unit.format(r.values.slow), r.unit.format(r.values.fast), gain, verdict)
	}
	return table.Flush()
}
