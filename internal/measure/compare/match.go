package compare

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"example.com/hotpath/internal/measure/stats"
)

// A match is a benchmark on both sides. On one of them it may be empty.
type match struct {
	pkg, name string
	old, new  benchmark
}

func (m match) units() []string {
	added := slices.DeleteFunc(slices.Clone(m.new.units), func(unit string) bool { return m.old.values[unit] != nil })
	return slices.Concat(m.old.units, added)
}

// amortisation returns the logarithm of the most by which a count can have changed just
// because a one-time cost is divided among another number of iterations. Such a cost
// also makes the count follow the iterations within a file, which shows how large it is.
func (m match) amortisation(unit string) float64 {
	const margin = 2
	oldN, newN := logs(m.old.iterations), logs(m.new.iterations)
	before, after := m.old.values[unit], m.new.values[unit]
	most := math.Abs(stats.Median(newN) - stats.Median(oldN))
	if min(len(before), len(after)) < 2 || !allPositive(before, after) {
		return most
	}
	counts, iterations := changeOf(logs(before), logs(after)).noise, changeOf(oldN, newN).noise
	if follows := margin * (counts[0] + counts[1]) / (iterations[0] + iterations[1]); follows < 1 {
		return follows * most
	}
	return most
}

// match pairs the benchmarks by package and name, as far as both sides spell them alike.
func (r *Report) match(before, after *Results) []match {
	usePackage := before.hasPackages() && after.hasPackages() || before.repeatsAName() || after.repeatsAName()
	if a, b := before.onlyPackage(), after.onlyPackage(); a != "" && b != "" && a != b {
		r.Warn("other-package", "%s is of %s and %s of %s; their benchmarks are matched by name", before.name, a, after.name, b)
		usePackage = false
	}
	pair := func(oldSuffix, newSuffix string) (matches []match, common int) {
		index := map[benchmarkKey]int{}
		keyOf := func(b *benchmark, suffix string) benchmarkKey {
			key := benchmarkKey{name: strings.TrimSuffix(b.name, suffix)}
			if usePackage {
				key.pkg = b.pkg
			}
			return key
		}
		for _, b := range before.benchmarks {
			key := keyOf(b, oldSuffix)
			index[key], matches = len(matches), append(matches, match{pkg: b.pkg, name: key.name, old: *b})
		}
		for _, b := range after.benchmarks {
			key := keyOf(b, newSuffix)
			if i, found := index[key]; found {
				matches[i].new = *b
				delete(index, key)
				common++
			} else {
				matches = append(matches, match{pkg: b.pkg, name: key.name, new: *b})
			}
		}
		return matches, common
	}

	// With one processor there is no suffix, and a name may end in a number of its own.
	best, most := pair("", "")
	a, b := before.suffix(), after.suffix()
	for _, suffixes := range [][2]string{{a, ""}, {"", b}, {a, b}} {
		if matches, common := pair(suffixes[0], suffixes[1]); common > most {
			best, most = matches, common
			r.Warn("other-gomaxprocs", "%s ran with GOMAXPROCS %s and %s with %s, which may itself change the results",
				before.name, cmp.Or(suffixes[0], "-1")[1:], after.name, cmp.Or(suffixes[1], "-1")[1:])
		}
	}
	return best
}
