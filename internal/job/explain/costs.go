package explain

import (
	"example.com/hotpath/internal/data/recording"
	"example.com/hotpath/internal/gocode/srcfile"
)

// A Cost is the share of one line of the user's code, in a test or not.
type Cost struct {
	File, Function string // as the profile has them
	Line           int
	Share          Share
}

// Costs returns every line that is charged in a recording of one benchmark, in
// no order. The source must still be where it was built.
func Costs(r *recording.Recording) []Cost {
	finder := srcfile.NewFinder(srcfile.Options{Dir: r.Packages[0].Dir})
	a := &analysis{own: ownPackages(r), finder: finder, sites: map[siteKey]*site{}, drifted: map[string]string{}}
	one := benchmarkRun(r, r.Benchmarks[0])
	a.runs = []*run{one}
	a.chargeRun(one)
	var costs []Cost
	for _, s := range a.sites {
		share := func(resource resource) float64 {
			if l := one.ledgers[resource]; one.spends(resource) && l.accounts[s] != nil {
				return l.accounts[s].amount / l.total
			}
			return 0
		}
		if c := (Cost{s.File, s.Name, int(s.Line), Share{CPU: share(cpu), AllocBytes: share(allocBytes), AllocObjects: share(allocObjects)}}); c.Share != (Share{}) {
			costs = append(costs, c)
		}
	}
	return costs
}
