package zoo

type particle struct{ x, y, z, mass float64 }

func newParticle(x float64) *particle { return &particle{x: x} } // want

func particles(n int) []*particle {
	all := make([]*particle, n)
	for i := range all {
		all[i] = newParticle(float64(i))
	}
	return all
}

func justOne(all []*record) { all[0] = &record{} }
