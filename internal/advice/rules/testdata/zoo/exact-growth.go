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

type trail struct{ steps []string }

// child copies so that two children do not share a step.
func (t *trail) child(step string) *trail {
	steps := make([]string, len(t.steps)+1)
	copy(steps, t.steps)
	steps[len(t.steps)] = step
	return &trail{steps: steps}
}

type options struct{ flags []string }

func (o options) with(flag string) options {
	o.flags = append(o.flags[:len(o.flags):len(o.flags)], flag)
	return o
}

type outline struct{ titles []string }

func (o *outline) clone() *outline { return &outline{titles: append([]string{}, o.titles...)} }
