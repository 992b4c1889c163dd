package clickhouse

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"example.com/hotpath/internal/data/store/snapshot"
)

// quote writes a text as a literal. Version 18.16 has no query parameters, so every
// byte that could mean something to a parser is written as a number.
func quote(text string) string {
	var literal strings.Builder
	literal.WriteByte('\'')
	for _, b := range []byte(text) {
		if 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z' || '0' <= b && b <= '9' {
			literal.WriteByte(b)
		} else {
			fmt.Fprintf(&literal, `\x%02x`, b)
		}
	}
	return literal.String() + "'"
}

// list writes items with commas between.
func list[T any](items []T, write func(T) string) string {
	words := make([]string, len(items))
	for i, item := range items {
		words[i] = write(item)
	}
	return strings.Join(words, ",")
}

func decimal[T int64 | uint64](n T) string { return fmt.Sprint(n) }

// A day is a value of type Date. We work it out in UTC, so the server's time zone plays no part.
type day uint16

func dayOf(t time.Time) day {
	const last = 49000 // version 18.16 knows dates up to 2105

	return day(min(max(t.Unix()/(24*60*60), 1), last))
}

func (d day) time() time.Time { return time.Unix(int64(d)*24*60*60, 0).UTC() }

// month returns the first day of the month.
func (d day) month() day { return dayOf(d.time().AddDate(0, 0, 1-d.time().Day())) }

func (d day) String() string { return "toDate('" + d.time().Format(time.DateOnly) + "')" }

// nanos is UnixNano for any time that a user can type.
func nanos(t time.Time) int64 { return int64(min(max(t.Sub(time.Unix(0, 0)), 0), math.MaxInt64)) }

// where is a filter as conditions on the snapshots. It is snapshot.Filter.Matches in SQL.
func where(f snapshot.Filter) string {
	conditions := []string{"1"}
	if f.Service != "" {
		conditions = append(conditions, "service = "+quote(f.Service))
	}
	if !f.From.IsZero() {
		conditions = append(conditions, fmt.Sprintf("day >= %v AND nanos >= %d", dayOf(f.From), nanos(f.From)))
	}
	if !f.To.IsZero() {
		conditions = append(conditions, fmt.Sprintf("day <= %v AND nanos < %d", dayOf(f.To), nanos(f.To)))
	}
	for _, key := range slices.Sorted(maps.Keys(f.Labels)) {
		values := list(f.Labels[key], quote)
		condition := fmt.Sprintf("has(label_keys, %[1]s) AND label_values[indexOf(label_keys, %[1]s)] IN (%[2]s)",
			quote(key), values)
		if key == snapshot.InstanceLabel {
			condition += " OR instance IN (" + values + ")"
		}
		conditions = append(conditions, "("+condition+")")
	}
	return strings.Join(conditions, " AND ")
}
