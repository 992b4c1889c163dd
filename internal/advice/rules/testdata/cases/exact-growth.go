package cases

type journal struct{ data []byte }

func (j *journal) add(entry string) {
	grown := make([]byte, len(j.data)+len(entry))
	copy(grown, j.data)
	copy(grown[len(j.data):], entry)
	j.data = grown
}

func Journal(entries []string) string {
	j := new(journal)
	for _, entry := range entries {
		j.add(entry)
	}
	return string(j.data)
}

func MissMayShrink(steps []int) int {
	var all []int
	for _, step := range steps {
		grown := make([]int, len(all)+step)
		copy(grown, all)
		all = grown
	}
	return len(all)
}

func MissInserts(numbers []int) []int {
	var all []int
	for _, n := range numbers {
		grown := make([]int, len(all)+1)
		copy(grown, all)
		grown[0] = n
		copy(grown[1:], all)
		all = grown
	}
	return all
}
