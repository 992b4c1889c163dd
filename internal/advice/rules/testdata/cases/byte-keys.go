package cases

func IsAnagram(a, b string) bool {
	counts := make(map[byte]int)
	for i := 0; i < len(a); i++ {
		counts[a[i]]++
	}
	for i := 0; i < len(b); i++ {
		if counts[b[i]]--; counts[b[i]] < 0 {
			return false
		}
	}
	return len(a) == len(b)
}

func LongestRun(s string) (longest int) {
	last := map[int]int{}
	start := 0
	for i := 0; i < len(s); i++ {
		c := int(s[i])
		if j, ok := last[c]; ok && j >= start {
			start = j + 1
		}
		last[c] = i // 0 is a position too
		if i-start+1 > longest {
			longest = i - start + 1
		}
	}
	return longest
}

func Unpaired(data []byte) (n, sum int) {
	odd := map[byte]struct{}{}
	for _, b := range data {
		if _, ok := odd[b]; ok {
			delete(odd, b)
		} else {
			odd[b] = struct{}{}
		}
	}
	for b := range odd {
		sum += int(b)
	}
	return len(odd), sum
}

func Balance(a, b []byte) (keys, weighted int) {
	balance := map[byte]int{}
	for _, c := range a {
		balance[c] += 2
	}
	for _, c := range b {
		balance[c] -= 2
	}
	for c, n := range balance {
		keys, weighted = keys+1, weighted+int(c)*n
	}
	return keys, weighted
}

func MissRunes(s string) int {
	counts := map[rune]int{}
	for _, r := range s {
		counts[r]++
	}
	return counts['世']
}

func MissHandedOut(data []byte) map[byte]int {
	counts := map[byte]int{}
	for _, b := range data {
		counts[b]++
	}
	return counts
}

func MissRecursive(s string) int {
	seen := map[byte]int{}
	if s == "" {
		return 0
	}
	seen[s[0]]++
	return MissRecursive(s[1:]) + len(seen)
}

func Places(s string) []int {
	places := map[byte][]int{}
	for i := 0; i < len(s); i++ {
		places[s[i]] = append(places[s[i]], i)
	}
	return places['a']
}

type weigher interface{ weight(string) int }

type link struct{ next weigher }

func (l link) weight(s string) int { return missWeight(s, l.next) }

func missWeight(s string, next weigher) int {
	seen := map[byte]string{}
	for i := 0; i < len(s); i++ {
		seen[s[i]] = s
	}
	return len(seen) + next.weight(s)
}

func MissTwoIndexes(s, t string, i int) int {
	to := map[byte]byte{}
	to[s[i]] = t[i+1]
	return len(to)
}
