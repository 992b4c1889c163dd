package heap

import (
	"cmp"
	"debug/dwarf"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"net/url"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strings"
)

// Go's own attributes.
const (
	attrKind          dwarf.Attr = 0x2900
	attrElem          dwarf.Attr = 0x2902
	attrRuntimeType   dwarf.Attr = 0x2904
	attrPackageName   dwarf.Attr = 0x2905
	attrClosureOffset dwarf.Attr = 0x2907
)

// debugInfo is an index of a binary's DWARF. Its addresses are those of the process.
type debugInfo struct {
	data      *dwarf.Data
	locations []byte // .debug_loclists
	bias      uint64
	main      uint64 // the entry of main.main

	packages     map[string]string // their names, by import path
	globals      []global
	constants    map[string]uint64 // of the runtime
	functions    map[uint64]dwarf.Offset
	typeNames    map[string]dwarf.Offset
	runtimeTypes map[uint64]dwarf.Offset // by the offset of the descriptor from moduledata.types
	types        map[dwarf.Offset]*goType
	inferable    map[uint64][]dwarf.Offset // named structs and arrays, by their rounded size
	groups       []dwarf.Offset            // of maps
	qualifier    *regexp.Regexp

	err error // the first part of the runtime that was asked for and is missing
}

type global struct {
	name    string
	address uint64
	typ     dwarf.Offset
}

func attribute[T any](e *dwarf.Entry, a dwarf.Attr) T {
	value, _ := e.Val(a).(T)
	return value
}

func readDebugInfo(binaryPath string, bias uint64) (*debugInfo, error) {
	file, err := elf.Open(binaryPath)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if file.Machine != elf.EM_X86_64 {
		return nil, errors.New("it is not a program for amd64; build it with GOARCH=amd64")
	}
	d := &debugInfo{
		bias: bias, packages: map[string]string{}, constants: map[string]uint64{}, functions: map[uint64]dwarf.Offset{},
		typeNames: map[string]dwarf.Offset{}, runtimeTypes: map[uint64]dwarf.Offset{}, types: map[dwarf.Offset]*goType{},
		inferable: map[uint64][]dwarf.Offset{},
		qualifier: regexp.MustCompile(`([\w.~%-]+/)+[\w~%-]+\.`),
	}
	if d.data, err = file.DWARF(); err == nil {
		err = d.index()
	}
	if err != nil || d.typeNames["runtime.mspan"] == 0 {
		return nil, errors.New("its binary is stripped of DWARF, which has the types; make it with go build or " +
			"go test -c, without -s or -w in -ldflags (go run and go test strip theirs)")
	}
	if section := file.Section(".debug_loclists"); section != nil {
		d.locations, err = section.Data()
	}
	return d, err
}

func (d *debugInfo) index() error {
	const languageGo = 0x16
	for r := d.data.Reader(); ; {
		e, err := r.Next()
		if e == nil {
			return err
		}
		name := attribute[string](e, dwarf.AttrName)
		switch e.Tag {
		case dwarf.TagCompileUnit:
			if attribute[int64](e, dwarf.AttrLanguage) == languageGo {
				d.packages[name] = cmp.Or(d.packages[name], attribute[string](e, attrPackageName))
				continue
			}
		case dwarf.TagSubprogram:
			entry := attribute[uint64](e, dwarf.AttrLowpc) + d.bias
			d.functions[entry] = e.Offset
			if name == "main.main" && entry != d.bias {
				d.main = entry
			}
		case dwarf.TagVariable:
			if at := attribute[[]byte](e, dwarf.AttrLocation); len(at) == 9 && at[0] == opAddress {
				address := binary.LittleEndian.Uint64(at[1:]) + d.bias
				d.globals = append(d.globals, global{name, address, attribute[dwarf.Offset](e, dwarf.AttrType)})
			}
		case dwarf.TagConstant:
			if strings.HasPrefix(name, "runtime.") || strings.HasPrefix(name, "internal/") {
				d.constants[name] = uint64(attribute[int64](e, dwarf.AttrConstValue))
			}
		default:
			d.typeNames[name] = e.Offset
			d.noteInferable(e, name)
			if offset := attribute[uint64](e, attrRuntimeType); offset != 0 {
				d.runtimeTypes[offset] = e.Offset
			}
		}
		r.SkipChildren()
	}
}

func (d *debugInfo) noteInferable(e *dwarf.Entry, name string) {
	kind, size := reflect.Kind(attribute[int64](e, attrKind)), uint64(attribute[int64](e, dwarf.AttrByteSize))
	switch pkg, _ := splitName(name); {
	case kind != reflect.Struct && kind != reflect.Array, strings.Contains(name, "go.shape"):
	case strings.HasPrefix(name, "noalg.map.group"):
		d.groups = append(d.groups, e.Offset)
	case !isRuntime(pkg) && pkg != "noalg" && !strings.ContainsAny(name, "<{"):
		d.inferable[roundSize(size)] = append(d.inferable[roundSize(size)], e.Offset)
	}
}

// entryAt returns an entry, or an empty one, and a reader of what follows it.
func (d *debugInfo) entryAt(offset dwarf.Offset) (*dwarf.Entry, *dwarf.Reader) {
	r := d.data.Reader()
	r.Seek(offset)
	if offset == 0 {
		return new(dwarf.Entry), r
	}
	return next(r), r
}

// next returns the next entry. At the end of a list, its tag is zero.
func next(r *dwarf.Reader) *dwarf.Entry {
	e, _ := r.Next()
	return cmp.Or(e, new(dwarf.Entry))
}

// A goType is a type of the program. One that DWARF lacks has no size.
type goType struct {
	name    string
	kind    reflect.Kind
	size    uint64
	elem    dwarf.Offset // of a pointer, an array or a slice; of a map, a channel or an interface, what it really is
	members []member
}

type member struct {
	name   string
	offset uint64
	typ    dwarf.Offset
}

func (d *debugInfo) typeAt(offset dwarf.Offset) *goType {
	if t := d.types[offset]; t != nil {
		return t
	}
	e, r := d.entryAt(offset)
	t := &goType{
		name: attribute[string](e, dwarf.AttrName), kind: reflect.Kind(attribute[int64](e, attrKind)),
		size: uint64(attribute[int64](e, dwarf.AttrByteSize)), elem: attribute[dwarf.Offset](e, dwarf.AttrType),
	}
	d.types[offset] = t
	switch {
	case e.Tag == dwarf.TagTypedef && t.kind == reflect.Invalid:
		d.types[offset] = d.typeAt(t.elem)
	case e.Tag == dwarf.TagPointerType:
		t.kind, t.size = reflect.Pointer, wordSize
	case t.kind == reflect.Map, t.kind == reflect.Chan:
		t.size = wordSize
	case t.kind == reflect.Interface:
		t.size = 2 * wordSize
	case t.kind == reflect.Slice:
		t.elem = attribute[dwarf.Offset](e, attrElem)
	}
	if e.Tag == dwarf.TagStructType && e.Children {
		for e := next(r); e.Tag == dwarf.TagMember; e = next(r) {
			t.members = append(t.members, member{attribute[string](e, dwarf.AttrName),
				uint64(attribute[int64](e, dwarf.AttrDataMemberLoc)), attribute[dwarf.Offset](e, dwarf.AttrType)})
		}
	}
	return d.types[offset]
}

func (d *debugInfo) typeNamed(name string) *goType { return d.typeAt(d.typeNames[name]) }

// short writes a name as the source does, with the names of packages for their paths.
func (d *debugInfo) short(name string) string {
	name = d.qualifier.ReplaceAllStringFunc(name, func(qualifier string) string {
		pkg, _ := url.PathUnescape(strings.TrimSuffix(qualifier, "."))
		return cmp.Or(d.packages[pkg], path.Base(pkg)) + "."
	})
	return strings.ReplaceAll(strings.ReplaceAll(name, "interface {}", "any"), "]uint8", "]byte")
}

// A field is a part of one of the runtime's structs.
type field struct {
	offset uint64
	*goType
}

func (d *debugInfo) lacks(name string) {
	d.err = cmp.Or(d.err, fmt.Errorf("its runtime has no %s; build it with a release of Go 1.26 or 1.27", name))
}

// field finds a field of a struct by its selector, such as "sched.sp".
func (d *debugInfo) field(typeName, selector string) field {
	return d.fieldOf(d.typeNamed(typeName), selector)
}

func (d *debugInfo) fieldOf(t *goType, selector string) field {
	f := field{0, t}
	for name := range strings.SplitSeq(selector, ".") {
		i := slices.IndexFunc(f.members, func(m member) bool { return m.name == name })
		if i < 0 {
			d.lacks("field " + selector + " in " + t.name)
			return field{0, new(goType)}
		}
		f = field{f.offset + f.members[i].offset, d.typeAt(f.members[i].typ)}
	}
	return f
}

// global finds a variable, or a field of it. The offset of the result is an address.
func (d *debugInfo) global(name, selector string) field {
	i := slices.IndexFunc(d.globals, func(g global) bool { return g.name == name })
	if i < 0 {
		d.lacks(name)
		return field{0, new(goType)}
	}
	f := field{0, d.typeAt(d.globals[i].typ)}
	if selector != "" {
		f = d.fieldOf(f.goType, selector)
	}
	f.offset += d.globals[i].address
	return f
}

func (d *debugInfo) constant(name string) uint64 {
	value, found := d.constants[name]
	if !found {
		d.lacks(name)
	}
	return value
}
