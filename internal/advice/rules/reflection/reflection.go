package reflection

import (
	"example.com/hotpath/internal/advice/rule"
	"example.com/hotpath/internal/sys/unit"
)

// Calls returns the rule reflection.
func Calls() rule.Rule {
	return rule.Rule{
		Name:    "reflection",
		Family:  rule.Reflection,
		Summary: "Hot code works out types at run time",
		Doc: `Reflection checks types on every call, finds fields by their names, and puts values on the heap. The calls of one
function are one finding.

	slices.Equal(a, b)    // not reflect.DeepEqual(a, b)

Write the code for the concrete type, or work out fields and tags once for each reflect.Type. Such code must follow the
struct when it changes. Unlike DeepEqual, slices.Equal takes nil and empty for equal.`,
		Find: func(p *rule.Pass) {
			for call := range p.EachCall("reflect.*") {
				// Code for the concrete type would do the same as these.
				isNeeded := p.Calls(call, "reflect.New", "reflect.Make*", "reflect.Append*", "reflect.Copy",
					"reflect.Value.Set*", "reflect.Value.Grow")
				if isNeeded || p.Callee(call) == nil {
					continue
				}
				why, advice := p.ShowCallee(call)+" works out at run time what the compiler could know.",
					"Write the code for the concrete type"+p.Since("go1.18", call, " or with a type parameter", "")+
						", or look up fields and tags once for each reflect.Type and keep their indices. It must then follow changes to the type."
				if p.Calls(call, "reflect.DeepEqual") {
					why, advice = "reflect.DeepEqual walks both values by reflection.",
						"Compare with ==, "+p.Since("go1.21", call, "slices.Equal, maps.Equal", "a loop")+" or an Equal method. Those do not follow pointers, and take nil and empty for equal."
				}
				judge := rule.Say(why, advice)
				if p.Calls(call, "reflect.Value.Interface") {
					judge = judgeBoxing(advice)
				}
				// A line often has several calls, and the finding names the costliest.
				inCall := rule.Either(rule.Directly("reflect.").And(p.Into(call)), rule.Allocating("convT"))
				claims := []rule.Claim{p.Claim(call, inCall)}
				p.Report(rule.Match{Node: call, Group: p.Func(call), Claims: claims, Judge: judge}, call)
			}
		},
	}
}

// judgeBoxing is for Value.Interface, whose cost is the copy that it makes.
func judgeBoxing(advice string) func(rule.Measured) (rule.Words, bool) {
	return func(m rule.Measured) (rule.Words, bool) {
		if m.BulkSize >= rule.LargeValue {
			return rule.Words{
				Why:    "Value.Interface copies the whole value to the heap, " + unit.Size(m.BulkSize) + " each time.",
				Advice: "Go on with the reflect.Value itself, or take Addr first. The value is then shared, and no longer a copy.",
			}, true
		}
		return rule.Words{Why: "Value.Interface checks the type at run time, and may copy the value to the heap.", Advice: advice}, true
	}
}
