package text

import (
	"go/ast"
	"go/types"
	"slices"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/gocode/facts"
)

// callTwin drops a conversion whose result goes straight to a function that has a twin for the other form of text.
func callTwin(d *edit.Draft, conversion *ast.CallExpr) {
	from := d.Converted(conversion)
	call, position := d.Argument(conversion)
	d.Require(from != nil && d.Callee(call) != nil && !d.IsDelayed(call), "the code needs this form of the text")
	function, isSelected := call.Fun.(*ast.SelectorExpr)
	toBytes := d.IsString(from) && isBytes(d.TypeOf(conversion))
	toString := isBytes(d.TypeOf(from)) && facts.IsPlainString(d.TypeOf(conversion))
	d.Require(isSelected && position == len(call.Args)-1 && (toBytes || toString), "the code needs this form of the text")
	d.RequireSameFirstPanic(append([]ast.Expr{from, d.Receiver(call)}, call.Args[:position]...)...)

	text, name := d.Text(from), function.Sel.Name
	if toBytes {
		text = plain(d, from, text)
	}
	d.Summary = "call the function that takes the text as it is"
	switch {
	case d.Calls(call, "regexp.Match*", "regexp.Regexp.Match*", "regexp.Regexp.Find*") && regexpTwin(name) != "":
		d.Require(d.Receiver(call) == nil || typeOrPointee(d.Program, d.Receiver(call)) == "regexp.Regexp",
			"the Regexp is part of another type")
		d.Replace(function.Sel, regexpTwin(name))
	case toBytes && d.Calls(call, "bytes.NewReader", "bytes.NewBuffer"):
		d.Require(isOnlyReader(d.Wanted(call)), "the code needs more than a reader")
		d.Provided("nothing asks the reader for its type, or for more than a strings.Reader has")
		if name == "NewBuffer" {
			d.Provided("nothing reads zero bytes at its end, which now gives io.EOF")
		}
		d.Replace(function, d.Code(call.Pos(), "strings.NewReader"))
	case toString && d.Calls(call, "strings.NewReader"):
		d.Require(isOnlyReader(d.Wanted(call)), "the code needs more than a reader")
		d.Provided("nothing asks the reader for its type, and %s does not change while it is read", text)
		d.Replace(function, d.Code(call.Pos(), "bytes.NewReader"))
	case toBytes && name == "Write" && d.Receiver(call) != nil && isWrite(d.Callee(call)):
		d.Require(!d.MayChange(d.Effects(from), d.Receiver(call)), "working out the text might change the writer")
		writeString(d, call, d.Receiver(call), text)
		return
	default:
		d.Refuse("the code needs this form of the text")
	}
	d.Replace(conversion, text)
}

// regexpTwin knows the functions whose results have no part of the text. It returns "" for others.
func regexpTwin(name string) string {
	pairs := []string{"Match", "MatchString", "FindIndex", "FindStringIndex", "FindSubmatchIndex", "FindStringSubmatchIndex"}
	if i := slices.Index(pairs, name); i >= 0 {
		return pairs[i^1]
	}
	return ""
}

func isOnlyReader(t types.Type) bool { return t != nil && facts.TypeName(t) == "io.Reader" }

func isWrite(method *types.Func) bool {
	params, results := method.Signature().Params(), method.Signature().Results()
	return params.Len() == 1 && types.Identical(params.At(0).Type(), byteSlice()) && results.Len() == 2 &&
		facts.IsInt(results.At(0).Type()) && facts.TypeName(results.At(1).Type()) == "error"
}

// writeString leaves it to package io to find the writer's WriteString, unless its type has one.
func writeString(d *edit.Draft, call *ast.CallExpr, writer ast.Expr, text string) {
	d.Summary = "write the string, without a copy"
	d.Provided("WriteString of %s does what its Write does", d.Program.Text(writer))
	d.Require(!slices.Contains(d.Reachable(d.MethodsNamed("WriteString")...), d.TopLevel(call)),
		"it may be part of the WriteString that would be called")
	if typeOrPointee(d.Program, writer) == "bufio.Writer" || typeOrPointee(d.Program, writer) == "os.File" {
		d.Replace(call, d.Operand(writer)+".WriteString("+text+")")
		return
	}
	d.Require(facts.HasMethod(d.TypeOf(writer), "Write"), "only a pointer to it is a writer")
	d.Require(facts.IsInterface(d.TypeOf(writer)) || facts.HasMethod(d.TypeOf(writer), "WriteString"), "the writer takes only bytes")
	d.Replace(call, d.ImportName(call.Pos(), "io")+".WriteString("+d.Text(writer)+", "+text+")")
}
