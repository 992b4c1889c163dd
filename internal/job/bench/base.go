package bench

import (
	"context"
	"fmt"
	"strings"

	"example.com/hotpath/internal/gocode/git"
	"example.com/hotpath/internal/gocode/gotool"
	"example.com/hotpath/internal/sys/notice"
)

// At returns the suite as it was at a git revision. Close it.
func (s *Suite) At(ctx context.Context, rev string, reporter notice.Reporter) (*Suite, error) {
	reporter.Doing("copying " + rev)
	tree, err := git.Export(ctx, s.packages[0].Dir, rev)
	if err != nil {
		return nil, err
	}
	base := &Suite{Name: rev, pattern: s.pattern, tree: tree, aliases: map[string]string{}}
	if short := tree.Commit[:7]; !strings.HasPrefix(rev, short) {
		base.Name = fmt.Sprintf("%s (%s)", rev, short)
	}
	for _, submodule := range tree.Lacking {
		reporter.Warn(notice.Warningf("no-submodule", "%s lacks its submodule %s; if the benchmarks need that, fetch it with git submodule update --init", rev, submodule))
	}
	for _, p := range s.packages {
		if len(p.TestGoFiles)+len(p.XTestGoFiles) == 0 && len(s.packages) > 1 {
			continue
		}
		old, exists, err := p.In(ctx, gotool.Copy{Original: tree.Checkout, Dir: tree.Dir})
		if err != nil {
			base.Close()
			return nil, base.blame(err)
		} else if exists {
			base.packages, base.aliases[old.ImportPath] = append(base.packages, old), p.ImportPath
		}
	}
	return base, nil
}
