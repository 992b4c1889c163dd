package stream

import (
	"go/ast"
	"slices"
	"strings"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/advice/rule"
	"example.com/hotpath/internal/gocode/facts"
	"example.com/hotpath/internal/gocode/funcname"
)

// Unbuffered returns the rule unbuffered-io.
func Unbuffered() rule.Rule {
	return rule.Rule{
		Name:    "unbuffered-io",
		Family:  rule.Stream,
		Fix:     rule.ConditionalFix,
		Summary: "Many small reads or writes are each a system call",
		Doc: `A system call costs about as much for one byte as for a few thousand. The rule speaks where a loop reads or writes,
and the profile shows the call going to the system with no buffer on the way, or a flush in every pass.
It is silent where the source shows a batch of a kilobyte or more.

	out := bufio.NewWriter(file)
	...
	return out.Flush()

A buffered writer needs a Flush, whose error counts, and a crash loses what it holds. A buffered reader reads ahead, so
nothing else may read the same file. On a packet socket, put several messages in one packet.`,
		Find: func(p *rule.Pass) {
			for call := range p.EachCall("bufio.Writer.Flush", "encoding/csv.Writer.Flush") {
				if loop := p.LoopAround(call, 2); loop != nil && p.Receiver(call) != nil &&
					p.SeemsInvariant(p.Receiver(call), loop) {
					p.Report(rule.Match{
						Node: call, Rewrite: edit.With(bufferWrites, call),
						Claims: []rule.Claim{p.Claim(call, rule.InSystemCall())},
						Judge: rule.Say(
							p.Show(p.Receiver(call))+" is flushed in each pass of the loop at "+
								p.Where(loop)+", so its buffer saves no system call.",
							"Flush once after the loop, or on a timer. Until then the reader sees nothing, and "+
								"a crash loses what the buffer holds."),
					}, call)
				}
			}
			for call := range rule.Each[*ast.CallExpr](p) {
				stream, data, reads, ok := transfer(p, call)
				if !ok || data != nil && isBatch(p, data) || !isRepeatedTransfer(p, call, stream) {
					continue
				}
				name, group := "standard output", any(nil)
				if stream != nil {
					name, group = p.Show(stream), p.Object(stream)
				}
				why, advice := "Each small write to "+name+" is a system call of its own.",
					"Write through a bufio.Writer, or send several messages at once. It needs a Flush whose "+
						"error is checked, and a crash loses what it holds."
				if reads {
					why, advice = "Each small read from "+name+" is a system call of its own.",
						"Read through a bufio.Reader. It reads ahead, so nothing else may read from "+name+"."
				}
				rewrite := bufferWrites
				if reads {
					rewrite = bufferReads
				}
				direct := rule.InSystemCall().Unless(rule.Under("bufio.", "net/http.", "compress/"))
				claims := []rule.Claim{p.Claim(call, rule.Either(direct, rule.Directly("os.(*File).", "net.(*conn).")))}
				p.Report(rule.Match{
					Node: call, Rewrite: edit.With(rewrite, call), Group: group, Claims: claims,
					Judge: rule.Say(why, advice),
				}, call)
			}
		},
	}
}

// transfer takes apart a call that reads or writes. The stream is nil for standard output,
// and the data is nil unless it is a slice of bytes.
func transfer(p *rule.Pass, call *ast.CallExpr) (stream, data ast.Expr, reads, ok bool) {
	callee := p.Callee(call)
	switch {
	case callee == nil || len(call.Args) == 0:
		return nil, nil, false, false
	case p.Calls(call, "fmt.Print*"):
	case p.Calls(call, "fmt.Fprint*", "fmt.Fscan*", "io.WriteString", "io.ReadFull",
		"io.ReadAtLeast", "encoding/binary.Read", "encoding/binary.Write"):
		stream = call.Args[0]
	case p.Receiver(call) != nil && p.Target(call) == nil &&
		slices.Contains([]string{"Read", "ReadAt", "Write", "WriteString", "Encode"}, callee.Name()):
		stream = p.Receiver(call)
	default:
		return nil, nil, false, false
	}
	if i := slices.IndexFunc(call.Args, func(arg ast.Expr) bool { return p.Slice(arg) != nil }); i >= 0 {
		data = call.Args[i]
	}
	isBuffered := stream != nil &&
		funcname.HasPrefix(facts.TypeName(facts.Deref(p.TypeOf(stream))),
			"bufio.", "bytes.", "strings.", "hash.", "net/http.")
	return stream, data, strings.HasPrefix(callee.Name(), "Read") ||
		strings.HasPrefix(callee.Name(), "Fscan"), !isBuffered
}

// isBatch reports whether the source shows that a slice is large, or is filled up to a limit.
func isBatch(p *rule.Pass, data ast.Expr) bool {
	const batch = 1024
	isLarge := func(size ast.Expr) bool {
		bytes, known := p.Int(p.Resolve(size))
		return known && bytes >= batch
	}
	if v := p.Var(data); v != nil && slices.ContainsFunc(p.Refs(v), func(ref ast.Expr) bool {
		test, ok := facts.Compared(p.Parent(p.Parent(ref)), func(side ast.Expr) bool { return side == p.Parent(ref) })
		return ok && p.IsBuiltin(p.Parent(ref), "len") && isLarge(test.Y)
	}) {
		return true
	}
	if slice, ok := ast.Unparen(data).(*ast.SliceExpr); ok && p.Size(p.TypeOf(slice.X)) >= batch {
		return true
	}
	return slices.ContainsFunc(p.Origins(data), func(origin ast.Expr) bool {
		name, args := p.Builtin(origin)
		return name == "make" && isLarge(args[len(args)-1]) ||
			p.Calls(origin, "bytes.Buffer.Bytes", "os.ReadFile", "io.ReadAll") && p.Loop(origin) == nil
	})
}

// isRepeatedTransfer reports whether more reads or writes follow on the same stream.
func isRepeatedTransfer(p *rule.Pass, call *ast.CallExpr, stream ast.Expr) bool {
	if stream == nil || p.Var(stream) != nil && p.Local(stream) == nil {
		return true // it outlives the call
	}
	if loop := p.LoopAround(call, 3); loop != nil &&
		(p.Local(stream) == nil || !facts.DeclaredIn(p.Local(stream), facts.Body(loop))) {
		return true
	}
	return facts.Has(p.Func(call), func(other *ast.CallExpr) bool {
		same, _, _, ok := transfer(p, other)
		return ok && other != call && same != nil && p.Same(same, stream)
	})
}
