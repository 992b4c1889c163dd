package symbol

import (
	"cmp"
	"slices"
	"sort"
)

// A Symbol is a named range of addresses in a binary.
type Symbol struct {
	Name          string // as the linker has it, which may be mangled
	Address, Size uint64
	code          bool
}

// Contains reports whether address is in the symbol.
func (s Symbol) Contains(address uint64) bool { return address-s.Address < s.Size }

// A symbolTable is sorted by address.
type symbolTable []Symbol

func (t symbolTable) sort() {
	slices.SortStableFunc(t, func(a, b Symbol) int { return cmp.Compare(a.Address, b.Address) })
}

// after returns the position of the first symbol that starts beyond address.
func (t symbolTable) after(address uint64) int {
	return sort.Search(len(t), func(i int) bool { return t[i].Address > address })
}

// at returns the symbol that holds address. Of several names for the same code,
// it takes the one that a programmer would know: malloc, and not __libc_malloc.
func (t symbolTable) at(address uint64) (Symbol, bool) {
	const maxAliases = 16
	var best Symbol
	end := t.after(address)
	for _, s := range slices.Backward(t[max(end-maxAliases, 0):end]) {
		if best.Size > 0 && s.Address != best.Address {
			break
		}
		if s.Contains(address) && (best.Size == 0 || underscores(s.Name) < underscores(best.Name)) {
			best = s
		}
	}
	return best, best.Size > 0
}

func underscores(name string) (count int) {
	for count < len(name) && name[count] == '_' {
		count++
	}
	return count
}

// endAtNext cuts each symbol off where the next starts, for formats with no sizes.
func endAtNext(t symbolTable) symbolTable {
	t.sort()
	for i := range t {
		if next := t.after(t[i].Address); next < len(t) {
			t[i].Size = min(t[i].Size, t[next].Address-t[i].Address)
		}
	}
	return t
}

func (b *Binary) readSymbolTable() symbolTable {
	t := symbolTable(b.readSymbols())
	for i := range t {
		switch t[i].Name {
		case "runtime.text", "runtime.etext", "_text", "_etext":
			t[i].Size = 0 // they mark the ends of the code, and hold none
		}
	}
	t.sort()
	return t
}

// FunctionAt returns the function whose code holds address.
func (b *Binary) FunctionAt(address uint64) (Symbol, bool) {
	if s, found := b.symbols().at(address); found && s.code {
		return s, true
	}
	if function := b.goTable().functionAt(address); function != nil {
		return Symbol{function.Name, function.Entry, function.End - function.Entry, true}, true
	}
	return Symbol{}, false
}

// A Frame is a place in the source.
type Frame struct {
	Function, File string
	Line           int
}

// FrameAt returns the function whose code holds address, with the file and line
// of that instruction. In inlined code, those are of the function that was
// inlined. The frame is zero if the binary does not tell.
func (b *Binary) FrameAt(address uint64) (frame Frame) {
	b.guard(func() {
		if frame = b.goTable().frameAt(address); frame.Function != "" {
			return
		}
		var named bool
		if frame, named = b.debug().frameAt(address); named {
			return
		}
		if s, found := b.FunctionAt(address); found {
			frame.Function = s.Name
		}
	})
	return frame
}

// CallsAt returns the frames at address, from the innermost inlined call to the
// function that holds the code. Without DWARF, it returns none.
func (b *Binary) CallsAt(address uint64) (frames []Frame) {
	b.guard(func() { frames = b.debug().callsAt(address, b.FrameAt(address)) })
	return frames
}
