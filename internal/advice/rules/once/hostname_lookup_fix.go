package once

import (
	"go/ast"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/gocode/facts"
)

// hoistHostname accepts any call of os.Hostname, in a program that does not set the name.
func hoistHostname(d *edit.Draft, call *ast.CallExpr) {
	d.Require(d.Callee(call) != nil, "it is called through a variable")
	for _, file := range d.Files {
		for other := range facts.All[*ast.CallExpr](file.Syntax) {
			if d.Calls(other, "syscall.Sethostname", "golang.org/x/sys/unix.Sethostname") {
				d.RefuseAt(other, "the program sets the host name")
			}
		}
	}
	d.Summary, d.Assumes = "read the host name once", "the host name does not change while the program runs"
	once(d, call, "cachedHostname", d.CopyTo(call, d.FileScope(call)), "string", "error")
}
