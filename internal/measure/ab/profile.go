package ab

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"example.com/hotpath/internal/data/recording"
	"example.com/hotpath/internal/gocode/gotool"
	"example.com/hotpath/internal/measure/compare"
	"example.com/hotpath/internal/measure/stats"
)

// A Profile is of a benchmark on one variant.
type Profile struct {
	gotool.Package
	Recording *recording.Recording
	BusyPart  float64 // of the time in which it used a processor, up to 1
}

// Profile runs a benchmark that both variants have again, for about that time.
func (t *Trial) Profile(ctx context.Context, duration time.Duration) (profiles [2]Profile, err error) {
	row := t.MainRow()
	take := func(i int) (err error) {
		s, perOp, benchtime := t.sides[i], [2]float64{row.Old.Median, row.New.Median}[i], duration.String()
		if !s.runsParallel && perOp > 0 {
			benchtime = fmt.Sprint(int64(min(max(float64(duration)/max(perOp, s.perOp/4), 1), 1e9)), "x")
		}
		profiles[i] = Profile{Package: s.Package, BusyPart: 1}
		if busy := stats.Median(s.typicalValues(compare.CPU)) / perOp; busy < 0.5 {
			profiles[i].BusyPart = busy
		}
		profiles[i].Recording, err = s.binary(0).Record(ctx, t.Name, benchtime)
		return err
	}
	if t.manner == exclusive {
		err = cmp.Or(take(0), take(1))
	} else {
		err = inParallel([]int{0, 1}, take) // shares do not suffer from a neighbour as times do
	}
	return profiles, err
}
