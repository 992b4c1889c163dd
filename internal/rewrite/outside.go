package rewrite

import (
	"go/ast"

	"example.com/hotpath/internal/code"
)

// hoistHostname accepts any call of os.Hostname, in a program that does not set the name.
func hoistHostname(d *draft, n ast.Node) {
	call := n.(*ast.CallExpr)
	d.require(d.Callee(call) != nil, "it is called through a variable")
	for _, file := range d.Files {
		for other := range code.All[*ast.CallExpr](file.Syntax) {
			if d.Calls(other, "syscall.Sethostname", "golang.org/x/sys/unix.Sethostname") {
				d.refuseAt(other, "the program sets the host name")
			}
		}
	}
	d.Summary, d.Assumes = "read the host name once", "the host name does not change while the program runs"
	d.once(call, "cachedHostname", d.copyTo(call, d.fileScope(call)), "string", "error")
}

// cacheLocation accepts any call of time.LoadLocation. "Local" is not kept, as a
// program may set time.Local.
func cacheLocation(d *draft, n ast.Node) {
	call := n.(*ast.CallExpr)
	d.require(d.Callee(call) != nil, "it is called through a variable")
	d.requireNeverOverwritten("time.Location")
	d.Summary, d.Assumes = "keep each time zone", "the time-zone files do not change while the program runs"
	d.replace(call.Fun, d.cached(call, cache{
		name: "loadLocation", of: "time.LoadLocation", parameter: "name", result: "*time.Location", fallible: true, unless: `"Local"`,
	}))
}
