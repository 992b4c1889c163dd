package cases

func Table(height, width int) [][]int {
	rows := make([][]int, height)
	for i := range rows {
		rows[i] = make([]int, width)
	}
	if len(rows) > 1 {
		rows[0] = append(rows[0], 7) // must not reach the next row
	}
	return rows
}

func Distances(a, b string) [][]int {
	d := make([][]int, len(a)+1)
	for i := 0; i < len(a)+1; i++ {
		d[i] = make([]int, len(b)+1)
		d[i][0] = i
	}
	return d
}

func MissFewer(height, width int) [][]int {
	rows := make([][]int, 20)
	for i := 0; i < height; i++ {
		rows[i] = make([]int, width)
	}
	return rows
}

func MissSome(height, width int) [][]int {
	rows := make([][]int, height)
	for i := range rows {
		if i == 2 {
			rows[i] = make([]int, width)
		}
	}
	return rows
}

func Wide(height int) int {
	rows := make([][]bool, height)
	for i := range rows {
		rows[i] = make([]bool, 1e2+1)
	}
	return len(rows[0])
}
