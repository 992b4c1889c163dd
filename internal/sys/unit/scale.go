package unit

import "strings"

// A kind is a quantity whose units convert into each other.
type kind int

const (
	memory kind = iota
	duration
	compute // Google Compute Units, which some C++ profilers report
)

// A scale is one unit of a kind.
type scale struct {
	kind   kind
	symbol string
	size   float64
	names  [3]string // accepted spellings: lower case, singular
}

// scales lists the units of each kind from the smallest up.
//
//nolint:gochecknoglobals // a constant table, laid out by the linker
var scales = [...]scale{
	{memory, "B", 1, [3]string{"b", "byte"}},
	{memory, "kB", 1 << 10, [3]string{"kb", "kbyte", "kilobyte"}},
	{memory, "MB", 1 << 20, [3]string{"mb", "mbyte", "megabyte"}},
	{memory, "GB", 1 << 30, [3]string{"gb", "gbyte", "gigabyte"}},
	{memory, "TB", 1 << 40, [3]string{"tb", "tbyte", "terabyte"}},
	{memory, "PB", 1 << 50, [3]string{"pb", "pbyte", "petabyte"}},
	{duration, "ns", 1, [3]string{"ns", "nanosecond"}},
	{duration, "us", 1e3, [3]string{"us", "microsecond"}},
	{duration, "ms", 1e6, [3]string{"ms", "millisecond"}},
	{duration, "s", 1e9, [3]string{"s", "sec", "second"}},
	{duration, "hrs", 3600e9, [3]string{"hr", "hour"}},
	{compute, "n*GCU", 1e-9, [3]string{"nanogcu"}},
	{compute, "u*GCU", 1e-6, [3]string{"microgcu"}},
	{compute, "m*GCU", 1e-3, [3]string{"milligcu"}},
	{compute, "GCU", 1, [3]string{"gcu"}},
	{compute, "k*GCU", 1e3, [3]string{"kilogcu"}},
	{compute, "M*GCU", 1e6, [3]string{"megagcu"}},
	{compute, "G*GCU", 1e9, [3]string{"gigagcu"}},
	{compute, "T*GCU", 1e12, [3]string{"teragcu"}},
	{compute, "P*GCU", 1e15, [3]string{"petagcu"}},
}

// base is the unit to use when no other applies.
func (k kind) base() scale {
	s, _ := lookUp([...]string{memory: "b", duration: "s", compute: "gcu"}[k])
	return s
}

// fitting returns the largest unit of which amount holds at least one.
func (k kind) fitting(amount float64) scale {
	best := k.base()
	for _, s := range &scales {
		if s.kind == k && amount/s.size >= 1 {
			best = s
		}
	}
	return best
}

func lookUp(name string) (scale, bool) {
	name = strings.ToLower(name)
	if len(name) > len("ms") {
		name = strings.TrimSuffix(name, "s")
	}
	if name == "" {
		return scale{}, false
	}
	for i := range scales {
		if names := &scales[i].names; name == names[0] || name == names[1] || name == names[2] {
			return scales[i], true
		}
	}
	return scale{}, false
}
