package zoo

type vertex struct {
	weight, index int
	next          []*vertex
}

func newVertices(n int) []*vertex {
	vertices := make([]*vertex, n)
	for i := range vertices {
		vertices[i] = &vertex{weight: 3, index: i}
	}
	return vertices
}

func ranks(vertices []*vertex) int {
	rank := make(map[*vertex]int, len(vertices)) // want
	for i, v := range vertices {
		rank[v] = i
	}
	return len(rank)
}

func ages(users []*user) int {
	age := map[*user]int{}
	for _, u := range users {
		age[u] = u.age
	}
	return len(age)
}
