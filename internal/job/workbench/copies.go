package workbench

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"example.com/hotpath/internal/pprof/listing"
	"example.com/hotpath/internal/sys/term"
)

// sortByCopy puts together the instructions of each copy that inlining has made
// of a line, which the compiler may have interleaved. It says of each address
// where its copy is.
func sortByCopy(steps []listing.Step) map[uint64]string {
	// Without DWARF, only sampled instructions have their sites, so a procedure stays in one piece.
	isWhole := map[string]bool{}
	for _, step := range steps {
		isWhole[step.Procedure] = isWhole[step.Procedure] || len(step.Sites) == 0
	}
	copies, order := map[uint64]string{}, map[string]int{}
	for _, step := range steps {
		procedure := term.Escape(abridge(strings.TrimSuffix(step.Procedure, ".abi0"), longestLabel))
		title := "in " + procedure
		if !isWhole[step.Procedure] {
			var sites []string
			for _, site := range slices.Backward(step.Sites) {
				sites = append(sites, lastElements(site.File, 1)+":"+strconv.Itoa(site.Line))
			}
			title = "inlined into " + procedure + " at " + term.Escape(abridge(strings.Join(sites, " → "), longestLabel))
		}
		copies[step.Address], order[title] = title, cmp.Or(order[title], len(order)+1)
	}
	slices.SortStableFunc(steps, func(a, b listing.Step) int {
		return order[copies[a.Address]] - order[copies[b.Address]]
	})
	return copies
}
