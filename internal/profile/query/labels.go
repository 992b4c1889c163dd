package query

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/sys/unit"
)

// findLabelUnits takes the first unit given for each key. A key that never has
// one is its own unit, which is right for Go's "bytes".
func (v *View) findLabelUnits() {
	v.LabelUnits = map[string]string{}
	conflicts := map[string]bool{}
	for _, set := range v.LabelSets {
		for _, label := range set {
			if !label.Numeric {
				continue
			}
			first := v.LabelUnits[label.Key]
			if first == "" {
				v.LabelUnits[label.Key] = label.Unit
			} else if label.Unit != "" && label.Unit != first && !conflicts[label.Key] {
				conflicts[label.Key] = true
				v.warn("the label %s comes in both %s and %s; all its values are read as %[2]s", label.Key, first, label.Unit)
			}
		}
	}
	for key, given := range v.LabelUnits {
		switch {
		case given != "":
		case key == "alignment" || key == "request":
			v.LabelUnits[key] = "bytes"
		default:
			v.LabelUnits[key] = key
		}
	}
}

func (v *View) filterByLabel() error {
	for _, filter := range []struct {
		option, expression string
		keep               bool
	}{{"tagfocus", v.Options.TagFocus, true}, {"tagignore", v.Options.TagIgnore, false}} {
		if filter.expression == "" {
			continue
		}
		match, err := v.labelMatcher(filter.option, filter.expression)
		if err != nil {
			return err
		}
		matches := make([]bool, len(v.LabelSets))
		for id, set := range v.LabelSets {
			matches[id] = match(set)
		}
		if !slices.Contains(matches, true) {
			v.warn("%s=%s matches no sample; %s", filter.option, filter.expression, v.labelsAtHand())
		}
		if v.decided.unwanted == nil {
			v.decided.unwanted = make([]bool, len(v.LabelSets))
		}
		unwanted := v.decided.unwanted
		for id, matched := range matches {
			unwanted[id] = unwanted[id] || matched != filter.keep
		}
		v.edit()
		v.Samples = v.Samples.Filter(func(i int) bool { return !unwanted[v.Samples.Labels(i)] })
	}
	return nil
}

// labelsAtHand says what a filter that found nothing could have gone by.
func (v *View) labelsAtHand() string {
	const elsewhere = "; Go keeps the labels of pprof.Do only in CPU and goroutine profiles"
	hasLabels := slices.ContainsFunc(v.LabelSets, func(set profile.LabelSet) bool {
		return slices.ContainsFunc(set, func(l profile.Label) bool {
			return l.Key != "bytes" && !(profile.LabelSet{l}).IsBase()
		})
	})
	switch {
	case hasLabels:
		return "the report tags lists the labels"
	case v.TypeIndex("alloc_space") >= 0 || v.TypeIndex("inuse_space") >= 0:
		return "a heap profile has no such labels, only the size of its objects as bytes" + elsewhere
	case v.TypeIndex("delay") >= 0:
		return "a block or mutex profile has no labels" + elsewhere
	}
	return "the profile has no such labels"
}

// labelMatcher reads [KEY=]RANGE or [KEY=]REGEXP[,REGEXP...]. With a key, one of
// the regexps must match that label's text. Without, each of them must match
// some label, written as key:text.
func (v *View) labelMatcher(option, expression string) (func(profile.LabelSet) bool, error) {
	key, value, hasKey := strings.Cut(expression, "=")
	if !hasKey {
		key, value = "", expression
	}
	if bounds, ok := parseRange(value); ok {
		return func(set profile.LabelSet) bool {
			return slices.ContainsFunc(set, func(l profile.Label) bool {
				return l.Numeric && (key == "" || l.Key == key) && bounds.holds(l.Number, v.LabelUnits[l.Key])
			})
		}, nil
	}

	var patterns []*regexp.Regexp
	for pattern := range strings.SplitSeq(value, ",") {
		re, err := compile(option, cmp.Or(pattern, "^")) // an empty pattern matches all
		if err != nil {
			return nil, err
		}
		patterns = append(patterns, re)
	}
	return func(set profile.LabelSet) bool {
		matched := 0
		for _, re := range patterns {
			if slices.ContainsFunc(set, func(l profile.Label) bool {
				if key == "" {
					return !l.Numeric && re.MatchString(l.Key+":"+l.Text)
				}
				return !l.Numeric && l.Key == key && re.MatchString(l.Text)
			}) {
				matched++
			}
		}
		return matched == len(patterns) || key != "" && matched > 0
	}, nil
}

// A numberRange is N, N:, :N or N:M, where each number may have a unit.
type numberRange struct {
	low, high       float64
	hasLow, hasHigh bool
	symbol          string // the unit of both ends
}

func parseRange(text string) (r numberRange, ok bool) {
	low, high, isRange := strings.Cut(text, ":")
	if !isRange {
		high = low
	}
	r.hasLow, r.hasHigh = low != "", high != ""
	if !r.hasLow {
		low = high
	} else if !r.hasHigh {
		high = low
	}
	lowNumber, lowUnit, lowOK := parseQuantity(low)
	highNumber, highUnit, highOK := parseQuantity(high)
	var highSymbol string
	r.low, r.symbol = unit.Convert(lowNumber, lowUnit, lowUnit)
	r.high, highSymbol = unit.Convert(highNumber, highUnit, r.symbol)
	return r, lowOK && highOK && highSymbol == r.symbol
}

func parseQuantity(text string) (number int64, unitName string, ok bool) {
	digits := strings.TrimRightFunc(text, func(r rune) bool { return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' })
	number, err := strconv.ParseInt(digits, 10, 64)
	return number, text[len(digits):], err == nil
}

func (r numberRange) holds(number int64, unitName string) bool {
	value, symbol := unit.Convert(number, unitName, r.symbol)
	return symbol == r.symbol && (!r.hasLow || value >= r.low) && (!r.hasHigh || value <= r.high)
}

func (v *View) hideLabels() error {
	show, showErr := compile("tagshow", v.Options.TagShow)
	hide, hideErr := compile("taghide", v.Options.TagHide)
	if err := errors.Join(showErr, hideErr); err != nil || show == nil && hide == nil {
		return err
	}
	var anyShown, anyHidden bool
	atHand := v.labelsAtHand()
	v.Profile = v.MapLabels(func(set profile.LabelSet) profile.LabelSet {
		return set.Without(func(l profile.Label) bool {
			shown, hidden := show == nil || show.MatchString(l.Key), hide != nil && hide.MatchString(l.Key)
			anyShown, anyHidden = anyShown || shown, anyHidden || hidden
			return hidden || !shown
		})
	})
	if show != nil && !anyShown {
		v.warn("tagshow=%s matches no label's key; %s", show, atHand)
	}
	if hide != nil && !anyHidden {
		v.warn("taghide=%s matches no label's key; %s", hide, atHand)
	}
	return nil
}
