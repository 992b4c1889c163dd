package once

import (
	"go/ast"

	"example.com/hotpath/internal/advice/edit"
)

// cacheLocation accepts any call of time.LoadLocation. "Local" is not kept, as a
// program may set time.Local.
func cacheLocation(d *edit.Draft, call *ast.CallExpr) {
	d.Require(d.Callee(call) != nil, "it is called through a variable")
	requireNeverOverwritten(d, "time.Location")
	d.Summary, d.Assumes = "keep each time zone", "the time-zone files do not change while the program runs"
	d.Replace(call.Fun, cached(d, call, cache{
		name: "loadLocation", of: "time.LoadLocation", parameter: "name", result: "*time.Location", fallible: true,
		keeps: func() string { return `name != "Local"` },
	}))
}
