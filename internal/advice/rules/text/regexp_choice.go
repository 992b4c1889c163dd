package text

import (
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"
)

const mostChoices = 32

// choiceFunction returns the source of a function that matches a pattern such as ^(GET|HEAD)$ or \.(png|jpe?g)$,
// which stands for a few fixed texts.
func choiceFunction(source string) (_ string, ok bool) {
	p, parts := readAnchors(source)
	texts := textsOf(&syntax.Regexp{Op: syntax.OpConcat, Sub: parts})
	if len(parts) == 0 || texts == nil {
		return "", false
	}
	var choices []string
	for _, text := range texts {
		choice := quoted(text)
		if !p.atStart || !p.atEnd {
			choice = p.function("MatchString") + "(s, " + choice + ")"
		}
		if !slices.Contains(choices, choice) {
			choices = append(choices, choice)
		}
	}
	if p.atStart && p.atEnd {
		return matcher(source, "switch s {\ncase "+strings.Join(choices, ", ")+":\nreturn true\n}\nreturn false"), true
	}
	const most = 8 // as each is a search of its own
	return matcher(source, "return "+strings.Join(choices, " ||\n")), len(choices) <= most
}

// textsOf lists all that a pattern matches, or returns nil if that is too much, or depends on what is around it.
func textsOf(re *syntax.Regexp) (texts []string) {
	switch re.Op {
	case syntax.OpEmptyMatch:
		texts = []string{""}
	case syntax.OpLiteral:
		if re.Flags&syntax.FoldCase == 0 {
			texts = []string{string(re.Rune)}
		}
	case syntax.OpCharClass:
		for bounds := range slices.Chunk(re.Rune, 2) {
			for r := bounds[0]; r <= bounds[1] && len(texts) <= mostChoices; r++ {
				texts = append(texts, string(r))
			}
		}
	case syntax.OpCapture:
		texts = textsOf(re.Sub[0])
	case syntax.OpQuest:
		either := []*syntax.Regexp{{Op: syntax.OpEmptyMatch}, re.Sub[0]}
		texts = textsOf(&syntax.Regexp{Op: syntax.OpAlternate, Sub: either})
	case syntax.OpAlternate:
		for _, choice := range re.Sub {
			more := textsOf(choice)
			if more == nil {
				return nil
			}
			texts = append(texts, more...)
		}
	case syntax.OpConcat:
		texts = []string{""}
		for _, part := range re.Sub {
			if texts = crossed(texts, textsOf(part)); len(texts) > mostChoices {
				return nil
			}
		}
	default:
	}
	// U+FFFD stands for every byte that is not UTF-8.
	isUnsure := func(text string) bool { return strings.ContainsRune(text, utf8.RuneError) }
	if len(texts) > mostChoices || slices.ContainsFunc(texts, isUnsure) {
		return nil
	}
	return texts
}

// crossed returns each start with each end.
func crossed(starts, ends []string) (texts []string) {
	for _, start := range starts {
		for _, end := range ends {
			texts = append(texts, start+end)
		}
	}
	return texts
}
