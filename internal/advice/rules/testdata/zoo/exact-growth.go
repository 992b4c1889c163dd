package zoo

type journal struct{ data []byte }

func (j *journal) add(entry []byte) {
	grown := make([]byte, len(j.data)+len(entry)) // want
	copy(grown, j.data)
	copy(grown[len(j.data):], entry)
	j.data = grown
}

func (j *journal) double() {
	grown := make([]byte, len(j.data), 2*cap(j.data))
	copy(grown, j.data)
	j.data = grown
}

func (j *journal) Snapshot() []byte {
	out := make([]byte, len(j.data))
	copy(out, j.data)
	return out
}
