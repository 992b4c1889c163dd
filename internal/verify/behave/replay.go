package behave

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"example.com/hotpath/internal/gocode/gotool"
	"example.com/hotpath/internal/verify/behave/spell"
	"example.com/hotpath/internal/verify/behave/wire"
)

const replayPrefix = "BenchmarkReplay"

// replay writes the captured calls as benchmarks: those of each changed function, or else of a caller.
func (c *comparison) replay(ctx context.Context, caches []string) (_ *Replay, whyNot string) {
	whyNot = "no calls of the changed code were captured that can be made again"
	var source strings.Builder
	timed := map[string]bool{}
	for _, isCaller := range []bool{false, true} {
		for _, t := range c.targets {
			isUntimed := func(name string) bool { return !timed[name] }
			isWanted := c.hasLines(t.name) != isCaller && slices.ContainsFunc(c.below(t.name), isUntimed)
			if !isWanted || c.findings[t.name].isSolid() {
				continue
			}
			cases := c.spellable(t.real)
			if len(cases) == 0 || strings.Contains(source.String(), replayPrefix+spell.Identifier(t.name)+"(") {
				continue
			}
			isBelow := func(name string) bool { return slices.Contains(c.below(t.name), name) }
			if i := slices.IndexFunc(caches, isBelow); i >= 0 {
				whyNot = "the new " + caches[i] + " remembers its input, so a replay would only time a cache"
				c.warnings.Add("replay-cached", "%s", whyNot)
				continue
			}
			audits, _, err := c.auditBoth(ctx, cases)
			if err != nil {
				continue
			}
			changesArgs := audits[before].changesArgs
			for i, changes := range audits[after].changesArgs {
				changesArgs[i] = changesArgs[i] || changes
			}
			source.WriteString(c.benchmark(t.name, cases, changesArgs))
			for _, name := range c.below(t.name) {
				timed[name] = timed[name] || isCaller || name == t.name
			}
		}
	}
	if replay := c.replayOf(source.String()); replay != nil {
		return replay, ""
	}
	return nil, whyNot
}

// replayOf returns nil if there are no benchmarks.
func (c *comparison) replayOf(benchmarks string) *Replay {
	file := c.speller.File(benchmarks)
	if benchmarks == "" || file == nil {
		return nil
	}
	with := func(p *gotool.Package) gotool.Edits {
		edits := gotool.Edits{filepath.Join(p.Dir, "hotpath_replay_test.go"): file}
		maps.Copy(edits, p.Edits())
		return edits
	}
	return &Replay{Old: with(&c.Old), New: with(&c.New), Pattern: "^" + replayPrefix, Source: file}
}

// spellable returns an even sample of the distinct cases that can be written as Go of a bearable size.
func (c *comparison) spellable(cases []wire.Case) (sample []wire.Case) {
	const most, mostText = 40, 1 << 20
	seen := map[string]bool{}
	cases = slices.DeleteFunc(slices.Clone(cases), func(steps wire.Case) bool {
		code, _ := c.speller.Benchmark(steps)
		text := strings.Join(code.Statements, "\n")
		isNew := !seen[text]
		seen[text] = true
		return !isNew || !code.IsExact || hasPinned(steps)
	})
	for i, size := 0, 0; i < min(most, len(cases)) && size < mostText; i++ {
		sample = append(sample, cases[i*len(cases)/min(most, len(cases))])
		size += sizeOf(sample[i])
	}
	return sample
}

// benchmark makes each call once in an iteration. A call that changes its arguments or its receiver
// gets new ones each time, at a cost to both sides: it must not find them sorted, or its answer cached.
func (c *comparison) benchmark(name string, cases []wire.Case, changesArgs []bool) string {
	var text strings.Builder
	fmt.Fprintf(&text, "func %s%s(b *testing.B) {\nvar calls []func()\n", replayPrefix, spell.Identifier(name))
	for i, steps := range cases {
		code, results := c.speller.Benchmark(steps)
		once := len(code.Statements) - 1
		if changesArgs[i] {
			once = 0
		}
		each := code.Statements[once:]
		for _, result := range results {
			each = append(each, "runtime.KeepAlive("+result+")")
		}
		call := "calls = append(calls, func() {\n" + strings.Join(each, "\n") + "\n})\n"
		if once > 0 {
			call = "{\n" + strings.Join(code.Statements[:once], "\n") + "\n" + call + "}\n"
		}
		text.WriteString(call)
	}
	text.WriteString("b.ReportAllocs()\nb.ResetTimer()\n")
	text.WriteString("for i := 0; i < b.N; i++ {\nfor _, call := range calls {\ncall()\n}\n}\n}\n\n")
	return text.String()
}
