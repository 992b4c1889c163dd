package text

import (
	"go/ast"
	"go/types"
	"slices"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/advice/rule"
	"example.com/hotpath/internal/gocode/facts"
)

// StringConversion returns the rule string-conversion.
func StringConversion() rule.Rule {
	return rule.Rule{
		Name:    "string-conversion",
		Family:  rule.Text,
		Fix:     rule.ConditionalFix,
		Summary: "A conversion between a string and bytes or runes allocates a copy that is not kept",
		Doc: `Many conversions cost nothing: a key in m[string(b)], a comparison, a range, or a short text that stays on the stack.
The rule speaks only where the profile shows the allocation, and the copy is neither changed nor kept. Scanner.Text and
Reader.ReadString of package bufio are such conversions too.

	bytes.Contains(data, word)    // not strings.Contains(string(data), ...)
	io.WriteString(w, s)          // not w.Write([]byte(s))
	line := scanner.Bytes()       // not scanner.Text()

Bytes that are used in place of a copy change when their buffer is reused.`,
		Find: func(p *rule.Pass) {
			for call := range rule.Each[*ast.CallExpr](p) {
				from := p.Converted(call)
				copies := from != nil &&
					(p.IsString(call) && p.Slice(from) != nil || p.Slice(call) != nil && p.IsString(from))
				if !copies && !readsLine(p.Program, call) {
					continue
				}
				if source := unchangingSource(p, from); source != nil && p.IsString(call) {
					reportSubstring(p, call, source)
					continue
				}
				trail := p.Trace(call, func(use ast.Expr) ast.Expr { return partOf(p, use) })
				if len(trail.Exits)+len(trail.Stores) > 0 ||
					slices.ContainsFunc(trail.Uses, func(use ast.Expr) bool { return needsCopy(p, use) }) ||
					!slices.ContainsFunc(trail.Uses, func(use ast.Expr) bool {
						return use != call || !copies || !p.IsFreeConversion(call)
					}) {
					continue
				}
				converting := rule.Directly("runtime.slicebytetostring", "runtime.stringtoslice",
					"runtime.slicerunetostring")
				onHeap := rule.ObjectsOf("slicebytetostring", "stringtoslice", "slicerunetostring")
				if !copies {
					reading := rule.Directly("bufio.(*Scanner).Text", "bufio.(*Reader).ReadString")
					converting = reading.And(rule.Under("runtime.slicebytetostring", "strings.(*Builder)"))
					onHeap = reading.And(rule.OfKind(rule.OnHeap))
				}
				p.Report(rule.Match{
					Node: call, Rewrite: edit.With(avoidConversion, call), Group: p.Func(call),
					Claims: []rule.Claim{
						p.Claim(call, converting),
						p.Claim(call, rule.Either(onHeap,
							converting.And(rule.Under("runtime.mallocgc")))).As("allocating"),
					},
					Judge: rule.SayIf(func(m rule.Measured) bool { return m.Parts["allocating"].Largest() > 0 },
						p.Show(call)+" allocates a copy of the text.", withoutConversion(p, call, trail)),
				}, call)
			}
		},
	}
}

// unchangingSource returns the x of a part x[i:j], if x is a field that only ever gets the bytes of a string.
func unchangingSource(p *rule.Pass, part ast.Expr) ast.Expr {
	slice, ok := part.(*ast.SliceExpr)
	if !ok || p.Var(slice.X) == nil || !p.Var(slice.X).IsField() {
		return nil
	}
	field := p.Declared(p.Var(slice.X))
	isOther := func(w facts.Write) bool { return p.Converted(w.Value) == nil || !p.IsString(p.Converted(w.Value)) }
	isChanged := func(ref ast.Expr) bool {
		index, ok := p.Parent(ref).(*ast.IndexExpr)
		return ok && p.Access(index) != facts.Read
	}
	writes := p.Writes(field)
	if len(writes) == 0 || slices.ContainsFunc(writes, isOther) || slices.ContainsFunc(p.Refs(field), isChanged) {
		return nil
	}
	return slice.X
}

func reportSubstring(p *rule.Pass, call *ast.CallExpr, source ast.Expr) {
	p.Report(rule.Match{
		Node: call, Rewrite: edit.With(avoidConversion, call), Group: p.Var(source),
		Claims: []rule.Claim{p.Claim(call, rule.Allocating("slicebytetostring", "slicerunetostring"))},
		Judge: rule.Say("Each part is copied out of "+p.Show(source)+", which was itself made from a string.",
			"Keep the source as a string: a part of that costs no copy. Each part then holds all of it in memory."),
	}, call)
}

func readsLine(p *facts.Program, call *ast.CallExpr) bool {
	return p.Calls(call, "bufio.Scanner.Text", "bufio.Reader.ReadString") && p.Receiver(call) != nil
}

// partOf returns the call that gives a part of a string without a copy, or nil.
func partOf(p *rule.Pass, use ast.Expr) ast.Expr {
	if call, position := p.Argument(use); position == 0 &&
		p.Calls(call, "strings.Trim*", "strings.Split*", "strings.Fields") {
		return call
	}
	return nil
}

// needsCopy reports whether a use may change the text or keep it.
func needsCopy(p *rule.Pass, use ast.Expr) bool {
	if index, ok := p.Parent(use).(*ast.IndexExpr); ok && ast.Unparen(index.X) == use {
		return p.Access(index) != facts.Read
	}
	call, position := p.Argument(use)
	if name, _ := p.Builtin(call); call == nil || name != "" || p.Converted(call) != nil {
		return position == 0 && (name == "copy" || name == "append")
	}
	return textWritten(p.Program, call) == nil &&
		!p.Calls(call, "strings.*", "bytes.*", "strconv.*", "regexp.*", "unicode/*",
			"hash/*", "crypto/*", "encoding/*", "fmt.*")
}

func withoutConversion(p *rule.Pass, call *ast.CallExpr, trail facts.Trail) string {
	switch {
	case p.Calls(call, "bufio.Scanner.Text"):
		return "Use Bytes and package bytes, and make a string only of what you keep. The next Scan overwrites " +
			"those bytes."
	case p.Calls(call, "bufio.Reader.ReadString"):
		return "Use ReadSlice and package bytes, and make a string only of what you keep. The next read " +
			"overwrites those " +
			"bytes, and a line that is longer than the buffer gives ErrBufferFull."
	case p.Slice(call) != nil && facts.IsKind(p.Slice(call).Elem(), types.Rune):
		return "Range over the string, or decode it with package utf8. An index then counts bytes, not characters."
	case p.IsConstant(p.Converted(call)):
		return "Convert the constant once, in a package-level variable that nothing writes to."
	}
	for _, use := range trail.Uses {
		index, isIndex := p.Parent(use).(*ast.IndexExpr)
		switch user, _ := p.Argument(use); {
		case isIndex && p.Map(index.X) != nil && p.Access(index) == facts.Set:
			return "The map keeps the key. Convert the whole input once and cut the keys from that, which holds " +
				"all of it in memory. Or look up with m[string(b)] first, which does not copy."
		case isIndex && p.Map(index.X) != nil:
			return "Write the conversion inside the lookup, as in m[string(b)], which does not copy. Make a " +
				"string only for a key that is new."
		case user == nil:
		case p.Calls(user, "regexp.*"):
			return "Package regexp has each method for strings and for bytes, as with MatchString and Match."
		case p.Calls(user, "strings.*"):
			return "Use package bytes, which has the same functions. What they return changes when the buffer " +
				"is reused."
		case p.Calls(user, "bytes.*") && p.Receiver(user) == nil:
			return "Use package strings, which has the same functions."
		case textWritten(p.Program, user) != nil && p.Slice(call) != nil:
			return "Use io.WriteString if the writer has a WriteString method, or copy the text into a buffer " +
				"that you reuse."
		}
	}
	return "Keep the text in one form from end to end, or convert it once and pass that on. Bytes that are not " +
		"copied change when their buffer is reused."
}
