package input

import (
	"slices"

	"example.com/hotpath/internal/verify/behave/wire"
)

// Seeds turns recorded calls into cases.
// Each ends with a call, and begins with all that was done before to its arguments.
func (m *Model) Seeds(records []wire.Record) (seeds []wire.Case) {
	const longest = 60
	var steps wire.Case
	histories := map[int]*[]int{} // by ID: the positions of the steps that have to do with its results
	for _, record := range records {
		for i, step := range record.Steps {
			history, isWhole := []int{len(steps)}, true
			var touched []*[]int
			wire.Case{step}.Walk(func(v *wire.Value) {
				if v.Form != wire.Ref {
					return
				} else if earlier := histories[int(v.Bits)]; earlier != nil {
					history, touched = append(history, *earlier...), append(touched, earlier)
				} else {
					isWhole = false
				}
			})
			slices.Sort(history)
			history = slices.Compact(history)
			if !isWhole || len(history) > longest || !m.Accepts(wire.Case{step}) {
				continue
			}
			steps, histories[step.ID] = append(steps, step), &history
			for _, earlier := range touched {
				if len(history) < longest/2 { // later calls then start from here
					*earlier = history
				}
			}
			if i == len(record.Steps)-1 {
				var seed wire.Case
				for _, position := range history {
					seed = append(seed, steps[position])
				}
				seeds = append(seeds, seed)
			}
		}
	}
	return seeds
}
