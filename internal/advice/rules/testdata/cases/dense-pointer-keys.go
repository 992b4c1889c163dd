package cases

type vertex struct{ id int }

func vertices(n, from int) []*vertex {
	var all []*vertex
	for i := from; i < from+n; i++ {
		all = append(all, &vertex{id: i})
	}
	return all
}

// Clashes has keys with the same id, with ids below 0 and far beyond the count, and nil.
func Clashes(steps []int, from int) (log []int) {
	keys := append(append(append(vertices(4, from), vertices(4, from)...), vertices(3, from+70)...), nil)
	rank := make(map[*vertex]int, len(keys))
	for round := 0; round < 9; round++ {
		for _, step := range steps {
			key := keys[(step+3+5*round)%len(keys)]
			switch (step + 3 + round) % 4 {
			case 0:
				rank[&vertex{id: len(log)}] = 1
			case 1:
				rank[key] += step
			default:
				rank[key] = round
			}
			for _, key := range keys {
				if n, ok := rank[key]; ok {
					log = append(log, n)
				}
			}
			log = append(log, len(rank))
		}
	}
	return log
}

func depthOf(depths map[*vertex]int, v *vertex) int { return depths[v] }

func Backwards(n int) (sum int) {
	all, depth := vertices(40*n, 0), map[*vertex]int{}
	for round := 0; round < 2; round++ {
		for i := len(all) - 1; i >= 0; i-- {
			depth[all[i]] = i + depthOf(depth, all[i])
		}
	}
	for _, v := range all {
		sum += depthOf(depth, v) + depthOf(nil, v)
	}
	return sum + len(depth)
}

func MissRanged(n int) (sum int) {
	weight := map[*vertex]int{}
	for _, v := range vertices(n, 0) {
		weight[v] = n
	}
	for v := range weight {
		sum += v.id
	}
	return sum
}
