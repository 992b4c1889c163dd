package edit

import (
	"fmt"
	"go/ast"
	"go/types"
	"regexp"
	"strings"
)

// Instance spells a type with the parameter T, for the code at n. The source has %[1]s for the name, and goes at the
// end of the file unless an earlier change has put it in the package. Before Go 1.18, it is written out for the argument.
func (d *Draft) Instance(n ast.Node, name, source string, argument ast.Expr) string {
	spelled := d.Program.Text(argument)
	if d.Allows(n, "go1.18") {
		return d.declareType(n, name, source) + "[" + spelled + "]"
	}
	d.Require(d.MeansTheSameAt(argument, d.FileScope(n)),
		"without type parameters, %s must be known to the whole file", argument)
	hides := map[string]bool{}
	for _, own := range freeNames(source) {
		hides[own] = own != "T" && types.Universe.Lookup(own) == nil
	}
	for _, word := range freeNames(spelled) {
		d.Require(!hides[word], "without type parameters, the new code's own %s would hide the type", word)
		name += Capitalised(word)
	}
	source = regexp.MustCompile(`(%\[1]s\w*)\[T[ a-z]*]`).ReplaceAllString(source, "$1")
	source = regexp.MustCompile(`\bT\b`).ReplaceAllLiteralString(source, strings.ReplaceAll(spelled, "%", "%%"))
	return d.declareType(n, name, source)
}

func (d *Draft) declareType(n ast.Node, name, source string) string {
	file := d.File(n)
	if known, ok := d.LookUp(n.Pos(), name).(*types.TypeName); ok && d.Name(known) != nil {
		home := d.File(d.Name(known))
		words := func(text string) string { return strings.Join(strings.Fields(text), " ") }
		isOurs := strings.Contains(words(string(home.Text)), words(fmt.Sprintf(source, name)))
		if isOurs && (home == file || home.IsAlwaysBuilt() && !home.IsTest()) {
			return name
		}
	}
	key := helper{file, source}
	if file.IsAlwaysBuilt() {
		key = helper{purpose: file.Package.PkgPath + "." + source}
	}
	if d.helpers[key] == "" {
		d.helpers[key] = d.GlobalName(n, nil, name)
		d.Splice(file.Syntax.FileEnd, file.Syntax.FileEnd, "\n\n"+d.Code(d.FileScope(n), source, d.helpers[key])+"\n")
	}
	return d.helpers[key]
}

// Provided adds to the condition of an offer.
func (d *Draft) Provided(condition string, args ...any) {
	switch condition = fmt.Sprintf(condition, args...); {
	case d.Condition == "":
		d.Condition = condition
	case !strings.Contains(d.Condition, condition):
		d.Condition += ", and " + condition
	}
}

// RequireUnreflected is for a rewrite that changes the fields of a struct.
func (d *Draft) RequireUnreflected(t types.Type) {
	if e := d.Reflected(t); e != nil {
		d.RefuseAt(e, "the struct's fields would change, and reflection may see them through %s", e)
	}
	d.Provided("nothing prints or compares the struct by reflection")
}
