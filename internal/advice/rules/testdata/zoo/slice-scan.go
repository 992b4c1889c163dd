package zoo

import "slices"

func common(a, b []string) (n int) {
	for _, word := range a {
		if slices.Contains(b, word) { // want
			n++
		}
	}
	return n
}

type directory struct{ users []user }

func (d *directory) find(email string) int {
	for i := 0; i < len(d.users); i++ { // want
		if d.users[i].email == email {
			return i
		}
	}
	return -1
}

func searchedOnce(words []string, word string) bool { return slices.Contains(words, word) }

func (j *journal) index(b byte) int {
	for i, c := range j.data {
		if c == b {
			return i
		}
	}
	return -1
}
