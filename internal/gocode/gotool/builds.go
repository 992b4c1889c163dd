package gotool

import (
	"context"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/tools/go/packages"
)

// A Target is a platform or some tags that code may be built for.
type Target struct {
	Platform string // "GOOS/GOARCH", or "" for the one at hand
	Tags     string // with commas, beside those of the build flags
}

func (t Target) String() string {
	if t.Platform != "" {
		return t.Platform
	}
	return "-tags " + t.Tags
}

// OtherTargets returns the usual platforms, one of 32 bits, and the platforms and tags that
// the Go files of the packages name. Those must be given by their absolute folders.
func (s Selection) OtherTargets(ctx context.Context) ([]Target, error) {
	out, err := run(ctx, s.WorkDir, "tool", "dist", "list")
	if err != nil {
		return nil, err
	}
	var targets []Target
	add := func(t Target) {
		if !slices.Contains(targets, t) {
			targets = append(targets, t)
		}
	}
	platforms := strings.Fields("linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64 linux/386")
	for _, platform := range platforms {
		add(Target{Platform: platform})
	}
	platforms = append(platforms, strings.Fields(string(out))...)
	addPlatform := func(word string) bool {
		i := slices.IndexFunc(platforms, func(platform string) bool { return slices.Contains(strings.Split(platform, "/"), word) })
		if i >= 0 {
			add(Target{Platform: platforms[i]})
		}
		return i >= 0
	}
	paths := slices.Collect(maps.Keys(s.Edits)) // some may not be on the disk
	for _, dir := range s.Patterns {
		entries, err := os.ReadDir(dir)
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	slices.Sort(paths)
	for _, path := range paths {
		name, isGo := strings.CutSuffix(filepath.Base(path), ".go")
		if !isGo || strings.HasSuffix(name, "_test") || !slices.Contains(s.Patterns, filepath.Dir(path)) {
			continue
		}
		for _, suffix := range strings.Split(name, "_")[1:] {
			addPlatform(suffix)
		}
		tags := slices.DeleteFunc(s.constraintWords(path), func(word string) bool { return addPlatform(word) || isImplied(word) })
		for _, tag := range tags {
			add(Target{Tags: tag})
			add(Target{Tags: strings.Join(tags, ",")})
		}
	}
	return targets, nil
}

// isImplied reports whether a word of a constraint is set by go, or by nobody.
func isImplied(word string) bool {
	return strings.Contains(word, ".") || slices.Contains([]string{"ignore", "cgo", "unix", "gc", "gccgo"}, word)
}

// constraintWords returns the names in a file's //go:build line.
func (s Selection) constraintWords(path string) []string {
	var text any // if nil, the parser reads the file
	if edited, ok := s.Edits[path]; ok {
		text = edited
	}
	file, _ := parser.ParseFile(token.NewFileSet(), path, text, parser.PackageClauseOnly|parser.ParseComments)
	if file == nil {
		return nil
	}
	for _, group := range file.Comments {
		for _, comment := range group.List {
			if expression, ok := strings.CutPrefix(comment.Text, "//go:build "); ok {
				return strings.FieldsFunc(expression, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("!&|()", r) })
			}
		}
	}
	return nil
}

// TypeCheck checks the packages, given by their absolute folders, for another target. It reads
// only the declarations of their dependencies, which is far quicker than compiling those.
func (s Selection) TypeCheck(ctx context.Context, target Target) (Outcome, error) {
	parse := func(files *token.FileSet, path string, text []byte) (*ast.File, error) {
		if !slices.Contains(s.Patterns, filepath.Dir(path)) {
			return parseDeclarations(files, path, text), nil
		}
		return parser.ParseFile(files, path, text, parser.SkipObjectResolution)
	}
	// Without cgo, nothing needs a C compiler. It is also how most programs are built for another platform.
	env := []string{"CGO_ENABLED=0"}
	if system, architecture, ok := strings.Cut(target.Platform, "/"); ok {
		env = append(env, "GOOS="+system, "GOARCH="+architecture)
	}
	const mode = packages.NeedName | packages.NeedImports | packages.NeedDeps | packages.NeedModule | packages.NeedTypes | packages.NeedTypesSizes
	s, err := s.withTags(ctx, target.Tags)
	if err != nil {
		return Outcome{}, err
	}
	loaded, err := s.loadPackages(ctx, packages.Config{Mode: mode, Env: env, ParseFile: parse})
	var complaints []string
	if err != nil {
		complaints = append(complaints, err.Error())
	}
	for _, p := range loaded {
		for _, e := range p.Errors {
			complaints = append(complaints, e.Error())
		}
	}
	return Outcome{Passed: complaints == nil, Output: strings.Join(complaints, "\n")}, ctx.Err()
}

// withTags adds to the selection's tags. Go heeds only the last list, and that of GOFLAGS is the first.
func (s Selection) withTags(ctx context.Context, tags string) (Selection, error) {
	if tags == "" {
		return s, nil
	}
	toolchain, err := toolchainIn(ctx, s.WorkDir)
	given := toolchain.flag("tags")
	for _, flag := range s.Flags {
		if list, ok := strings.CutPrefix(flag, "-tags="); ok {
			given = list
		}
	}
	s.Flags = append(slices.Clone(s.Flags), "-tags="+strings.Join(append(strings.Fields(given), tags), ","))
	return s, err
}
