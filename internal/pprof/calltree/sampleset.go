package calltree

import (
	"iter"
	"math/bits"
)

// A sampleSet has a bit for each sample. Its members are numbered, so that a
// narrow filter needs sums only for the few samples that it keeps.
type sampleSet []sampleWord

type sampleWord struct {
	bits   uint64
	before int // how many members the earlier words have
}

func newSampleSet(samples int) sampleSet { return make(sampleSet, samples/64+1) }

// put adds or removes a span of samples.
func (s sampleSet) put(samples span, isMember bool) {
	for i := samples.start; i < samples.end; {
		count := min(64-i%64, samples.end-i)
		if mask := ^uint64(0) >> (64 - count) << (i % 64); isMember {
			s[i/64].bits |= mask
		} else {
			s[i/64].bits &^= mask
		}
		i += count
	}
}

func (s sampleSet) removeWhere(isUnwanted func(sample int) bool) {
	for _, i := range s.all() {
		if isUnwanted(i) {
			s[i/64].bits &^= 1 << (i % 64)
		}
	}
}

// number ends the changes to the set, and returns its size.
func (s sampleSet) number() (count int) {
	for i := range s {
		s[i].before, count = count, count+bits.OnesCount64(s[i].bits)
	}
	return count
}

// rank returns how many members come before a sample.
func (s sampleSet) rank(sample uint32) int {
	word := &s[sample/64]
	return word.before + bits.OnesCount64(word.bits&(1<<(sample%64)-1))
}

// all yields the rank of each member, and the member.
func (s sampleSet) all() iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		rank := 0
		for i, word := range s {
			for rest := word.bits; rest != 0; rest, rank = rest&(rest-1), rank+1 {
				if !yield(rank, i*64+bits.TrailingZeros64(rest)) {
					return
				}
			}
		}
	}
}
