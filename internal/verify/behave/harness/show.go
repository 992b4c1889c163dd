//nolint:modernize // it keeps to Go 1.24
package harness

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"go/token"
	"hash/fnv"
	"io"
	"reflect"
	"slices"
	"strconv"
	"sync"
	"time"
	"unsafe"

	"example.com/hotpath/internal/verify/behave/wire"
)

const (
	visibleBudget = 50000
	privateBudget = 4000
	mostLeaves    = 5000
	longestCycle  = 100 // that is looked for; a longer one uses up the budget
)

// A printer writes values so that those that a caller cannot tell apart come out the same:
// with no addresses or capacities, and with maps and fields in order.
type printer struct {
	*world
	text   []byte
	leaves []wire.Leaf
	budget int                // of pointers to follow
	path   []pointer          // that lead here
	known  map[pointer]uint64 // if it is set, a hash stands for what a pointer leads to, and is worked out once

	deep      bool          // private fields too, and no methods are called
	spare     bool          // also what slices hold beyond their length
	hasHandle bool          // it has come upon a file or a connection
	private   *privateState // or nil
}

type pointer struct {
	address unsafe.Pointer // which also keeps it from being used again
	to      reflect.Type
}

// A privateState has a hash of what has been left out of some values, by type.
type privateState struct {
	sums  map[string]uint64
	known map[pointer]uint64
}

// show observes a value.
func (w *world) show(key wire.Key, v reflect.Value, verbose bool) wire.Facet {
	p, at := printer{world: w, budget: visibleBudget}, ""
	if verbose {
		at = wire.Root
	}
	p.value(v, at)
	f := textFacet(key, p.text, verbose)
	f.Leaves = p.leaves
	if isError(v) && v.IsNil() {
		f.Sum = 0
	}
	return f
}

func textFacet(key wire.Key, text []byte, verbose bool) wire.Facet {
	if key.Part == wire.Error || key.Part == wire.Panic {
		text = withoutCodeAddresses(text)
	}
	f := wire.Facet{Key: key, Sum: hash(text)}
	for _, b := range text {
		mixed := (uint64(b) + 1) * 0x9e3779b97f4a7c15
		f.Bag += mixed ^ mixed>>29
	}
	if verbose {
		f.Text = string(text)
	}
	return f
}

// withoutCodeAddresses hides what fmt may have printed for a func. Unlike other addresses it is the same in every
// run of a binary, so it would pass for a difference. It goes by looks alone, so that both sides hide the same.
func withoutCodeAddresses(text []byte) []byte {
	parts := bytes.Split(text, []byte("0x"))
	for i, part := range parts[1:] {
		rest := bytes.TrimLeft(part, "0123456789abcdef")
		address, _ := strconv.ParseUint(string(part[:len(part)-len(rest)]), 16, 64)
		if 1<<16 < address && address < 1<<28 && address%16 == 0 {
			parts[i+1] = append([]byte("…"), rest...)
		}
	}
	return bytes.Join(parts, []byte("0x"))
}

func hash(text []byte) uint64 {
	h := fnv.New64a()
	h.Write(text)
	return h.Sum64()
}

func (w *world) print(values ...reflect.Value) []byte {
	p := printer{world: w, budget: privateBudget}
	p.values(values)
	return p.text
}

// digest hashes all of some values.
func (w *world) digest(values ...reflect.Value) uint64 {
	p := printer{world: w, budget: privateBudget, deep: true}
	p.values(values)
	return hash(p.text)
}

// audit is like digest, but also notices the use of a scratch buffer.
func (w *world) audit(values ...reflect.Value) uint64 {
	p := printer{world: w, budget: visibleBudget, deep: true, spare: true}
	p.values(values)
	return hash(p.text)
}

// holdsHandle reports whether a value leads to something outside the process.
func (w *world) holdsHandle(v reflect.Value) bool {
	p := printer{world: w, budget: visibleBudget, deep: true, known: map[pointer]uint64{}}
	p.value(v, "")
	return p.hasHandle
}

// digestPrivate adds what show leaves out of a value to a state.
func (w *world) digestPrivate(v reflect.Value, to *privateState) {
	p := printer{world: w, budget: privateBudget, private: to}
	p.value(v, "")
}

func (p *printer) write(text string) { p.text = append(p.text, text...) }

// quote is strconv.AppendQuote, which is slow, with a short cut for plain text.
func (p *printer) quote(text string) {
	for i := range len(text) {
		if c := text[i]; c < ' ' || c > '~' || c == '"' || c == '\\' {
			p.text = strconv.AppendQuote(p.text, text)
			return
		}
	}
	p.text = append(append(append(p.text, '"'), text...), '"')
}

func (p *printer) values(values []reflect.Value) {
	for i, v := range values {
		p.comma(i)
		p.value(v, "")
	}
}

func (p *printer) comma(i int) {
	if i > 0 {
		p.write(", ")
	}
}

// within returns the expression for a part of the one at, or "" if no leaves are wanted.
func within(at, before, after string) string {
	if at == "" {
		return ""
	}
	return before + at + after
}

func (p *printer) leaf(at string, want any) {
	if at != "" && len(p.leaves) < mostLeaves {
		p.leaves = append(p.leaves, wire.Leaf{Expr: at, Want: fmt.Sprintf("%#v", want)})
	}
}

// value writes v, for which at is a Go expression.
func (p *printer) value(v reflect.Value, at string) {
	if len(p.Opaque) > 0 && !p.deep && p.Opaque[v.Type().String()] {
		p.write(v.Type().String())
		p.leaveOut(v.Type(), v)
		return
	}
	switch v.Kind() {
	case reflect.Struct:
		p.structure(addressable(v), at)
	case reflect.Array:
		p.list(v, at)
	case reflect.Pointer, reflect.Interface, reflect.Slice, reflect.Map, reflect.Func, reflect.Chan, reflect.UnsafePointer:
		p.leaf(within(at, "", " == nil"), v.IsNil())
		switch p.budget--; {
		case v.IsNil():
			p.write("nil")
		case p.budget < 0:
			p.write("…")
		default:
			p.reference(v, at)
		}
	default:
		p.scalar(v, at)
	}
}

func (p *printer) scalar(v reflect.Value, at string) {
	switch {
	case v.Kind() == reflect.String:
		p.quote(v.String())
	case v.Kind() == reflect.Bool:
		p.text = strconv.AppendBool(p.text, v.Bool())
	case v.CanInt():
		p.text = strconv.AppendInt(p.text, v.Int(), 10)
	case v.CanUint():
		p.text = strconv.AppendUint(p.text, v.Uint(), 10)
	default:
		p.text = fmt.Append(p.text, v.Convert(basicType(v.Kind())))
	}
	if at != "" {
		basic := basicType(v.Kind())
		if v.Type() != basic {
			at = within(at, basic.Name()+"(", ")")
		}
		p.leaf(at, v.Convert(basic).Interface())
	}
}

func (p *printer) reference(v reflect.Value, at string) {
	switch v.Kind() {
	case reflect.Slice:
		if p.spare {
			p.write(strconv.Itoa(v.Len()))
			v = v.Slice(0, v.Cap())
		}
		p.list(v, at)
	case reflect.Map:
		p.mapping(v, at)
	case reflect.Interface:
		p.held(v, at)
	case reflect.Pointer:
		p.pointer(v, at)
	default:
		p.write(v.Kind().String())
	}
}

func (p *printer) pointer(v reflect.Value, at string) {
	key, start := pointer{v.UnsafePointer(), v.Type()}, len(p.text)
	if sum, ok := p.known[key]; ok {
		p.text = strconv.AppendUint(p.text, sum, 16)
		return
	} else if slices.Contains(p.path[max(len(p.path)-longestCycle, 0):], key) {
		p.write("&cycle")
		return
	}
	if v.Elem().Kind() != reflect.Struct {
		at = within(at, "(*", ")")
	}
	p.path = append(p.path, key)
	p.write("&")
	p.value(v.Elem(), at)
	p.path = p.path[:len(p.path)-1]
	if p.known != nil {
		p.known[key] = hash(p.text[start:])
		p.text = strconv.AppendUint(p.text[:start], p.known[key], 16)
	}
}

func (p *printer) list(v reflect.Value, at string) {
	if isBytes(v.Type()) {
		text := string(v.Bytes())
		p.quote(text)
		p.leaf(within(at, "string(", ")"), text)
		return
	}
	p.leaf(within(at, "len(", ")"), v.Len())
	p.write("[")
	for i := range v.Len() {
		p.comma(i)
		if at == "" {
			p.value(v.Index(i), "")
		} else {
			p.value(v.Index(i), at+"["+strconv.Itoa(i)+"]")
		}
	}
	p.write("]")
}

func (p *printer) mapping(v reflect.Value, at string) {
	type entry struct {
		key  string
		elem reflect.Value
	}
	var entries []entry
	for it := v.MapRange(); it.Next(); {
		key := printer{world: p.world, budget: 20, deep: p.deep}
		key.value(it.Key(), "")
		entries = append(entries, entry{string(key.text), it.Value()})
	}
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(a.key, b.key) })
	p.leaf(within(at, "len(", ")"), v.Len())
	if basicType(v.Type().Key().Kind()) == nil {
		at = ""
	}
	p.write("{")
	for i, e := range entries {
		p.comma(i)
		p.write(e.key + ": ")
		p.value(e.elem, within(at, "", "["+e.key+"]"))
	}
	p.write("}")
}

// held writes what an interface holds. A caller cannot name an unexported type, so only its methods tell.
func (p *printer) held(v reflect.Value, at string) {
	held := v.Elem()
	name := declared(held.Type()).Name()
	isNameable := declared(held.Type()).PkgPath() == "" || token.IsExported(name) || basicType(held.Kind()) != nil
	if err, ok := v.Interface().(error); ok && !p.deep && !isNil(held) {
		p.failure(err, within(at, "", ".(error)"))
		if !isNameable || held.Kind() != reflect.Pointer && held.Kind() != reflect.Struct {
			return
		}
		p.write(" ")
	}
	_, isReader := v.Interface().(io.Reader)
	if isReader && p.isStandard(declared(held.Type()).PkgPath()) {
		isNameable = false // which reader it is, is no promise
	}
	if !isNameable && !p.deep && v.NumMethod() > 0 {
		p.write(v.Type().String())
		p.leaveOut(v.Type(), held)
		return
	}
	p.leaf(within(at, `fmt.Sprintf("%T", `, ")"), held.Type().String())
	if !isNameable && declared(held.Type()).PkgPath() != p.Package {
		at = ""
	}
	p.write(held.Type().String() + "(")
	p.value(held, within(at, "", ".("+held.Type().String()+")"))
	p.write(")")
}

// failure writes an error's text, and what errors.Is and errors.As can find in it.
func (p *printer) failure(err error, at string) {
	defer func() {
		if recover() != nil {
			p.write("an error whose methods panic")
		}
	}()
	for _, method := range []string{"Error", "Unwrap", "Is"} {
		if !p.mayCall(reflect.TypeOf(err), method) {
			p.write("error")
			return
		}
	}
	text := err.Error()
	p.write("error " + strconv.Quote(text))
	p.leaf(within(at, "", ".Error()"), text)
	for _, s := range p.sentinels {
		is := errors.Is(err, s.err)
		p.leaf(within(at, "errors.Is(", ", "+s.name+")"), is)
		if is {
			p.write(" that is " + s.name)
		}
	}
	p.leaf(within(at, "errors.Unwrap(", ") == nil"), errors.Unwrap(err) == nil)
	for range 20 {
		if err = errors.Unwrap(err); err == nil {
			break
		} else if t := reflect.TypeOf(err); token.IsExported(declared(t).Name()) {
			p.write(" that wraps a " + t.String())
		} else {
			p.write(" that wraps another")
		}
	}
}

func (p *printer) structure(v reflect.Value, at string) {
	l := p.layoutOf(v.Type())
	p.hasHandle = p.hasHandle || l.isHandle
	if l.isHandle || l.isStandard && p.standard(v, at) {
		return
	}
	fields := l.visible
	if p.deep {
		fields = l.all
	}
	p.write("{")
	for n := range fields {
		f := &fields[n]
		p.comma(n)
		p.write(f.Name)
		p.write(": ")
		if at != "" && (f.IsExported() || f.PkgPath == p.Package) {
			p.value(field(v, f.Index[0]), at+"."+f.Name)
		} else {
			p.value(field(v, f.Index[0]), "")
		}
	}
	p.write("}")
	if len(fields) < len(l.all) {
		p.leaveOut(v.Type(), v)
	}
}

func (p *printer) leaveOut(t reflect.Type, v reflect.Value) {
	if p.private != nil && p.budget > 0 {
		p.budget -= privateBudget / 50 // a digest is dear
		whole := printer{world: p.world, budget: privateBudget, deep: true, known: p.private.known}
		whole.value(v, "")
		p.private.sums[t.String()] = 31*p.private.sums[t.String()] + hash(whole.text)
	}
}

// standard writes a struct of the standard library by its methods, and reports whether it could.
func (p *printer) standard(v reflect.Value, at string) (done bool) {
	defer func() { _ = recover() }() // a zero value may have no text
	switch x := v.Addr().Interface().(type) {
	case *sync.Pool, *sync.Mutex, *sync.RWMutex, *sync.WaitGroup:
		return true
	case *sync.Map:
		entries := map[any]any{}
		x.Range(func(key, value any) bool {
			entries[key] = value
			return true
		})
		p.value(reflect.ValueOf(entries), "")
		return true
	case *reflect.Value:
		if x.IsValid() && x.CanInterface() {
			p.value(*x, "")
		}
		return true
	case *time.Time:
		text := x.Format(time.RFC3339Nano)
		if time.Since(*x).Abs() < time.Minute {
			text, at = "now", ""
		}
		p.scalar(reflect.ValueOf(text), within(at, "", ".Format(time.RFC3339Nano)"))
		return true
	case *bufio.Writer:
		return !p.deep && x.Flush() == nil // into a buffer of the case, which is looked at later
	case *bytes.Buffer:
		p.scalar(reflect.ValueOf(x.String()), within(at, "", ".String()"))
		return true
	case fmt.Stringer:
		if p.deep && v.Type().PkgPath() != "reflect" || v.Type().Field(0).IsExported() {
			return false
		}
		p.scalar(reflect.ValueOf(x.String()), within(at, "", ".String()"))
		return true
	}
	if load := v.Addr().MethodByName("Load"); v.Type().PkgPath() == "sync/atomic" && load.IsValid() {
		p.value(load.Call(nil)[0], within(at, "", ".Load()"))
		return true
	}
	return false
}
