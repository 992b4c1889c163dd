package gotool

import (
	"context"
	"fmt"
	"go/version"
	"hash/fnv"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// ShuffleFlags returns the linker's flags for an order of functions that the seed
// decides, as far as the toolchain has them. With aligned, each function also
// starts on a cache line, wherever it lands.
func (t Toolchain) ShuffleFlags(seed int, aligned bool) (flags []string) {
	if t.isAtLeast("go1.23") {
		flags = append(flags, fmt.Sprint("-randlayout=", seed))
	}
	if aligned && t.isAtLeast("go1.25") {
		flags = append(flags, "-funcalign=64")
	}
	return flags
}

// isAtLeast takes a toolchain without a release's name for one in development.
func (t Toolchain) isAtLeast(release string) bool {
	name, _, _ := strings.Cut(t.GOVERSION, " ")
	return !version.IsValid(name) || version.Compare(name, release) >= 0
}

// Sources are the files that go into a binary, and that the user may edit.
type Sources []string

// TestSources lists the Sources of the package's test binary.
func (p *Package) TestSources(ctx context.Context, t Toolchain) (Sources, error) {
	const format = `{{define "files"}}{{range .}}{{.}}{{"\x00"}}{{end}}{{end}}` +
		`{{if not .Standard}}{{.Dir}}{{"\x00"}}{{template "files" .GoFiles}}{{template "files" .CgoFiles}}{{template "files" .CFiles}}` +
		`{{template "files" .HFiles}}{{template "files" .SFiles}}{{template "files" .EmbedFiles}}{{end}}`
	out, err := run(ctx, p.workDir, slices.Concat([]string{"list", "-e", "-deps", "-test", "-f", format}, p.flags, p.args)...)
	var sources Sources
	for line := range strings.Lines(string(out)) {
		names := strings.Split(strings.TrimSuffix(line, "\x00\n"), "\x00")
		for _, name := range names[1:] {
			if path := filepath.Join(names[0], name); !t.isCached(path) && p.edits[path] == nil {
				sources = append(sources, path)
			}
		}
	}
	return sources, err
}

// Checksum changes when one of the files does.
func (s Sources) Checksum() uint64 {
	sum := fnv.New64a()
	for _, path := range s {
		text, _ := os.ReadFile(path) // one that is gone counts as emptied
		fmt.Fprintln(sum, len(text))
		sum.Write(text)
	}
	return sum.Sum64()
}
