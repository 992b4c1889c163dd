package clickhouse

// The tests against a server are those of package store.

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestRowsRoundTripAndACutIsAnError(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		number := rapid.Int64().Draw(t, "number")
		texts := append(rapid.SliceOf(rapid.String()).Draw(t, "texts"), strings.Repeat("x", rapid.IntRange(0, 10_000).Draw(t, "length")))
		var r rows
		r.int64(number)
		array(&r, texts, r.text)

		var gotNumber int64
		var gotTexts []string
		read := func(s *scanner) { gotNumber, gotTexts = s.int64(), scanArray(s, s.text) }
		if err := scanRows(bytes.NewReader(r), read); err != nil || gotNumber != number || !slices.Equal(gotTexts, texts) {
			t.Fatalf("got %d, %q, %v", gotNumber, gotTexts, err)
		}
		if cut := rapid.IntRange(1, len(r)-1).Draw(t, "cut"); scanRows(bytes.NewReader(r[:cut]), read) == nil {
			t.Fatalf("%d bytes of %d were taken for a row", cut, len(r))
		}
	})
}

func FuzzRows(f *testing.F) {
	f.Add([]byte("12345678\x02\x01a\x02bc\x0112345678"))
	f.Add([]byte("12345678\xff\xff\xff\xff\xff\xff\xff\xff\x7f"))
	f.Fuzz(func(t *testing.T, answer []byte) {
		taken := 0
		err := scanRows(bytes.NewReader(answer), func(s *scanner) {
			s.float64()
			taken += len(strings.Join(scanArray(s, s.text), ""))
			var numbers []uint64
			scanField(s, &numbers, func(n *uint64) { *n = s.uint64() })
			taken += len(numbers)
		})
		if taken > len(answer) {
			t.Fatalf("%d bytes gave %d things, and %v", len(answer), taken, err)
		}
	})
}
