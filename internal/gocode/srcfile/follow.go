package srcfile

import "strings"

// Follow returns where each line of old is in now, by its number. A line that was changed or
// removed has no entry. Lines are looked for only within their own function, which may have
// moved, so now can also be another file that has that function.
func Follow(old, now *File) map[int]int {
	moved := map[int]int{}
	theirs := now.sections()
	for name, lines := range old.sections() {
		for from, to := range matchLines(old.texts(lines), now.texts(theirs[name])) {
			moved[lines[from]] = theirs[name][to]
		}
	}
	return moved
}

// sections lists the lines of each declared function, and under "" all others.
func (f *File) sections() map[string][]int {
	owners := make([]string, len(f.Lines)+1)
	if o := f.outline(); o != nil {
		for name, extents := range o.declared {
			for _, e := range extents {
				for line := e.first; line <= min(e.last, len(f.Lines)); line++ {
					owners[line] = max(owners[line], name) // two can share a line
				}
			}
		}
	}
	sections := map[string][]int{}
	for line := 1; line <= len(f.Lines); line++ {
		sections[owners[line]] = append(sections[owners[line]], line)
	}
	return sections
}

func (f *File) texts(lines []int) (texts []string) {
	for _, line := range lines {
		texts = append(texts, f.Code(line, line))
	}
	return texts
}

// Code returns some lines without what a reformatting or a remark would change.
func (f *File) Code(first, last int) string {
	var words []string
	for _, line := range f.Lines[min(max(first, 1)-1, len(f.Lines)):min(max(last, first-1, 0), len(f.Lines))] {
		if code, remark, _ := strings.Cut(line, " //"); strings.Count(code, `"`)%2 == 0 && !strings.Contains(code+remark, "`") {
			line = code
		}
		words = append(words, strings.Fields(line)...)
	}
	return strings.Join(words, " ")
}

// matchLines pairs equal lines by position, after Heckel (1978): first those that each side
// has once, then their equal neighbours, and last those of which each side has as many left.
// Unlike a longest common subsequence, that follows a line that was moved out of its loop.
func matchLines(old, now []string) map[int]int {
	pairs, taken := map[int]int{}, map[int]bool{}
	pair := func(i, j int) bool {
		_, isPaired := pairs[i]
		if i < 0 || j < 0 || i >= len(old) || j >= len(now) || isPaired || taken[j] || old[i] != now[j] {
			return false
		}
		pairs[i], taken[j] = j, true
		return true
	}
	extend := func(i, j, step int) {
		for pair(i+step, j+step) {
			i, j = i+step, j+step
		}
	}
	pairRest := func(most int) {
		ours, theirs := map[string][]int{}, map[string][]int{}
		for i, text := range old {
			if _, isPaired := pairs[i]; !isPaired {
				ours[text] = append(ours[text], i)
			}
		}
		for j, text := range now {
			if !taken[j] {
				theirs[text] = append(theirs[text], j)
			}
		}
		for text, list := range ours {
			for k := 0; k < len(list) && len(list) <= most && len(list) == len(theirs[text]); k++ {
				pair(list[k], theirs[text][k])
			}
		}
	}
	pairRest(1)
	extend(-1, -1, 1)
	extend(len(old), len(now), -1)
	for _, step := range []int{1, -1} {
		for i := range old {
			if j, isPaired := pairs[i]; isPaired {
				extend(i, j, step)
			}
		}
	}
	pairRest(len(old))
	return pairs
}
