package alloc

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"

	"example.com/hotpath/internal/advice/rule"
	"example.com/hotpath/internal/gocode/facts"
	"example.com/hotpath/internal/gocode/funcname"
)

// SmallStructPointer returns the rule small-struct-pointer.
func SmallStructPointer() rule.Rule {
	return rule.Rule{
		Name:    "small-struct-pointer",
		Family:  rule.Alloc,
		Summary: "A small struct that nobody changes is allocated, to be handed on by pointer",
		Doc: `A struct of up to 64 bytes is cheaper to copy than to allocate. The rule is silent if the struct is changed through
the pointer, holds a lock, a map or a slice, or goes into an interface.

	func add(a, b Vec) Vec { return Vec{a.X + b.X, a.Y + b.Y} }

A value has no nil, so return a boolean beside it. Two equal values are ==, where two pointers were not.`,
		Find: func(p *rule.Pass) {
			const largest = 64
			for s := range newStructs(p) {
				size, trail := p.Size(s.of), p.Trace(s.pointer, nil)
				handedOn := len(trail.Returns)+len(trail.Stores) > 0
				if size == 0 || size > largest || !handedOn || hasIdentity(p, s, trail) {
					continue
				}
				name := p.ShowType(s.of, s.pointer)
				p.Report(rule.Match{Node: s.pointer, Claims: []rule.Claim{allocation(p, s)}, Judge: rule.Say(
					fmt.Sprintf("A %s has only %d bytes and is not changed later, yet each one is allocated to be handed on by pointer.", name, size),
					"Pass and return it by value. Where nil meant none, return a boolean beside it.")}, s.made, s.pointer)
			}
		},
	}
}

// hasIdentity reports whether it may matter which struct a pointer leads to.
func hasIdentity(p *rule.Pass, s newStruct, trail facts.Trail) bool {
	if facts.Holds(s.of, func(t types.Type) bool {
		return funcname.HasPrefix(facts.TypeName(t), "sync.", "sync/atomic.") ||
			facts.Is[*types.Map](facts.Core(t)) || facts.Is[*types.Slice](facts.Core(t))
	}) {
		return true
	}
	for field := range facts.Core(s.of).(*types.Struct).Fields() {
		if p.Name(field) == nil || facts.TypeName(facts.Deref(field.Type())) == facts.TypeName(s.of) {
			return true
		}
		if slices.ContainsFunc(p.Writes(p.Declared(field)), func(w facts.Write) bool {
			return facts.Is[*ast.SelectorExpr](w.At) && p.Variable(w.At) == nil && p.Func(w.At) != p.Func(s.pointer)
		}) {
			return true
		}
	}
	return slices.ContainsFunc(slices.Concat(trail.Uses, trail.Exits), func(e ast.Expr) bool {
		return facts.IsInterface(p.Wanted(e)) && !p.File(e).IsTest()
	})
}
