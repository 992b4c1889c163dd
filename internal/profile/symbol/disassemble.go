package symbol

import (
	"fmt"
	"io"
	"sync"

	"golang.org/x/arch/arm/armasm"
	"golang.org/x/arch/arm64/arm64asm"
	"golang.org/x/arch/x86/x86asm"
)

// A Syntax is a way to write instructions.
type Syntax int

const (
	// GoSyntax is that of the Go assembler, as go tool objdump prints it.
	GoSyntax Syntax = iota
	// IntelSyntax is Intel's. Other processors than x86 get their maker's.
	IntelSyntax
)

// An Instruction is one machine instruction.
type Instruction struct {
	Address uint64
	Size    int
	Text    string // "?" for bytes that are no known instruction
	File    string
	Line    int
}

// Disassemble returns the instructions of a function.
func (b *Binary) Disassemble(function Symbol, syntax Syntax) ([]Instruction, error) {
	d := decoder{Binary: b, syntax: syntax, start: function.Address}
	var decode func(code []byte, address uint64) (text string, size int)
	switch b.arch {
	case "amd64", "386":
		decode = d.x86
	case "arm64":
		decode = d.arm64
	case "arm":
		decode = d.arm
	default:
		return nil, fmt.Errorf("cannot disassemble %s: it is for the processor %q, and not amd64, 386, arm64 or arm",
			b.path, b.arch)
	}
	if s := b.sectionAt(function.Address); s != nil {
		d.code = s.read(function.Address, function.Size)
	}
	if len(d.code) == 0 {
		return nil, fmt.Errorf("%s does not hold the code of %s; name the executable, and not its debug information",
			b.path, function.Name)
	}
	var instructions []Instruction
	for offset := 0; offset < len(d.code); {
		in := Instruction{Address: d.start + uint64(offset), Size: 1, Text: unknownInstruction}
		b.guard(func() { in.Text, in.Size = decode(d.code[offset:], in.Address) })
		if frame := b.FrameAt(in.Address); frame.Line > 0 {
			in.File, in.Line = frame.File, frame.Line
		}
		instructions = append(instructions, in)
		offset += in.Size
	}
	return instructions, nil
}

const unknownInstruction = "?"

type decoder struct {
	*Binary
	syntax Syntax
	start  uint64
	code   []byte
}

func (d *decoder) x86(code []byte, address uint64) (string, int) {
	bits := 64
	if d.arch == "386" {
		bits = 32
	}
	in, err := x86asm.Decode(code, bits)
	switch {
	case len(code) >= 4 && string(code[:4]) == "\xf3\x0f\x1e\xfa":
		// C compilers start each function with this, and the decoder does not know it.
		if d.syntax == IntelSyntax {
			return "endbr64", 4
		}
		return "ENDBR64", 4
	case err != nil || in.Op == 0 || in.Len == 0:
		return unknownInstruction, 1
	case d.syntax == IntelSyntax:
		return x86asm.IntelSyntax(in, address, d.nameAt), in.Len
	}
	return x86asm.GoSyntax(in, address, d.nameAt), in.Len
}

// armDecoders guards x/arch's decoders for Arm, which note in a global what they have decoded.
var armDecoders sync.Mutex //nolint:gochecknoglobals // as global as what it guards

func (d *decoder) arm64(code []byte, address uint64) (string, int) {
	armDecoders.Lock()
	defer armDecoders.Unlock()
	in, err := arm64asm.Decode(code)
	switch {
	case err != nil || in.Op == 0:
		return unknownInstruction, 4
	case d.syntax == IntelSyntax:
		return arm64asm.GNUSyntax(in), 4
	}
	return arm64asm.GoSyntax(in, address, d.nameAt, d), 4
}

func (d *decoder) arm(code []byte, address uint64) (string, int) {
	armDecoders.Lock()
	defer armDecoders.Unlock()
	in, err := armasm.Decode(code, armasm.ModeARM)
	switch {
	case err != nil || in.Op == 0:
		return unknownInstruction, 4
	case d.syntax == IntelSyntax:
		return armasm.GNUSyntax(in), 4
	}
	return armasm.GoSyntax(in, address, d.nameAt, d), 4
}

// nameAt returns the symbol that an operand points into, and its start.
func (d *decoder) nameAt(address uint64) (string, uint64) {
	s, found := d.symbols().at(address)
	if !found {
		s, _ = d.FunctionAt(address)
	}
	return Demangle(s.Name), s.Address
}

// ReadAt gives the decoder the constants that lie among the function's code.
func (d *decoder) ReadAt(buffer []byte, address int64) (int, error) {
	offset := uint64(address) - d.start
	if offset >= uint64(len(d.code)) || len(buffer) > len(d.code[offset:]) {
		return 0, io.EOF
	}
	return copy(buffer, d.code[offset:]), nil
}
