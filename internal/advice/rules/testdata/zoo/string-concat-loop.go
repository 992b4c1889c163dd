package zoo

type text string

func joinWords(words []string) (all text) {
	for _, word := range words {
		all += text(word) // want
	}
	return all
}

func reverseWords(words []string) string {
	all := ""
	for _, word := range words {
		all = word + " " + all // want
	}
	return all
}

func extended(s, word string) string { return s + "," + word }

func joinThroughHelper(words []string) (all string) {
	for _, word := range words {
		all = extended(all, word) // want
	}
	return all
}

func joinInClosure(each func(func(string))) (all string) {
	each(func(word string) { all += word }) // want
	return all
}

func startsAgain(words []string) (n int) {
	for _, word := range words {
		line := "> "
		line += word
		n += len(line)
	}
	return n
}

func addsNumbers(numbers []int) (sum int) {
	for _, n := range numbers {
		sum += n
	}
	return sum
}
