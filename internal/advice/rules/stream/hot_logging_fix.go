package stream

import (
	"fmt"
	"go/ast"
	"go/types"
	"strings"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/gocode/facts"
)

// A logLine is a call that logs.
type logLine struct {
	call     *ast.CallExpr
	runsOnce func(ast.Node) bool
}

// batchLog accepts a program that gives package log or log/slog a file in one place, in package main.
// The lines then reach the file in batches. The last one is written when main returns
// or panics, and before each os.Exit and log.Fatal of that package.
func batchLog(d *edit.Draft, line logLine) {
	outlet := soleOutlet(d)
	file, pkg := outlet.Args[0], d.File(outlet).Package
	d.Require(!d.Calls(line.call, "go.uber.org/*", "github.com/*", "k8s.io/*") || d.Target(line.call) != nil,
		"only the logs of the standard library are written in batches")
	d.Require(pkg.Name == "main" && !d.File(outlet).IsTest() && d.File(outlet).IsAlwaysBuilt() && line.runsOnce(outlet),
		"the log does not get its output once, in package main")
	d.Require(types.TypeString(d.TypeOf(file), nil) == "*os.File" &&
		d.Var(file) != nil, "the log does not go straight to a file")
	isOpenedHere := facts.IsLocal(d.Var(file)) && len(d.Writes(d.Var(file))) == 1 &&
		d.Calls(d.Value(d.Var(file)), "os.*", "io/ioutil.*")
	d.Require(isOpenedHere || d.Var(file).Pkg().Path() == "os", "other code may use the log's file")
	main := pkg.Types.Scope().Lookup("main")
	d.Require(main != nil && d.Name(main) != nil, "there is no function main")

	batch, kind := d.GlobalName(outlet, nil, "logBatch"), d.GlobalName(outlet, nil, "batchWriter")
	stop := batch + ".Stop()"
	d.Replace(file, batch+".To("+d.Text(file)+")")
	if decl := d.Parent(d.Name(main)); d.Func(outlet) == decl {
		d.InsertAfter(d.Stmt(outlet), "defer "+stop) // before a deferred Close
	} else {
		d.InsertAtTop(facts.Body(decl), "defer "+stop)
	}
	requireSoleWriter(d, outlet, d.Parent(d.Name(main)))
	for _, f := range d.Files {
		if f.Package == pkg && !f.IsTest() {
			requireExitsInSight(d, f)
		}
		for call := range facts.All[*ast.CallExpr](f.Syntax) {
			if d.Var(file).Name() == "Stdout" && d.Calls(call, "fmt.Print*") && !f.IsTest() {
				d.RefuseAt(call, "the log's file is also used")
			}
			isEarlier := d.Func(call) == d.Func(outlet) && call.Pos() < outlet.Pos()
			if d.Calls(call, "os.Exit", "log.Fatal*", "log.Logger.Fatal*") && !isEarlier && !f.IsTest() {
				d.Require(f.Package == pkg && !d.IsDelayed(call), "the last lines would be lost at %s", d.Where(call))
				stopBefore(d, call, stop)
			}
		}
	}
	d.AddFile(outlet, "logbatch.go", fmt.Sprintf(batchWriter, batch, kind))
	d.Summary, d.Shares = "write the log in batches", true
	d.Condition = "the lines of the log may come a tenth of a second late, and the last of them be lost when " +
		"the process is killed, crashes outside main's goroutine, or is ended by another package"
}

// soleOutlet returns the one call that gives a logger its output. One in a test counts too: that is then the
// logger that was measured.
func soleOutlet(d *edit.Draft) *ast.CallExpr {
	var outlets []*ast.CallExpr
	for _, file := range d.Files {
		for call := range facts.All[*ast.CallExpr](file.Syntax) {
			if d.Calls(call, "log.SetOutput", "log.New", "log.Logger.SetOutput", "log/slog.NewTextHandler",
				"log/slog.NewJSONHandler") {
				outlets = append(outlets, call)
			}
		}
	}
	d.Require(len(outlets) == 1, "the log does not get its output in exactly one place")
	return outlets[0]
}

// requireSoleWriter refuses if other code uses the log's file, but to close it when main returns.
func requireSoleWriter(d *edit.Draft, outlet *ast.CallExpr, main ast.Node) {
	for _, ref := range d.Refs(d.Var(outlet.Args[0])) {
		closing := d.MethodCall(ref)
		isClosedLast := d.Calls(closing, "os.File.Close") && facts.Is[*ast.DeferStmt](d.Parent(closing)) &&
			d.Func(ref) == main && d.Func(outlet) == main && ref.Pos() < outlet.Pos()
		if !facts.Within(ref, outlet) && !isClosedLast && !d.File(ref).IsTest() {
			d.RefuseAt(ref, "the log's file is also used")
		}
	}
}

// requireExitsInSight refuses if a file may reach os.Exit or log.Fatal through a function value or an
// interface, as the last batch could not be written first.
func requireExitsInSight(d *edit.Draft, file *facts.File) {
	for name := range facts.All[*ast.Ident](file.Syntax) {
		function, ok := d.Uses[name].(*types.Func)
		if !ok || function.FullName() != "os.Exit" && !strings.HasPrefix(name.Name, "Fatal") {
			continue
		}
		receiver, call := function.Signature().Recv(), facts.Enclosing[*ast.CallExpr](d.Program, name)
		isAbstract := receiver != nil && types.IsInterface(receiver.Type())
		if isAbstract || call == nil || d.Callee(call) == nil || !facts.Within(name, call.Fun) {
			d.RefuseAt(name, "%s may end the program, and is not called directly", name)
		}
	}
}

// stopBefore puts a statement between the arguments of a call and the call. In
// log.Fatal(server.ListenAndServe()), the argument is all of the program's work.
func stopBefore(d *edit.Draft, call *ast.CallExpr, stop string) {
	if len(call.Args) == 1 && d.Effects(call.Args[0]).Opaque && !facts.Is[*types.Tuple](d.TypeOf(call.Args[0])) {
		name := "result"
		if facts.TypeName(d.TypeOf(call.Args[0])) == "error" {
			name = "err"
		}
		name = d.LocalName(call, name, "exit"+edit.Capitalised(name))
		stop = name + " := " + d.Text(call.Args[0]) + "\n" + stop
		d.Splice(call.Args[0].Pos(), call.Args[0].End(), name)
	}
	d.MoveBefore(d.Stmt(call), stop)
}

const batchWriter = `package main

import (
	"os"
	"sync"
	"time"
)

// %[1]s takes the lines of the log. Call Stop before the program exits.
var %[1]s %[2]s

// A %[2]s writes whole lines to a file, 32 KiB at a time and at most 100 ms late.
type %[2]s struct {
	mu      sync.Mutex
	file    *os.File
	pending []byte
	stopped bool
}

// To sets the file.
func (w *%[2]s) To(file *os.File) *%[2]s {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.file = file
	return w
}

func (w *%[2]s) Write(line []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.pending = append(w.pending, line...)
	if w.stopped || len(w.pending) >= 32<<10 {
		return len(line), w.flush()
	}
	if len(w.pending) == len(line) {
		time.AfterFunc(100*time.Millisecond, func() {
			w.mu.Lock()
			defer w.mu.Unlock()
			_ = w.flush() // a log has nowhere to report its own failure
		})
	}
	return len(line), nil
}

// Stop writes what is pending, and every later line at once.
func (w *%[2]s) Stop() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.stopped = true
	_ = w.flush()
}

func (w *%[2]s) flush() (err error) {
	if len(w.pending) > 0 {
		_, err = w.file.Write(w.pending)
		w.pending = w.pending[:0]
	}
	return err
}
`
