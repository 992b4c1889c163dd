package lookup

import (
	"go/ast"
	"go/token"
	"go/types"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/gocode/facts"
)

// mapUses sorts all that is done with a map, for the rewrites that replace it.
type mapUses struct {
	reads   []*ast.IndexExpr // m[k]
	lookups []*ast.IndexExpr // v, ok := m[k]
	stores  []*ast.IndexExpr // m[k] = v, m[k] += v and m[k]++, each a statement of its own
	deletes []*ast.CallExpr
	lengths []*ast.CallExpr
	loops   []*ast.RangeStmt
}

func sortMapUses(d *edit.Draft, uses []ast.Expr) (m mapUses) {
	for _, use := range uses {
		index, isIndex := d.Parent(use).(*ast.IndexExpr)
		call, position := d.Argument(use)
		switch loop, isLoop := d.Parent(use).(*ast.RangeStmt); {
		case isIndex && ast.Unparen(index.X) == use:
			sortIndex(d, &m, index)
		case d.IsBuiltin(call, "len"):
			m.lengths = append(m.lengths, call)
		case d.IsBuiltin(call, "delete") && position == 0 && len(call.Args) == 2 && facts.Is[*ast.ExprStmt](d.Parent(call)):
			m.deletes = append(m.deletes, call)
		case isLoop && loop.Tok != token.ASSIGN:
			for _, e := range []ast.Expr{loop.Key, loop.Value} {
				// They will be declared in the body, and before Go 1.22 that gives each pass its own.
				d.Require(facts.IsBlank(e) || d.Allows(loop, "go1.22") || d.IsUnaliased(d.Var(e)) && !d.IsCaptured(d.Var(e)),
					"something refers to the variables of a loop over the map")
			}
			m.loops = append(m.loops, loop)
		default:
			d.RefuseAt(use, "the map itself is needed")
		}
	}
	return m
}

func sortIndex(d *edit.Draft, m *mapUses, index *ast.IndexExpr) {
	assign, isAssign := d.Parent(index).(*ast.AssignStmt)
	switch {
	case d.Access(index) == facts.Read && facts.Is[*types.Tuple](d.TypeOf(index)):
		m.lookups = append(m.lookups, index)
	case d.Access(index) == facts.Read:
		m.reads = append(m.reads, index)
	case isAssign && len(assign.Lhs) == 1, facts.Is[*ast.IncDecStmt](d.Parent(index)):
		m.stores = append(m.stores, index)
	default:
		d.RefuseAt(index, "several things are assigned at once")
	}
}

// madeType returns the map type that an empty literal or a make spells out.
func madeType(d *edit.Draft, made ast.Expr) *ast.MapType {
	var spelled ast.Expr
	if literal, ok := made.(*ast.CompositeLit); ok {
		d.Require(len(literal.Elts) == 0, "the map does not start empty")
		spelled = literal.Type
	} else if name, args := d.Builtin(made); name == "make" {
		d.Require(d.Effects(args[len(args)-1]).IsPure(), "the size of the map has effects")
		spelled = args[0]
	}
	mapType, ok := spelled.(*ast.MapType)
	d.Require(ok, "the map has a type of its own")
	return mapType
}

// loopVariables spells the declaration of those variables of a loop that are used.
func loopVariables(d *edit.Draft, loop *ast.RangeStmt, key, value string) string {
	switch hasKey, hasValue := !facts.IsBlank(loop.Key), !facts.IsBlank(loop.Value); {
	case hasKey && hasValue:
		return "\n" + d.Text(loop.Key) + ", " + d.Text(loop.Value) + " := " + key + ", " + value
	case hasKey:
		return "\n" + d.Text(loop.Key) + " := " + key
	case hasValue:
		return "\n" + d.Text(loop.Value) + " := " + value
	}
	return ""
}

// requirePlainKeys refuses the keys for which a map and == are not quite the same.
func requirePlainKeys(d *edit.Draft, t types.Type) {
	d.Require(!facts.MayNotCompare(t), "a lookup of an interface can panic where a comparison does not")
	d.Require(!facts.Holds(t, func(part types.Type) bool { return facts.IsBasic(part, types.IsFloat|types.IsComplex) }),
		"floats can be equal and not the same")
}
