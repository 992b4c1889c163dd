package lookup

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/advice/rule"
	"example.com/hotpath/internal/gocode/facts"
)

// DensePointerKeys returns the rule dense-pointer-keys.
func DensePointerKeys() rule.Rule {
	return rule.Rule{
		Name:    "dense-pointer-keys",
		Family:  rule.Lookup,
		Fix:     rule.ConditionalFix,
		Summary: "A map is keyed by pointers to structs that already have a number",
		Doc: `If each struct has a field that is set from an index or a counter, a slice indexed by that field does the work of the
map. It needs no hashing, and the collector has no keys to follow.

	number := make([]int, len(blocks))
	number[b.id] = n

No two structs in one map may have the same number.`,
		Find: func(p *rule.Pass) {
			for _, m := range p.Maps {
				if !facts.Is[*types.Pointer](facts.Core(m.Key())) || isOverflow(p, m) {
					continue
				}
				if id := denseField(p, facts.Deref(m.Key())); id != nil {
					rewrite := edit.With(indexByField, numbered{m.Made, id})
					reportMap(p, m, rule.Match{Rewrite: rewrite, Claims: operations(p, m), Judge: rule.Say(
						m.Name+" hashes pointers, though each "+p.ShowType(facts.Deref(m.Key()), m.Made)+" has a small number in its field "+id.Name()+".",
						"Use a []"+p.ShowType(m.Elem(), m.Made)+", indexed by "+id.Name()+", with a mark for those that are missing. "+
							"No two keys may have the same "+id.Name()+".")})
				}
			}
		},
	}
}

// isOverflow reports whether a map stands beside a slice of entries, for the keys that do not fit there.
func isOverflow(p *rule.Pass, m *rule.MapValue) bool {
	field := p.AssignedTo(m.Made, 0)
	if field == nil || !field.IsField() || p.Name(field) == nil {
		return false
	}
	return slices.ContainsFunc(slices.Collect(p.StructOf(field).(*types.Struct).Fields()), func(other *types.Var) bool {
		entry, ok := facts.Core(facts.Element(other.Type())).(*types.Struct)
		return ok && entry.NumFields() > 0 && types.Identical(entry.Field(0).Type(), m.Key())
	})
}

// denseField returns a field that is set from an index or a counter, and is not a counter itself.
func denseField(p *rule.Pass, t types.Type) *types.Var {
	fields, ok := facts.Core(t).(*types.Struct)
	if !ok {
		return nil
	}
next:
	for field := range fields.Fields() {
		if p.Name(field) == nil || !facts.IsBasic(field.Type(), types.IsInteger) || p.Size(field.Type()) == 1 ||
			hasNamedValues(field.Type()) {
			continue
		}
		var values []ast.Expr
		for _, w := range p.Writes(p.Declared(field)) {
			binary, ok := w.Value.(*ast.BinaryExpr)
			isOtherArithmetic := ok && (binary.Op != token.ADD || !p.IsConstant(binary.Y))
			if w.Value == nil || p.IsConstant(w.Value) || isOtherArithmetic || !isInConstructor(p, w.At, t) {
				continue next
			}
			values = append(values, w.Value)
		}
		if densityOf(p, values, 4) == dense &&
			!slices.ContainsFunc(values, func(e ast.Expr) bool { return isEnumerated(p, e) }) {
			return field
		}
	}
	return nil
}

func hasNamedValues(t types.Type) bool {
	named, ok := types.Unalias(t).(*types.Named)
	return ok && slices.ContainsFunc(named.Obj().Pkg().Scope().Names(), func(name string) bool {
		value, ok := named.Obj().Pkg().Scope().Lookup(name).(*types.Const)
		return ok && types.Identical(value.Type(), t)
	})
}

// isInConstructor reports whether a store is beside the making of a struct, or in a loop that numbers many.
func isInConstructor(p *rule.Pass, store ast.Expr, t types.Type) bool {
	return p.Loop(store) != nil || facts.Has(p.TopLevel(store), func(e ast.Expr) bool {
		isNew := facts.Is[*ast.CompositeLit](e) || p.IsBuiltin(e, "new")
		return isNew && facts.TypeName(facts.Deref(p.TypeOf(e))) == facts.TypeName(t)
	})
}

// isEnumerated reports whether e is one of a few named constants, which many structs would share.
func isEnumerated(p *rule.Pass, e ast.Expr) bool {
	return !slices.ContainsFunc(p.Origins(e), func(origin ast.Expr) bool { return !p.IsConstant(origin) })
}
