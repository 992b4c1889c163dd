package alloc

import (
	"example.com/hotpath/internal/advice/rule"
)

// LibraryBuffer returns the rule library-buffer.
func LibraryBuffer() rule.Rule {
	return rule.Rule{
		Name:    "library-buffer",
		Family:  rule.Alloc,
		Summary: "A helper of the standard library allocates its buffers again for each use",
		Doc: `io.Copy, io.ReadAll, a bufio.Scanner, a json.Decoder, a tabwriter, a compressor and a timer each start with
nothing. Most can be given memory, or reset and used again.

	n, err := io.CopyBuffer(dst, src, buf)

What is used again serves one goroutine at a time, and keeps the largest size that it has had.`,
		Cause: "alloc",
		Find: func(p *rule.Pass) {
			for _, h := range libraryBuffers() {
				for call := range p.EachCall(h.calls...) {
					if p.RunsOnce(call) && !p.Calls(call, "io.ReadAll", "io/ioutil.ReadAll") {
						continue
					}
					claims := []rule.Claim{p.Claim(call, h.test)}
					if h.isLazy && p.Func(call) != nil {
						claims[0] = rule.Claim{Span: p.Between(call.Pos(), p.Func(call).End()), Test: h.test, Deep: true}
					}
					p.Report(rule.Match{Node: call, Claims: claims, Judge: rule.Say(p.ShowCallee(call)+h.why, h.advice)}, call)
				}
			}
		},
	}
}

type libraryBuffer struct {
	calls       []string
	test        rule.Test
	isLazy      bool // it allocates as it is used, which may be behind a wrapper
	why, advice string
}

func libraryBuffers() []libraryBuffer {
	const oneAtATime = " It then serves one goroutine at a time."
	return []libraryBuffer{{
		[]string{"io.ReadAll", "io/ioutil.ReadAll"}, rule.AllocatingIn("io.ReadAll"), false,
		" does not know the size, so it allocates and copies again and again as it reads.",
		"If the size is known, make the slice and use io.ReadFull. Otherwise read into a bytes.Buffer that is kept, " +
			"or work on the stream. A size from outside needs a limit.",
	}, {
		[]string{"io.Copy", "io.CopyN"}, rule.AllocatingIn("io.copyBuffer"), false,
		" allocates 32 KiB for each call, unless one side has WriteTo or ReadFrom.",
		"Keep a buffer, and pass it to io.CopyBuffer." + oneAtATime,
	}, {
		[]string{"io.Copy", "io.CopyN", "bytes.Buffer.ReadFrom"},
		rule.Under("bytes.(*Buffer).ReadFrom").And(rule.Under("bytes.(*Buffer).grow")), false,
		" grows the Buffer as it reads, and copies it each time. It does so even if the data just fits, to look for the end.",
		"If the size is known, first Grow the Buffer by that and bytes.MinRead more. A size from outside needs a limit.",
	}, {
		[]string{"bufio.NewScanner"}, rule.AllocatingIn("bufio.(*Scanner).Scan"), true,
		" makes a Scanner that allocates 4 KiB or more for its lines.",
		"Keep a slice, and give it to each Scanner with Buffer. For text in memory, cut it at the line ends.",
	}, {
		[]string{"encoding/json.NewDecoder"},
		rule.AllocatingIn("encoding/json.NewDecoder", "encoding/json.(*Decoder).refill"), true,
		" makes a Decoder that grows a buffer of its own for the whole value.",
		"For one value, read into a buffer that is kept and call json.Unmarshal. That refuses anything after the value.",
	}, {
		[]string{"text/tabwriter.NewWriter"}, rule.AllocatingIn("text/tabwriter."), true,
		" makes a Writer that grows its cells and lines from nothing.",
		"Keep one Writer, and call Init for each use." + oneAtATime,
	}, {
		[]string{"compress/gzip.NewWriter*", "compress/zlib.NewWriter*", "compress/flate.NewWriter"},
		rule.Under("compress/flate.NewWriter"), true,
		" makes a Writer that allocates hundreds of KiB of tables.",
		"Keep the Writers in a sync.Pool, and call Reset for each use. Nothing may use one after Put.",
	}, {
		[]string{"time.NewTimer", "time.After"}, rule.Directly("time.NewTimer", "time.After"), false,
		" allocates a timer and a channel each time, also when nothing has to wait.",
		"Try a select with a default first, and make the timer only if that fails. Or keep one timer, and Reset it.",
	}}
}
