package alloc

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/gocode/facts"
)

// A lifetime proves that nothing refers to a buffer once its function has
// returned, or once the pass of the loop that made it is over.
//
// It trusts only the program's own code and a list of the standard library's. An
// io.Writer promises not to keep what it is given, but nothing makes it so.
type lifetime struct {
	*edit.Draft
	owner ast.Node // the function
	scope ast.Node // its body, or that of the loop

	borrowed map[ast.Expr]bool // the places that isBorrowed has looked at
}

func newLifetime(d *edit.Draft, v *types.Var, made ast.Expr) lifetime {
	l := lifetime{Draft: d, owner: d.Func(made), scope: facts.Body(d.Func(made)), borrowed: map[ast.Expr]bool{}}
	if loop := d.Loop(made); loop != nil {
		l.scope = facts.Body(loop)
	}
	d.Require(!facts.Contains[*ast.LabeledStmt](l.owner) || d.Loop(made) == nil,
		"%s is made in a loop with labels", d.Name(v))
	return l
}

func (l lifetime) checkHolders(trail facts.Trail) {
	for _, e := range slices.Concat(trail.Stores, trail.Exits) {
		l.RefuseAt(e, "the buffer may outlive the call: it gets away")
	}
	for _, function := range trail.Returns {
		l.Require(!facts.Within(l.owner, function), "the buffer is returned")
	}
	for _, holder := range trail.Holders {
		name := l.Name(holder)
		if name == nil || holder.IsField() { // an unnamed parameter, or see inTemporaryStruct
			continue
		}
		if l.TopLevel(name) == l.TopLevel(l.owner) && !facts.DeclaredIn(holder, l.scope) {
			l.RefuseAt(name, "the buffer may outlive the call, in %s", name)
		}
		// A helper's closure could set a variable that lasts from one call of it to the next.
		for _, ref := range l.Refs(holder) {
			for function := l.Func(ref); !facts.DeclaredIn(holder, function); function = l.Func(function) {
				if !l.runsAtOnce(function.(*ast.FuncLit), holder) {
					l.RefuseAt(ref, "the buffer may outlive the call, in a closure")
				}
			}
		}
	}
}

// runsAtOnce reports whether a closure is only called, and only by the function that declares a variable.
func (l lifetime) runsAtOnce(closure *ast.FuncLit, v *types.Var) bool {
	if call, _ := l.Argument(closure); call != nil {
		return l.Callee(call) != nil && l.Calls(call, "sort.Slice", "sort.SliceStable", "sort.Search", "slices.Sort*") &&
			!l.IsDelayed(call) && !l.Calls(call, "slices.Sorted*")
	}
	calls, all := l.Callers(closure)
	isElsewhere := func(call *ast.CallExpr) bool { return l.IsDelayed(call) || l.Func(call) != l.Func(l.Name(v)) }
	return all && !slices.ContainsFunc(calls, isElsewhere)
}

// extended returns the call that appends to a use of a slice and returns it, or nil.
func extended(d *edit.Draft, use ast.Expr) ast.Expr {
	call, position := d.Argument(use)
	if position == 0 && d.Callee(call) != nil && !d.IsDelayed(call) && d.Calls(call,
		"strconv.Append*", "unicode/utf8.AppendRune", "fmt.Append*", "time.Time.AppendFormat",
		"encoding/hex.AppendEncode", "encoding/base64.Encoding.AppendEncode",
		"encoding/binary.AppendUvarint", "encoding/binary.AppendVarint",
		"encoding/binary.littleEndian.Append*", "encoding/binary.bigEndian.Append*",
		"bytes.TrimSpace", "slices.Compact") {
		return call
	}
	return nil
}

func (l lifetime) checkSlice(trail facts.Trail) {
	l.checkHolders(trail)
	for _, use := range trail.Uses {
		if !l.onlyTouches(use) {
			l.RefuseAt(use, "the buffer may outlive the call: it is handed on")
		}
	}
}

// onlyTouches reports whether a use of a slice reads or writes its elements, and keeps no reference.
func (l lifetime) onlyTouches(use ast.Expr) bool {
	switch parent := l.Parent(use).(type) {
	case *ast.IndexExpr:
		return l.Access(parent) != facts.Address || l.isBorrowed(parent)
	case *ast.RangeStmt:
		return true
	}
	call, position := l.Argument(use)
	switch {
	case call == nil || l.IsDelayed(call) || extended(l.Draft, use) != nil:
		return false
	case l.Converted(call) != nil:
		return l.IsString(call)
	case l.IsBuiltin(call, "len", "cap", "copy", "clear"):
		return true
	case l.IsBuiltin(call, "append"): // the trail follows its result
		return position == 0 || call.Ellipsis.IsValid()
	case l.Callee(call) == nil || strings.HasPrefix(l.Callee(call).Name(), "Append"):
		return false
	case l.Receiver(call) != nil && (l.Callee(call).Name() == "Write" || l.Callee(call).Name() == "Read"):
		return keepsNothing(l.Draft, l.Receiver(call))
	case l.Calls(call, "io.ReadFull", "io.ReadAtLeast"):
		return keepsNothing(l.Draft, call.Args[0])
	}
	return position == 0 && l.Calls(call, "sort.Slice", "sort.SliceStable") || l.Calls(call,
		"sort.Ints", "sort.Strings", "sort.Float64s", "sort.Search*",
		"slices.Sort", "slices.SortFunc", "slices.SortStableFunc", "slices.Reverse", "slices.Contains*",
		"slices.Index*", "slices.Equal", "slices.Max", "slices.Min", "slices.BinarySearch",
		"bytes.Equal*", "bytes.Compare", "bytes.Contains*", "bytes.Index*", "bytes.LastIndex*", "bytes.Has*",
		"bytes.Count", "strings.Join", "unicode/utf8.*",
		"encoding/hex.Encode", "encoding/hex.EncodeToString", "encoding/hex.Decode",
		"encoding/base64.Encoding.Encode", "encoding/base64.Encoding.EncodeToString",
		"encoding/binary.littleEndian.*", "encoding/binary.bigEndian.*", "encoding/binary.Put*",
		"encoding/binary.Uvarint", "encoding/binary.Varint",
		"crypto/sha256.Sum*", "crypto/sha512.Sum*", "crypto/sha1.Sum", "crypto/md5.Sum",
		"hash/crc32.Checksum*", "hash/crc32.Update", "hash/crc64.Checksum", "hash/adler32.Checksum")
}

// isBorrowed reports whether the address that is taken of a place, or of a part of it, serves only to read and write there.
func (l lifetime) isBorrowed(place ast.Expr) bool {
	if l.borrowed[place] {
		return true // if not, the first look has refused
	}
	l.borrowed[place] = true

	var trail facts.Trail
	switch pointer := addressAround(l.Program, place).(type) {
	case *ast.SliceExpr:
		l.checkSlice(l.Trace(pointer, nil))
		return true
	case *ast.UnaryExpr:
		trail = l.Trace(pointer, nil)
	case *ast.CallExpr:
		if l.Target(pointer) == nil || l.IsDelayed(pointer) {
			return false
		}
		trail = l.TraceVar(l.Signature(l.Target(pointer)).Recv(), nil)
	default:
		return false
	}
	l.checkHolders(trail)
	return !slices.ContainsFunc(trail.Uses, func(use ast.Expr) bool {
		if !l.selectsField(use) {
			return !facts.Is[*ast.BinaryExpr](l.Parent(use))
		}
		field := l.Parent(use).(ast.Expr)
		return l.Access(field) == facts.Address && !l.isBorrowed(field)
	})
}

// selectsField reports whether e is the x of x.field.
func (l lifetime) selectsField(e ast.Expr) bool {
	selector, ok := l.Parent(e).(*ast.SelectorExpr)
	return ok && l.Selections[selector] != nil && l.Selections[selector].Kind() == types.FieldVal
}

// keepsNothing reports whether a reader or writer is surely one of the standard library's that copy.
func keepsNothing(d *edit.Draft, stream ast.Expr) bool {
	made := d.Resolve(stream)
	switch facts.TypeName(facts.Deref(d.TypeOf(made))) {
	case "os.File", "bytes.Buffer", "bytes.Reader", "strings.Builder", "strings.Reader":
		return true
	}
	return d.Callee(made) != nil && d.Calls(made,
		"crypto/sha256.New*", "crypto/sha512.New*", "crypto/sha1.New", "crypto/md5.New",
		"hash/fnv.New*", "hash/crc32.New*", "hash/crc64.New", "hash/adler32.New")
}

func (l lifetime) isReadAtOnce(slice ast.Expr) bool {
	user, position := l.Argument(slice)
	return user != nil && l.onlyTouches(slice) && !l.IsBuiltin(user, "cap") &&
		(position > 0 || !l.IsBuiltin(user, "append")) &&
		l.Effects(facts.Nodes(user.Args[position+1:])...).IsPure()
}

func (l lifetime) checkBuffer(trail facts.Trail) {
	l.checkHolders(trail)
	for _, use := range trail.Uses {
		method := l.MethodCall(use)
		call, position := l.Argument(use)
		switch {
		case method != nil && l.IsDelayed(method), call != nil && (l.IsDelayed(call) || l.Callee(call) == nil):
		case l.Calls(method, "bytes.Buffer.Write", "bytes.Buffer.WriteString",
			"bytes.Buffer.WriteByte", "bytes.Buffer.WriteRune",
			"bytes.Buffer.String", "bytes.Buffer.Len", "bytes.Buffer.Reset", "bytes.Buffer.Grow", "bytes.Buffer.Truncate"):
			continue
		case l.Calls(method, "bytes.Buffer.Bytes"): // what lies beyond them is not cleared, so they must be used at once
			if l.isReadAtOnce(method) {
				continue
			}
		case position == 0 && l.Calls(call, "fmt.Fprint*", "io.WriteString", "encoding/binary.Write",
			"text/template.Template.Execute*", "html/template.Template.Execute*"):
			continue
		case position == 0 && l.Calls(call, "encoding/json.NewEncoder"):
			encoder := l.Trace(call, nil)
			l.checkHolders(encoder)
			mayKeep := func(e ast.Expr) bool { return l.MethodCall(e) == nil || l.IsDelayed(l.MethodCall(e)) }
			if !slices.ContainsFunc(encoder.Uses, mayKeep) {
				continue
			}
		}
		l.RefuseAt(use, "the buffer may outlive the call: it is handed on")
	}
}
