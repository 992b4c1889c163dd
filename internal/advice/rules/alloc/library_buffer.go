package alloc

import (
	"go/ast"
	"slices"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/advice/rule"
	"example.com/hotpath/internal/gocode/facts"
)

// LibraryBuffer returns the rule library-buffer.
func LibraryBuffer() rule.Rule {
	return rule.Rule{
		Name:    "library-buffer",
		Family:  rule.Alloc,
		Fix:     rule.ConditionalFix,
		Summary: "A helper of the standard library allocates its buffers again for each use",
		Doc: `io.Copy, io.ReadAll, the types of bufio and compress, a json.Decoder, a tabwriter, a source of random
numbers and a timer each start with nothing. Most can be given memory, or reset and used again.

	n, err := io.CopyBuffer(dst, src, buf)

What is used again serves one goroutine at a time, and keeps the largest size that it has had.`,
		Cause: "alloc",
		Find: func(p *rule.Pass) {
			for _, h := range libraryBuffers() {
				if h.made != "" && isMadeOften(p, h) {
					reportLaterUse(p, h)
				}
				for call := range p.EachCall(h.calls...) {
					if p.RunsOnce(call) && !p.Calls(call, "io.ReadAll", "io/ioutil.ReadAll") {
						continue
					}
					claim, why := p.Claim(call, h.test), p.ShowCallee(call)+h.why
					if h.made != "" && p.Func(call) != nil { // the use may be behind a wrapper
						claim = rule.Claim{Span: p.Between(call.Pos(), p.Func(call).End()), Test: h.test, Deep: true}
						why = p.ShowCallee(call) + " makes a " + h.made + " that" + h.why
					}
					p.Report(rule.Match{
						Node: call, Rewrite: edit.With(poolCompressor, call),
						Claims: []rule.Claim{claim}, Judge: rule.Say(why, h.advice),
					}, call)
				}
			}
		},
	}
}

func isMadeOften(p *rule.Pass, h libraryBuffer) bool {
	return slices.ContainsFunc(p.Files, func(file *facts.File) bool {
		return facts.Has(file.Syntax, func(call *ast.CallExpr) bool {
			return p.Calls(call, h.calls...) && !p.RunsOnce(call)
		})
	})
}

// reportLaterUse is for a helper that allocates in another function than the one which made it.
func reportLaterUse(p *rule.Pass, h libraryBuffer) {
	for function := range rule.Each[*ast.FuncDecl](p) {
		if function.Body != nil && !p.RunsOnce(function.Body) {
			p.Report(rule.Match{
				Node: function, Precedence: 1, Group: h.made,
				Rewrite: func(d *edit.Draft) { d.Refuse("it is made in another function") },
				Claims:  []rule.Claim{{Span: p.Between(function.Pos(), function.End()), Test: h.test}},
				Judge:   rule.Say("A new "+h.made+" is made for each use, and here it"+h.why, h.advice),
			})
		}
	}
}

type libraryBuffer struct {
	calls       []string
	test        rule.Test
	made        string // if it is not "", the call makes this, which allocates only as it is used
	why, advice string
}

func libraryBuffers() []libraryBuffer {
	const oneAtATime = " It then serves one goroutine at a time."
	const pooled = "Keep them in a sync.Pool, and call Reset for each use. Nothing may use one after Put."
	return []libraryBuffer{{
		calls: []string{"io.ReadAll", "io/ioutil.ReadAll"}, test: rule.AllocatingIn("io.ReadAll"),
		why: " does not know the size, so it allocates and copies again and again as it reads.",
		advice: "If the size is known, make the slice and use io.ReadFull. Otherwise read into a bytes.Buffer that is " +
			"kept, or work on the stream. A size from outside needs a limit.",
	}, {
		calls: []string{"io.Copy", "io.CopyN"}, test: rule.AllocatingIn("io.copyBuffer"),
		why:    " allocates 32 KiB for each call, unless one side has WriteTo or ReadFrom.",
		advice: "Keep a buffer, and pass it to io.CopyBuffer." + oneAtATime,
	}, {
		calls: []string{"io.Copy", "io.CopyN", "bytes.Buffer.ReadFrom"},
		test:  rule.Under("bytes.(*Buffer).ReadFrom").And(rule.Under("bytes.(*Buffer).grow")),
		why: " grows the Buffer as it reads, and copies it each time. It does so even if the data just fits, " +
			"to look for the end.",
		advice: "If the size is known, first Grow the Buffer by that and bytes.MinRead more. " +
			"A size from outside needs a limit.",
	}, {
		calls: []string{"bufio.NewReader*", "bufio.NewWriter*"}, test: rule.AllocatingIn("bufio.New"),
		why: " allocates a buffer each time, of 4 KiB by default.", advice: pooled,
	}, {
		calls: []string{"bufio.NewScanner"}, test: rule.AllocatingIn("bufio.(*Scanner).Scan"),
		made: "Scanner", why: " allocates 4 KiB or more for its lines.",
		advice: "Keep a slice, and give it to each Scanner with Buffer. For text in memory, cut it at the line ends.",
	}, {
		calls: []string{"encoding/json.NewDecoder"},
		test:  rule.AllocatingIn("encoding/json.NewDecoder", "encoding/json.(*Decoder).refill"),
		made:  "Decoder", why: " grows a buffer of its own for the whole value.",
		advice: "For one value, read into a buffer that is kept and call json.Unmarshal. " +
			"That refuses anything after the value.",
	}, {
		calls: []string{"text/tabwriter.NewWriter"}, test: rule.AllocatingIn("text/tabwriter."),
		made: "tabwriter", why: " grows its cells and lines from nothing.",
		advice: "Keep one Writer, and call Init for each use." + oneAtATime,
	}, {
		calls: []string{"compress/gzip.NewWriter*", "compress/zlib.NewWriter*", "compress/flate.NewWriter"},
		test:  rule.Under("compress/flate.NewWriter"),
		made:  "compressor", why: " allocates hundreds of KiB of tables.", advice: pooled,
	}, {
		calls: []string{"compress/gzip.NewReader", "compress/zlib.NewReader*", "compress/flate.NewReader*"},
		test:  rule.Under("compress/flate.NewReader", "bufio.NewReader"),
		why:   " allocates about 40 KiB each time, for its window and tables.", advice: pooled,
	}, {
		calls: []string{"math/rand.NewSource"}, test: rule.Under("math/rand.NewSource", "math/rand.newSource"),
		why:    " fills 5 KiB of state from its seed, which takes as long as drawing thousands of numbers.",
		advice: "Keep one generator, or call the functions of the package, which goroutines may share.",
	}, {
		calls: []string{"time.NewTimer", "time.After"}, test: rule.Directly("time.NewTimer", "time.After"),
		why: " allocates a timer and a channel each time, also when nothing has to wait.",
		advice: "Try a select with a default first, and make the timer only if that fails. " +
			"Or keep one timer, and Reset it.",
	}}
}
