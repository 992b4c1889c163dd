package attribute

import (
	"slices"
	"strings"

	"example.com/hotpath/internal/finding"
)

// An Account is what one site spent of one resource.
type Account struct {
	Amount   float64
	raw      float64 // the amount in its own unit, where that has become a share
	sized    float64 // of bytes: the sum of their objects' sizes, byte by byte
	Direct   float64 // the part without a call that was not inlined
	Samples  float64 // how many observations the amount rests on
	Variance float64 // that sampling gives the amount
	through  float64 // spent by other sites that it calls
	Serving  float64 // the part of its waiting that is within a request

	ByCause    ByCause
	Allocating ByCause // the part that was spent in the allocator
	Collection float64 // the part that is its estimated share of the background collection
	Callees    map[Callee]float64
	callers    map[callers]float64
	Makers     map[Maker]float64 // of its own objects, where the source is known
}

// A Callee is the function that a site called in a sample, or "" for none.
type Callee struct {
	Name  string
	Cause finding.Cause
}

// callers are the nearest lines of other functions that lead to a site.
type callers [4]*Site

// ByCause divides an amount among the causes.
type ByCause [finding.CauseCount]float64

func newAccount() Account {
	return Account{Callees: map[Callee]float64{}, callers: map[callers]float64{}, Makers: map[Maker]float64{}}
}

func (a *Account) add(other *Account, scale float64) {
	a.Amount += other.Amount * scale
	a.raw += other.raw
	a.sized += other.sized
	a.Direct += other.Direct * scale
	a.Samples += other.Samples
	a.Variance += other.Variance * scale * scale
	a.Serving += other.Serving * scale
	a.through += other.through * scale
	a.Collection += other.Collection * scale
	for cause := range finding.CauseCount {
		a.ByCause[cause] += other.ByCause[cause] * scale
		a.Allocating[cause] += other.Allocating[cause] * scale
	}
	addScaled(a.Callees, other.Callees, scale)
	addScaled(a.callers, other.callers, scale)
	addScaled(a.Makers, other.Makers, scale)
}

func addScaled[K comparable](sums, amounts map[K]float64, scale float64) {
	for key, amount := range amounts {
		sums[key] += amount * scale
	}
}

// Sum adds the causes up.
func (c *ByCause) Sum() (sum float64) {
	for _, amount := range c {
		sum += amount
	}
	return sum
}

func (c *ByCause) largest() finding.Cause {
	return finding.Cause(slices.Index(c[:], slices.Max(c[:])))
}

// CallPath follows the callers outwards, for as long as one has most of the cost.
func (a *Account) CallPath() (path []finding.Caller) {
	var known callers
	for depth := range known {
		amounts := map[*Site]float64{}
		for list, amount := range a.callers {
			if list[depth] != nil && slices.Equal(list[:depth], known[:depth]) {
				amounts[list[depth]] += amount
			}
		}
		next := Heaviest(amounts, compareSites)
		if len(next) == 0 || next[0].InTest || amounts[next[0]] <= a.Amount/2 {
			break
		}
		known[depth] = next[0]
		path = append(path, next[0].Caller())
	}
	return path
}

// HeaviestCallees returns the callees from the costliest down.
func (a *Account) HeaviestCallees() []Callee {
	return Heaviest(a.Callees, func(x, y Callee) int { return strings.Compare(x.Name, y.Name) })
}
