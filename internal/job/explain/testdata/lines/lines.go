// Package lines allocates in several ways on one line. A comment names the part that has most of the bytes.
package lines

type record struct {
	id   int
	body []byte
}

func Make(n int, _ []string) any {
	var out [][]byte
	for range n {
		out = append(out, make([]byte, 16<<10)) // make([]byte, 16 << 10)
	}
	return out
}

func Convert(n int, texts []string) any {
	var out [][]byte
	for i := range n {
		out = append(out, []byte(texts[i])) // []byte(texts[i])
	}
	return out
}

func Concatenate(n int, texts []string) any {
	var out []string
	for range n {
		out = append(out, texts[0]+"/"+texts[1]) // texts[0] + "/" + texts[1]
	}
	return out
}

func Clone(n int, texts []string) any {
	var out [][]byte
	for i := range n {
		out = append(out, append([]byte(nil), texts[i]...)) // append([]byte(nil), texts[i]...)
	}
	return out
}

func Literal(n int, texts []string) any {
	var out []*record
	for i := range n {
		out = append(out, &record{id: i, body: make([]byte, len(texts[i]))}) // make([]byte, len(texts[i]))
	}
	return out
}

func Store(n int, texts []string) any {
	byID := map[int][]byte{}
	for i := range n {
		byID[i] = []byte(texts[i]) // []byte(texts[i])
	}
	return byID
}

func Spread(n int, _ []string) any {
	var out []record
	for i := range n {
		out = append(out, record{
			id:   i,
			body: make([]byte, 8<<10), // make([]byte, 8 << 10)
		})
	}
	return out
}

type pair struct {
	raw  []byte
	text string
}

func Both(n int, texts []string) any {
	var out []pair
	for i := range n {
		out = append(out, pair{[]byte(texts[i]), texts[i] + "!"}) // either
	}
	return out
}

type wide struct {
	name string
	data [62]int
}

func Grow(n int, texts []string) any {
	var out []wide
	for i := range n {
		out = append(out, wide{name: texts[i][:2] + "!"}) // slice-growth
	}
	return out
}

var (
	block []byte
	word  string
)

func Block() { block = make([]byte, 256) }

func Words(text []byte) {
	for i := range 40 {
		word = string(text[i%4:][:2])
	}
}
