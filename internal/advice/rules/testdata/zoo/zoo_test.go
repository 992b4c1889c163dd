package zoo

import (
	"bytes"
	"io"
	"log"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

var sink any

// BenchmarkRule runs a case of each rule. Those named Miss have a rule's shape and not its cost.
func BenchmarkRule(b *testing.B) {
	const n = 1000
	words, numbers, jobs, orders := make([]string, n), make([]int, n), make([]Job, n), make([]order, n)
	byWord, users, sizes := map[string]int{}, map[string]*user{}, map[string][2]int{"door": {2, 1}}
	for i := range n {
		words[i], numbers[i], jobs[i] = "word"+strconv.Itoa(i), n+i, Job{ID: i, Cost: i * 7919 % n}
		byWord[words[i]], users[words[i]] = i, &user{email: words[i]}
	}
	line, vertices, scratch := strings.Join(words[:50], ","), newVertices(n), make([]Job, n)
	data, headers, items, lock := []byte(line), http.Header{}, new(stack), new(private)
	file, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0)
	if err != nil {
		b.Fatal(err)
	}
	logged, sameAgain := &service{log.New(file, "", 0)}, slices.Clone(words)
	allowed := &gate{networks: []string{"2001:db8::/32", "192.168.0.0/16", "172.16.0.0/12", "10.0.0.0/8"}}
	titles := strings.Split(strings.ToUpper(line), ",")
	for name, work := range map[string]func(){
		"regexp-compile":       func() { validName("abc1") },
		"replacer-build":       func() { escapeText("<b>") },
		"template-parse":       func() { greet(io.Discard, "you") },
		"location-load":        func() { inParis(time.Time{}) },
		"hostname-lookup":      func() { origin() },
		"table-build":          func() { unitSize(words[0]) },
		"constant-header":      func() { markPlain(headers) },
		"string-concat-loop":   func() { joinWords(words) },
		"string-pieces":        func() { writeRow(io.Discard, line, line) },
		"simple-format":        func() { cacheKey(words[1], n) },
		"string-conversion":    func() { hasError(data) },
		"string-split":         func() { firstField(line) },
		"regexp-literal":       func() { isFatal("FATAL. disk") },
		"slice-growth":         func() { doubled(numbers) },
		"map-growth":           func() { positions(words) },
		"exact-growth":         func() { addAll(data) },
		"map-scan-key":         func() { valueOf(byWord, "none") },
		"map-scan-field":       func() { userByEmail(users, "none") },
		"slice-scan":           func() { common(words, words) },
		"byte-keys":            func() { commonest(line) },
		"dense-int-keys":       func() { totalCost(jobs) },
		"dense-pointer-keys":   func() { ranks(vertices) },
		"small-set":            func() { sink = newArticle(words[:3]) },
		"repeated-lookup":      func() { numbers[0] = area(sizes, "door") },
		"buffer-per-call":      func() { sink = checksum(readerOf(data)) },
		"object-per-element":   func() { particles(n) },
		"small-struct-pointer": func() { midpoint(&point{1, 2}, &point{3, 4}) },
		"interface-boxing":     func() { pushAll(items, numbers) },
		"cold-path-escape":     func() { lengthOf(numbers[1]-n+6, n) },
		"range-copy":           func() { numbers[0] = revenue(orders) },
		"large-argument":       func() { countLarge(orders) },
		"unbuffered-io":        func() { writeLines(file, words) },
		"hot-logging":          func() { logged.handle(n) },
		"channel-bottleneck":   func() { sumThroughChannel(n) },
		"reflection":           func() { sameWords(words, sameAgain) },
		"reflective-encoding":  func() { encodeJob(jobs[1]) },
		"interface-sort":       func() { copy(scratch, jobs); sortJobs(scratch) },
		"early-value":          func() { checkSize(words[1], n) },
		"invariant-call":       func() { numbers[0] = countWith(words, "word,word,word,word,word,word,word,word,7") },
		"repeated-open":        func() { sizeOfModule() },
		"discarded-error":      func() { parseDate("2024-05-06") },
		"big-numbers":          func() { sink = product(n, n) },
		"library-buffer":       func() { slurp(strings.NewReader(line)) },
		"regexp-parser":        func() { parseSetting(line) },
		"constant-error":       func() { sink = checkWord(words[1]) },
		"builder-growth":       func() { sink = hexOf(data) },
		"bytewise-copy":        func() { sink = dashed(line) },
		"repeated-call":        func() { isYes("Certainly, By All Means") },
		"repeated-parse":       func() { sink = allowed.admits("10.1.2.3", "2024-05-06") },
		"join-loop":            func() { sink = idList(numbers) },
		"scan-format":          func() { scannedPoint("12,34") },
		"needless-sort":        func() { sink = greatestKey(byWord) },
		"sort-key":             func() { byLowerCase(slices.Clone(titles)) },
		"general-math":         func() { sink = simpleMath(float64(numbers[1]), 7, n) },
		"case-copy":            func() { isBearer("Bearer " + line) },
		"constant-map": func() {
			for _, r := range line {
				numbers[0] = numeral(r)
			}
		},
		"slice-per-row": func() { sink = evenRows(n, 8) },
		"unsized-slice": func() {
			var l tokenList
			for range n {
				l.add(line, n)
			}
		},
		"Miss": func() { largeSet(words); writeLinesAnywhere(io.Discard, words); lock.add() },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				work()
			}
		})
	}
	b.Run("contended-lock", func(b *testing.B) {
		var s sums
		block := make([]byte, 64<<10)
		b.SetParallelism(8)
		b.RunParallel(func(pb *testing.PB) {
			for pb.Next() {
				s.update(block)
			}
		})
	})
}

//go:noinline
func readerOf(data []byte) io.Reader { return bytes.NewReader(data) }

func addAll(data []byte) {
	var j journal
	for range 100 {
		j.add(data)
	}
}
