package change

import (
	"fmt"
	"go/ast"
	"go/scanner"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"example.com/hotpath/internal/gocode/facts"
)

// A word is a token with its offset.
type word struct {
	text   string
	offset int
}

// words returns the tokens of some Go, without the comments and the punctuation that a formatter may move.
func words(text []byte) (list []word) {
	file := token.NewFileSet().AddFile("", -1, len(text))
	var s scanner.Scanner
	s.Init(file, text, nil, 0)
	for {
		pos, kind, literal := s.Scan()
		isEnd := kind == token.RPAREN || kind == token.RBRACE || kind == token.RBRACK || kind == token.EOF
		if last := len(list) - 1; last >= 0 && isEnd {
			if list[last].text == ";" || list[last].text == "," {
				list = list[:last]
			}
		}
		if kind == token.EOF {
			return list
		} else if !kind.IsLiteral() {
			literal = kind.String()
		}
		// A raw string must stay on one line, and no source has a NUL.
		list = append(list, word{strings.ReplaceAll(literal, "\n", "\x00"), file.Offset(pos)})
	}
}

// A line is what a line of a declaration means: its words, and what each name among them stands for.
type line struct {
	text string
	pos  token.Pos
}

// lines spells out a declaration so that two are equal only if they mean the same, given
// that the functions, variables and structs which they name do.
func (g *graph) lines(d *decl) (list []line) {
	if constant, ok := d.object.(*types.Const); ok {
		return []line{{meaning(constant), constant.Pos()}}
	}
	meanings := map[token.Pos]string{}
	for n := range ast.Preorder(d.node) {
		if name, ok := n.(*ast.Ident); ok {
			meanings[name.Pos()] = meaning(d.pkg.TypesInfo.Uses[name])
		}
	}
	file, number := d.pkg.Fset.File(d.node.Pos()), 0
	for _, w := range words(g.source(d)) {
		pos := d.node.Pos() + token.Pos(w.offset)
		if at := file.PositionFor(pos, false).Line; at != number {
			list, number = append(list, line{pos: pos}), at
		}
		list[len(list)-1].text += w.text + meanings[pos] + " "
	}
	list[0].text = g.surroundings(d) + list[0].text
	return list
}

func withoutTests(decls []*decl) []*decl {
	return slices.DeleteFunc(slices.Clone(decls), func(d *decl) bool { return d.isTest })
}

func (g *graph) source(d *decl) []byte {
	file := d.pkg.Fset.File(d.node.Pos())
	return g.texts[file.Name()][file.Offset(d.node.Pos()):file.Offset(d.node.End())]
}

// words returns those of a declaration, which may be nil.
func (g *graph) words(d *decl) (list []string) {
	if d != nil {
		for _, w := range words(g.source(d)) {
			list = append(list, w.text)
		}
	}
	return list
}

// surroundings returns what decides a declaration's meaning from outside its text.
func (g *graph) surroundings(d *decl) string {
	var list []string
	for _, method := range withoutTests(g.methods[d.key]) { // to have one is to fit an interface
		if name := method.member(); token.IsExported(name) || g.dispatchers[name] != nil {
			signature := method.object.Type().(*types.Signature)
			list = append(list, name+spell(signature)+spell(signature.Recv().Type()))
		}
	}
	slices.Sort(list)
	if f, ok := d.node.(*ast.FuncDecl); ok && f.Doc != nil {
		for _, comment := range f.Doc.List {
			if strings.HasPrefix(comment.Text, "//go:") {
				list = append(list, comment.Text)
			}
		}
	}
	for _, file := range d.pkg.Syntax {
		if pos := d.node.Pos(); file.FileStart <= pos && pos < file.FileEnd {
			list = append(list, file.GoVersion) // it decides whether a loop shares its variables
		}
	}
	return strings.Join(list, " ")
}

func meaning(object types.Object) string {
	switch object := object.(type) {
	case nil, *types.Builtin, *types.Label:
		return ""
	case *types.PkgName:
		return "=" + object.Imported().Path()
	case *types.Const:
		return "=" + object.Val().ExactString() + ":" + spell(object.Type())
	}
	k, isDeclared := keyOf(object)
	if !isDeclared {
		k = key{}
	}
	return "=" + k.String() + ":" + spell(object.Type())
}

// spell gives identical types the same text on both sides. It also
// says what a named type is, unless that is a matter of fields or methods.
func spell(t types.Type) string { return spellWithin(t, nil) }

func spellWithin(t types.Type, outer []types.Type) string {
	t = types.Unalias(t)
	text, inner := fmt.Sprintf("%T", t), parts(t)
	switch t := t.(type) {
	case *types.Basic:
		return types.Typ[t.Kind()].Name()
	case *types.TypeParam:
		return fmt.Sprint("type parameter ", t.Index())
	case *types.Array:
		text = fmt.Sprint("array ", t.Len())
	case *types.Signature:
		text = fmt.Sprint("func ", t.Variadic())
		for parameter := range t.TypeParams().TypeParams() {
			text += " " + parameter.Constraint().String()
		}
	case *types.Named:
		k, _ := keyOf(t.Obj())
		text = k.String()
		under := t.Origin().Underlying()
		if !is[*types.Struct](under) && !is[*types.Interface](under) && !slices.Contains(outer, under) {
			inner, outer = append(inner, under), append(outer, under)
		}
	case *types.Interface, *types.Struct, *types.Chan:
		return strings.ReplaceAll(t.String(), "interface{}", "any")
	}
	for _, part := range inner {
		text += "(" + spellWithin(part, outer) + ")"
	}
	return text
}

func joined(lines []line, separator string) string {
	var text strings.Builder
	for _, l := range lines {
		text.WriteString(l.text + separator)
	}
	return text.String()
}

// changedLines returns the positions of the lines of after that are new, or next to one that is gone.
func changedLines(before, after []line) (changed []token.Pos) {
	if joined(before, "") == joined(after, "") {
		return nil
	}
	patch := diff.Diff("", []byte(joined(before, "\n")), "", []byte(joined(after, "\n")))
	next := 0 // the index of the next line of after
	for _, text := range strings.Split(string(patch), "\n")[3:] {
		var start, length int
		if _, err := fmt.Sscanf(text, "@@ -%d,%d +%d", &start, &length, &next); err == nil {
			next--
		} else if text != "" && text[0] != ' ' {
			at := min(next, len(after)-1)
			if text[0] == '-' && at > 0 && after[at].text == "} " { // the end of a block is gone
				at--
			}
			changed = append(changed, after[at].pos)
		}
		if strings.HasPrefix(text, " ") || strings.HasPrefix(text, "+") {
			next++
		}
	}
	return slices.Compact(changed)
}

// guardedByEdits returns the first statement under each condition that the old declaration lacks.
// It counts as changed: a condition that was never true has not been compared.
func guardedByEdits(was, d *decl) (guarded []token.Pos) {
	if was == nil {
		return nil
	}
	old := map[string]bool{}
	for branch := range facts.All[*ast.IfStmt](was.node) {
		old[types.ExprString(branch.Cond)] = true
	}
	for branch := range facts.All[*ast.IfStmt](d.node) {
		if !old[types.ExprString(branch.Cond)] && len(branch.Body.List) > 0 {
			guarded = append(guarded, branch.Body.List[0].Pos())
		}
	}
	return guarded
}

// fields returns those of a struct in no particular order, or nil.
func fields(object types.Object, onlyExported bool) (list []string) {
	if s, ok := object.Type().Underlying().(*types.Struct); ok {
		for i := range s.NumFields() {
			if field := s.Field(i); field.Exported() || !onlyExported {
				list = append(list, field.Name()+" "+spell(field.Type())+" "+s.Tag(i))
			}
		}
	}
	slices.Sort(list)
	return list
}
