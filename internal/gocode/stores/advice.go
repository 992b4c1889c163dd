package stores

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"example.com/hotpath/internal/gocode/gotool"
)

// Patience bounds the reading of a module. With a cold build cache, go first compiles all that it imports.
const Patience = 20 * time.Second

// A Guesser names the likely holders of what lines allocate. It reads each module once.
// The zero value is ready for use.
type Guesser struct {
	modules map[string]*Index // nil for one that cannot be read
}

// Candidates is that of the Index of the module around a file on this machine.
func (g *Guesser) Candidates(ctx context.Context, file string, line int) []*Variable {
	root := gotool.ModuleRoot(filepath.Dir(file))
	if _, known := g.modules[root]; !known && root != "" && !strings.Contains(root, "@v") && filepath.Base(root) != "src" {
		if g.modules == nil {
			g.modules = map[string]*Index{}
		}
		ctx, cancel := context.WithTimeout(ctx, Patience)
		defer cancel()
		g.modules[root], _ = Load(ctx, gotool.Selection{WorkDir: root, Patterns: []string{"./..."}}) // it was only to be a hint
	}
	if x := g.modules[root]; x != nil {
		return x.Candidates(file, line)
	}
	return nil
}

// Describe returns a sentence about candidates, or "" if there are none.
func Describe(candidates []*Variable) string {
	var parts []string
	for _, v := range candidates {
		part := fmt.Sprintf("%s, stored at %s:%d", v.Name, filepath.Base(v.Stores[0].Filename), v.Stores[0].Line)
		if v.OnlyGrows {
			part += ", from which nothing deletes"
		}
		parts = append(parts, part)
	}
	if parts == nil {
		return ""
	}
	return "Candidates for the holder, from the source alone: " + strings.Join(parts, "; ") +
		". hotpath holders -pid N measures it."
}
