// Package rules knows the common reasons for which Go code is slow. Each rule has a file.
//
// A rule reads only the source. For each place that has its shape, it says which
// samples of a profile that would explain, and what to say once those are
// added up. Whoever has the profile does the measuring.
package rules

import (
	"errors"
	"go/ast"
	"slices"

	"example.com/hotpath/internal/code"
)

// A Rule is one reason for being slow.
type Rule struct {
	Name    string
	Summary string
	Doc     string // paragraphs, and examples indented by a tab
	// Cause is the kind of work, where the frames of a profile would not show it.
	Cause string

	find func(*pass) // nil for a rule that needs no source
}

// A Family is the rules of one topic.
type Family struct {
	Title string
	Rules []Rule
}

// Families lists the rules as the manual does.
func Families() []Family {
	return []Family{
		{"Work that could be done once", []Rule{regexpCompile(), replacerBuild(), templateParse(), locationLoad(), hostnameLookup(), tableBuild(), constantHeader()}},
		{"Strings", []Rule{stringConcatLoop(), stringPieces(), simpleFormat(), stringConversion(), stringSplit(), regexpLiteral()}},
		{"Growth", []Rule{sliceGrowth(), mapGrowth(), exactGrowth()}},
		{"Maps and searches", []Rule{mapScanKey(), mapScanField(), sliceScan(), byteKeys(), denseIntKeys(), densePointerKeys(), smallSet(), repeatedLookup()}},
		{"Allocation", []Rule{bufferPerCall(), objectPerElement(), smallStructPointer(), interfaceBoxing(), coldPathEscape()}},
		{"Copies", []Rule{rangeCopy(), largeArgument()}},
		{"Input and output", []Rule{unbufferedIO(), hotLogging()}},
		{"Contention", []Rule{contendedLock(), channelBottleneck()}},
		{"Reflection", []Rule{reflection(), reflectiveEncoding(), interfaceSort()}},
		{"The whole program", []Rule{gcPressure(), goroutinePileup()}},
		{"Leaks", []Rule{heapGrowth(), goroutineGrowth()}},
	}
}

// byPrecedence lists the rules that read source. A sample that several explain goes to
// the first: the one whose change makes the others moot, or else the more specific.
func byPrecedence() []Rule {
	return []Rule{
		hotLogging(), unbufferedIO(),
		regexpCompile(), replacerBuild(), templateParse(), locationLoad(), hostnameLookup(), tableBuild(), constantHeader(), regexpLiteral(),
		mapScanKey(), mapScanField(), sliceScan(), contendedLock(), channelBottleneck(),
		coldPathEscape(), stringSplit(), stringConcatLoop(), simpleFormat(), stringPieces(),
		reflectiveEncoding(), reflection(), interfaceSort(),
		byteKeys(), smallSet(), densePointerKeys(), denseIntKeys(), exactGrowth(), mapGrowth(), repeatedLookup(),
		objectPerElement(), smallStructPointer(), interfaceBoxing(), stringConversion(), sliceGrowth(), bufferPerCall(),
		rangeCopy(), largeArgument(),
	}
}

// Lookup returns the rule of a name.
func Lookup(name string) (Rule, bool) {
	for _, family := range Families() {
		if i := slices.IndexFunc(family.Rules, func(r Rule) bool { return r.Name == name }); i >= 0 {
			return family.Rules[i], true
		}
	}
	return Rule{}, false
}

// A Span is some lines of a file.
type Span struct {
	File        string
	First, Last int
}

// Has reports whether a line is in the span.
func (s Span) Has(file string, line int) bool {
	return file == s.File && s.First <= line && line <= s.Last
}

// LongestSpan is how many lines a finding may point at.
const LongestSpan = 15

// A Match is a place that has the shape of a rule.
type Match struct {
	Rule       Rule
	Precedence int      // the lowest takes a sample that several claim
	Node       ast.Node // where a rewrite starts
	// At is the code to change, in Function. Without it, that is the costliest line claimed.
	At       Span
	Function string
	// Matches of one rule with the same Group, if it is not nil, are one finding.
	Group  any
	Claims []Claim
	// Judge puts the measurement into words, or says that it does not bear the rule out.
	Judge func(Measured) (Words, bool)
}

// Words is what a rule has to say.
type Words struct{ Why, Advice string }

// Find applies the rules to the functions that isHot accepts, and to those that they call.
// If a rule fails, the matches of the others come with the error.
func Find(program *code.Program, isHot func(Span) bool) ([]Match, error) {
	var p *pass
	err := code.Guard("following the maps", func() { p = newPass(program, isHot) })
	if err != nil {
		return nil, err
	}
	for i, rule := range byPrecedence() {
		p.rule, p.precedence = rule, 2*i // leaves a rule room to put one match before its others
		err = errors.Join(err, code.Guard("the rule "+rule.Name, func() { rule.find(p) }))
	}
	return p.matches, err
}
