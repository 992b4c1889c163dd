package input

import (
	"math"
	"reflect"
	"slices"
	"unicode/utf8"

	"example.com/hotpath/internal/verify/behave/wire"
)

// A shrinker holds the smallest case so far.
type shrinker struct {
	*Model
	best     wire.Case
	keeps    func(wire.Case) bool
	improved bool
}

// Shrink returns a small case for which keeps is still true. To end it early, let keeps return false.
func (m *Model) Shrink(c wire.Case, keeps func(wire.Case) bool) wire.Case {
	s := shrinker{Model: m, best: c, keeps: keeps, improved: true}
	for s.improved {
		s.improved = false
		cut(len(s.best), 1, func(from, to int) bool {
			n := len(s.best) // dependents may have gone too
			return from < n && s.adopt(withoutDependents(slices.Delete(slices.Clone(s.best), from, min(to, n))))
		})
		s.best = s.best.Clone()
		s.renameTexts()
		s.trimTexts()
		for position, step := range s.best {
			for i := range step.Args {
				s.value(&step.Args[i], position)
			}
		}
	}
	return s.best
}

func (s *shrinker) adopt(c wire.Case) bool {
	if len(c) == 0 || len(c) >= len(s.best) || !s.keeps(c) {
		return false
	}
	s.best, s.improved = c, true
	return true
}

// renameTexts shortens a text wherever it occurs, as a key has to stay the same as itself.
func (s *shrinker) renameTexts() {
	var texts []string
	counts := map[string]int{}
	s.best.Walk(func(v *wire.Value) {
		if counts[v.Text]++; v.Form == wire.Text && counts[v.Text] == 2 && len(v.Text) > 1 {
			texts = append(texts, v.Text)
		}
	})
	for i, text := range texts[:min(len(texts), 20)] {
		renamed := s.best.Clone()
		renamed.Walk(func(v *wire.Value) {
			if v.Form == wire.Text && v.Text == text {
				v.Text = string(rune('z' - i))
			}
		})
		if s.keeps(renamed) {
			s.best, s.improved = renamed, true
		}
	}
}

// trimTexts cuts as much from the ends of two texts at once, as they may have to stay alike.
func (s *shrinker) trimTexts() {
	for _, trim := range []func(text string, n int) string{
		func(text string, n int) string { return text[n:] },
		func(text string, n int) string { return text[:len(text)-n] },
	} {
		for n := longestText; n > 0; {
			trimmed, count := s.best.Clone(), 0
			trimmed.Walk(func(v *wire.Value) {
				if v.Form == wire.Text && len(v.Text) > n {
					v.Text, count = trim(v.Text, n), count+1
				}
			})
			if count == 2 && s.keeps(trimmed) {
				s.best, s.improved = trimmed, true
			} else {
				n /= 2
			}
		}
	}
}

// withoutDependents drops the steps that refer to one that is gone.
func withoutDependents(c wire.Case) wire.Case {
	defined := map[int]bool{}
	return slices.DeleteFunc(c, func(step wire.Step) bool {
		dangles := wire.Case{step}.Has(func(v *wire.Value) bool { return v.Form == wire.Ref && !defined[int(v.Bits)] })
		defined[step.ID] = !dangles
		return dangles
	})
}

// cut tries to remove ever smaller ranges of n things, in multiples of unit. It goes from
// the end, so that a removal does not move what is yet to be tried.
func cut(n, unit int, remove func(from, to int) bool) {
	for size := n / unit; size > 0; size /= 2 {
		for to := n; to > 0; to -= size * unit {
			if from := max(to-size*unit, 0); remove(from, to) {
				n -= to - from
			}
		}
	}
}

// try puts a simpler value in place of one of the best case, if that keeps the case's point.
func (s *shrinker) try(v *wire.Value, change func(*wire.Value)) bool {
	before := *v
	if change(v); reflect.DeepEqual(before, *v) || !s.keeps(s.best) {
		*v = before
		return false
	}
	s.improved = true
	return true
}

func (s *shrinker) value(v *wire.Value, position int) {
	t := s.Types[v.Type]
	if v.Form == wire.Text || v.Form == wire.List {
		_ = s.try(v, func(v *wire.Value) { v.Index = 0 }) || s.try(v, func(v *wire.Value) { v.Index = min(v.Index, 1) })
	}
	switch v.Form {
	case wire.Number:
		s.number(v, t)
	case wire.Text:
		s.text(v)
	case wire.List, wire.Map, wire.Struct, wire.Func:
		unit := 1
		if v.Form == wire.Map {
			unit = 2
		}
		const long = 64
		if v.Form == wire.List && len(v.Elems) > long && hasPlainZero(s.Types[t.Elem]) {
			s.try(v, func(v *wire.Value) { v.Elems = slices.Repeat([]wire.Value{{Type: t.Elem}}, len(v.Elems)) })
		}
		cut(len(v.Elems), unit, func(from, to int) bool {
			isLastRow := v.Form == wire.Func && to-from == len(v.Elems)
			isFutile := len(v.Elems)-to > long*(to-from) // to go through a long list one by one
			return !isLastRow && !isFutile && s.try(v, func(v *wire.Value) {
				v.Elems = slices.Delete(slices.Clone(v.Elems), from, to)
			})
		})
	case wire.Ref: // skip a link in a chain of calls
		if source := s.best[s.best.Source(v, position)]; source.Op == wire.Call && len(source.Args) > 0 {
			if first := source.Args[0]; first.Form == wire.Ref && s.Base(first.Type) == s.Base(v.Type) {
				s.try(v, func(v *wire.Value) { v.Bits, v.Index = first.Bits, first.Index })
			}
		}
	}
	for i := range v.Elems {
		if v.Form != wire.Func {
			s.value(&v.Elems[i], position)
		}
	}
}

func hasPlainZero(t *wire.Type) bool {
	return t.Kind <= reflect.Complex128 || t.Kind == reflect.String || t.Kind == reflect.Struct
}

func (s *shrinker) number(v *wire.Value, t *wire.Type) {
	set := func(bits uint64) bool { return s.try(v, func(v *wire.Value) { v.Bits = bits }) }
	if t.Kind >= reflect.Float32 {
		x := math.Float64frombits(v.Bits)
		for _, simpler := range []float64{0, 1, -1, 2, 0.5, 0.1, math.Round(x), math.Round(x*10) / 10} {
			if bits := math.Float64bits(simpler); bits == v.Bits || set(bits) {
				return
			}
		}
		return
	}
	if v.Bits == 0 || set(0) || t.Kind == reflect.Bool {
		return
	}
	// Bisect between 0, which loses the point, and the number.
	lost, kept, sign := uint64(0), v.Bits<<(64-t.Bits)>>(64-t.Bits), uint64(1)
	if signed := int64(v.Bits) << (64 - t.Bits) >> (64 - t.Bits); t.Kind < reflect.Uint && signed < 0 {
		kept, sign = uint64(-signed), math.MaxUint64
	}
	for next := uint64(1); next < kept; next = lost + (kept-lost+1)/2 {
		if set(sign * next) {
			kept = next
		} else {
			lost = next
		}
	}
}

func (s *shrinker) text(v *wire.Value) {
	set := func(text string) bool {
		return (utf8.ValidString(text) || !utf8.ValidString(v.Text)) && s.try(v, func(v *wire.Value) { v.Text = text })
	}
	const longest = 200 // to go through letter by letter
	cut(len(v.Text), 1, func(from, to int) bool {
		return (len(v.Text) < longest || to-from > len(v.Text)/longest) && set(v.Text[:from]+v.Text[to:])
	})
	if len(v.Text) >= longest {
		set(string(slices.Repeat([]byte("a"), len(v.Text))))
		return
	}
	for i := 0; i < len(v.Text); {
		_, size := utf8.DecodeRuneInString(v.Text[i:])
		isPlain := v.Text[i] >= 'a' && v.Text[i] <= 'z'
		if !set(v.Text[:i]+v.Text[i+size:]) && (isPlain || !set(v.Text[:i]+"a"+v.Text[i+size:])) {
			i += size
		}
	}
}
