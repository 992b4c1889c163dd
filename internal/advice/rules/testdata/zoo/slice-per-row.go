package zoo

func evenRows(height, width int) [][]int {
	rows := make([][]int, height)
	for i := range rows {
		rows[i] = make([]int, width) // want
	}
	return rows
}

func triangleRows(height int) [][]int {
	rows := make([][]int, height)
	for i := range rows {
		rows[i] = make([]int, i+1)
	}
	return rows
}
