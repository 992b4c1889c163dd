// Package rules lists the common reasons for which Go code is slow. Each family has a
// package, in which a rule has one file, and its rewrite another beside it.
package rules

import (
	"slices"

	"example.com/hotpath/internal/advice/rule"
	"example.com/hotpath/internal/advice/rules/alloc"
	"example.com/hotpath/internal/advice/rules/compute"
	"example.com/hotpath/internal/advice/rules/contention"
	"example.com/hotpath/internal/advice/rules/copies"
	"example.com/hotpath/internal/advice/rules/growth"
	"example.com/hotpath/internal/advice/rules/lookup"
	"example.com/hotpath/internal/advice/rules/once"
	"example.com/hotpath/internal/advice/rules/process"
	"example.com/hotpath/internal/advice/rules/reflection"
	"example.com/hotpath/internal/advice/rules/stream"
	"example.com/hotpath/internal/advice/rules/text"
	"example.com/hotpath/internal/advice/rules/waiting"
	"example.com/hotpath/internal/gocode/facts"
)

// All lists the rules. A sample that several explain goes to the first: the one
// whose change makes the others needless, or else the more specific.
func All() []rule.Rule {
	return append([]rule.Rule{
		alloc.EarlyValue(),
		stream.HotLogging(),
		stream.Unbuffered(),
		once.RegexpCompile(),
		once.ReplacerBuild(),
		once.TemplateParse(),
		once.LocationLoad(),
		once.HostnameLookup(),
		once.RepeatedOpen(),
		once.TableBuild(),
		once.ConstantHeader(),
		once.ConstantError(),
		text.RegexpLiteral(),
		text.RegexpParser(),
		alloc.DiscardedError(),
		lookup.MapScanKey(),
		lookup.MapScanField(),
		lookup.SliceScan(),
		contention.ContendedLock(),
		contention.ChannelBottleneck(),
		alloc.ColdPathEscape(),
		text.StringSplit(),
		text.StringConcatLoop(),
		text.JoinLoop(),
		text.SimpleFormat(),
		text.ScanFormat(),
		text.StringPieces(),
		once.InvariantCall(),
		compute.NeedlessSort(),
		compute.SortKey(),
		compute.GeneralMath(),
		once.RepeatedCall(),
		text.CaseCopy(),
		once.RepeatedParse(),
		text.BytewiseCopy(),
		alloc.BigNumbers(),
		alloc.LibraryBuffer(),
		reflection.Encoding(),
		reflection.Calls(),
		reflection.InterfaceSort(),
		lookup.ConstantMap(),
		lookup.ByteKeys(),
		lookup.SmallSet(),
		lookup.DensePointerKeys(),
		lookup.DenseIntKeys(),
		growth.Exact(),
		growth.Map(),
		lookup.RepeatedLookup(),
		alloc.ObjectPerElement(),
		alloc.SlicePerRow(),
		alloc.SmallStructPointer(),
		alloc.InterfaceBoxing(),
		text.StringConversion(),
		growth.Slice(),
		alloc.BufferPerCall(),
		growth.Builder(),
		growth.Unsized(),
		copies.RangeCopy(),
		copies.LargeArgument(),
		process.GCPressureRule(),
		process.GoroutinePileupRule(),
		process.HeapGrowthRule(),
		process.GoroutineGrowthRule(),
	}, waiting.Rules()...)
}

// Lookup returns the rule of a name.
func Lookup(name string) (rule.Rule, bool) {
	all := All()
	if i := slices.IndexFunc(all, func(r rule.Rule) bool { return r.Name == name }); i >= 0 {
		return all[i], true
	}
	return rule.Rule{}, false
}

// HasFix reports whether there is a rule of a name, with a rewrite.
func HasFix(name string) bool {
	r, _ := Lookup(name)
	return r.Fix != rule.NoFix
}

// Offers names the rules whose rewrites rest on a condition.
func Offers() (names []string) {
	for _, r := range slices.Concat(families()...) {
		if r.Fix == rule.ConditionalFix {
			names = append(names, r.Name)
		}
	}
	return names
}

// Find applies all the rules, as rule.Run does.
func Find(program *facts.Program, isHot func(rule.Span) bool) ([]rule.Match, error) {
	return rule.Run(All(), program, isHot)
}
