package reflection

import (
	"go/ast"
	"go/types"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/advice/rule"
	"example.com/hotpath/internal/gocode/facts"
)

// Encoding returns the rule reflective-encoding.
func Encoding() rule.Rule {
	return rule.Rule{
		Name:    "reflective-encoding",
		Family:  rule.Reflection,
		Fix:     rule.SafeFix,
		Summary: "Hot code encodes or decodes by reflection",
		Doc: `encoding/json, xml and gob, and binary.Read and Write, walk each value by reflection. It is slowest with maps and
interfaces, where every key and value is allocated.

	buf = binary.LittleEndian.AppendUint32(buf, id)

Use a struct with just the fields that you need, keep the encoded form of what does not change, or write the encoder
for the one hot type. An encoder of your own must escape text as the library does, and follow changes to the type.`,
		Find: func(p *rule.Pass) {
			for call := range p.EachCall(
				"encoding/json.Marshal", "encoding/json.MarshalIndent", "encoding/json.Encoder.Encode",
				"encoding/xml.Marshal", "encoding/xml.MarshalIndent", "encoding/xml.Encoder.Encode",
				"encoding/json.Unmarshal", "encoding/json.Decoder.Decode",
				"encoding/xml.Unmarshal", "encoding/xml.Decoder.Decode",
				"encoding/gob.Encoder.Encode", "encoding/gob.Decoder.Decode",
				"encoding/binary.Read", "encoding/binary.Write",
			) {
				value := call.Args[len(call.Args)-1]
				if p.Calls(call, "encoding/json.Marshal*", "encoding/xml.Marshal*") {
					value = call.Args[0]
				}
				encoding := rule.Either(rule.Directly("encoding/"), rule.Allocating("convT")).Unless(
					rule.Either(rule.InSystemCall(), rule.Under("net/http.", "net/http/internal/")))
				why := p.ShowCallee(call) + " goes through " + p.Show(value) + " by reflection, on every call."
				if p.Calls(call, "encoding/binary.*") && isNumbers(p.TypeOf(value)) {
					why = p.ShowCallee(call) + " puts " + p.Show(value) + " in an interface, and allocates a buffer for it."
				}
				p.Report(rule.Match{
					Node: call, Rewrite: edit.With(appendNumber, call), Group: p.Func(call),
					Claims: []rule.Claim{p.Claim(call, encoding)},
					Judge:  rule.Say(why, withoutReflection(p, call, value)),
				}, call)
			}
		},
	}
}

// isNumbers accepts what package binary handles without reflection: a number, a pointer to one, or a slice of them.
func isNumbers(t types.Type) bool {
	if slice, ok := t.(*types.Slice); ok {
		t = slice.Elem()
	}
	return facts.Is[*types.Basic](facts.Deref(t))
}

func withoutReflection(p *rule.Pass, call *ast.CallExpr, value ast.Expr) string {
	t := facts.Deref(p.TypeOf(value))
	switch {
	case p.Calls(call, "encoding/binary.*") && p.Slice(value) != nil && facts.IsKind(facts.Element(t), types.Byte):
		return "Bytes have no order: use io.ReadFull or Write. A read that fails may then leave some of them changed."
	case p.Calls(call, "encoding/binary.*"):
		return "Read and write the fields with the methods of binary.LittleEndian or BigEndian. That code must follow changes to the type."
	case facts.Element(t) != nil && facts.IsInterface(facts.Element(t)):
		return "Use a struct with the fields that you need: here every key and value is allocated. Fields that it lacks are then dropped."
	case p.Calls(call, "encoding/json.Unmarshal", "encoding/xml.Unmarshal") ||
		p.Callee(call) != nil && p.Callee(call).Name() == "Decode":
		return "Decode each text once and keep the result, leave out the fields that you do not read, or use a generated decoder. A result that is shared must not be changed."
	}
	return "Keep the encoded form of what does not change, or append the fields of this type to a buffer yourself. " +
		"That code must escape text as the library does, and follow changes to the type."
}
