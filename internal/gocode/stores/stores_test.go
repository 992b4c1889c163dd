package stores

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/hotpath/internal/gocode/gotool"
)

// Each variable whose name begins with "grows" only does, and no other.
const source = `package main

import "sync"

type cart struct{ raw []byte }

type cache struct {
	growsLazily, emptied map[int]*cart
	growsMade            map[string]int
}

type sink interface{ put(*note) }

type list []*cart

var sized list

func fill() { sized = make(list, 10) }

type note struct{ text string }

type board struct{ growsNotes []*note }

func (b *board) put(n *note) { b.growsNotes = append(b.growsNotes, n) }

var (
	growsCarts                                           = map[int]*cart{}
	deleted, cleared, replaced, aliased, passed, constant map[int]int
	growsShards, aliasedShards, deletedShards            [4]map[int]int
	growsList, trimmed, spliced, overwritten             []int
	growsSync, deletedSync                               sync.Map
	growsNames                                           []string
)

func init() { constant[1] = 1 }

func newCart() *cart {
	c := new(cart)
	c.raw = make([]byte, 100) // cart
	return c
}

func remember(c *cart) { growsCarts[len(growsCarts)] = c }

func use(c *cache, s sink, name string) {
	made := newCart()
	remember(made)
	s.put(&note{name + "!"}) // note
	growsNames = append(growsNames, name+name) // name
	_ = make([]byte, len(made.raw)) // nothing
	if c.growsLazily == nil {
		c.growsLazily = map[int]*cart{}
	}
	c.growsLazily[1], c.emptied[1] = nil, nil
	c.emptied = map[int]*cart{}
	c = &cache{growsMade: make(map[string]int)}
	c.growsMade[name]++
	deleted[1], cleared[1], replaced[1], aliased[1], passed[1] = 1, 1, 1, 1, 1
	delete(deleted, 1)
	clear(cleared)
	replaced = nil
	alias := aliased
	func(map[int]int) {}(passed)
	growsShards[0][1], aliasedShards[0][1], deletedShards[0][1] = 1, 1, 1
	alias = aliasedShards[0]
	delete(alias, 1)
	delete(deletedShards[0], 1)
	growsList, trimmed, spliced = append(growsList, 1), append(trimmed, 1), append(spliced, 1)
	for range growsList {
		trimmed, spliced, overwritten[0] = trimmed[1:], append(spliced[:1], spliced[2:]...), growsList[0]
	}
	growsSync.Store(1, 1)
	growsSync.Load(1)
	deletedSync.Store(1, 1)
	deletedSync.LoadAndDelete(1)
}

func main() {}
`

func TestStores(t *testing.T) {
	dir, _ := filepath.EvalSymlinks(t.TempDir())
	file := filepath.Join(dir, "main.go")
	for name, text := range map[string]string{file: source, filepath.Join(dir, "go.mod"): "module m\ngo 1.26\n"} {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	x, err := Load(t.Context(), gotool.SelectFiles([]string{file}))
	if err != nil {
		t.Fatal(err)
	}
	variables := []*Variable{
		x.Lookup("main", "cache", "growsLazily"), x.Lookup("main", "cache", "emptied"), x.Lookup("m", "cache", "growsMade"),
	}
	for _, name := range x.packages[0].Types.Scope().Names() {
		if v := x.Lookup("main", "", name); v != nil {
			variables = append(variables, v)
		}
	}
	if len(variables) != 21 {
		t.Errorf("%d variables were found", len(variables))
	}
	for _, v := range variables {
		if v.OnlyGrows != strings.Contains(v.Name, ".grows") || len(v.Stores) == 0 {
			t.Errorf("%s only grows: %t; it is stored at %v", v.Name, v.OnlyGrows, v.Stores)
		}
	}

	for mark, want := range map[string][]string{
		"cart": {"main.growsCarts"}, "note": {"main.board.growsNotes"}, "name": {"main.growsNames"}, "nothing": nil,
	} {
		before, _, _ := strings.Cut(source, "// "+mark)
		line := 1 + strings.Count(before, "\n")
		var got []string
		for _, v := range x.Candidates(file, line, line) {
			got = append(got, v.Name)
		}
		if !slices.Equal(got, want) {
			t.Errorf("the candidates for the %s are %q, want %q", mark, got, want)
		}
	}
}
