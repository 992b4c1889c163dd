package intern

import (
	"math/rand/v2"
	"testing"
)

func TestNumbersFollowFirstUse(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	var index Index
	var pairs Pairs
	var stored [][2]uint32
	numbers := map[[2]uint32]uint32{}
	for range 20000 {
		key := [2]uint32{r.Uint32N(700), r.Uint32N(10)}
		want, known := numbers[key]
		if !known {
			want = uint32(len(numbers))
			numbers[key], stored = want, append(stored, key)
		}
		// The hash leaves out half of the key, so that things collide.
		if got, added := index.Number(Hash(0).With(uint64(key[0])), func(n uint32) bool { return stored[n] == key }); got != want || added == known {
			t.Fatalf("Index gives %v the number %d (added: %v), want %d", key, got, added, want)
		}
		if got, added := pairs.Number(key[0], key[1]); got != want || added == known {
			t.Fatalf("Pairs gives %v the number %d (added: %v), want %d", key, got, added, want)
		}
	}
}
