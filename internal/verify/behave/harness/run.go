//nolint:modernize // it keeps to Go 1.24
package harness

import (
	"fmt"
	"maps"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"example.com/hotpath/internal/verify/behave/tap"
	"example.com/hotpath/internal/verify/behave/wire"
)

const (
	channelRoom = 1000
	racers      = 4
)

// A run is one case under way.
type run struct {
	*world
	batch   *wire.Batch
	streams *streams
	facets  []wire.Facet

	variables map[int][]*variable // the results of each step, by its ID
	all       []*variable
	arguments []reflect.Value // that a call may have left private state in
	channels  []reflect.Value // that a call may send to
	undo      []func()
	used      []*variable // by the current step
	hasFault  bool        // a lock may now be held for ever, so no further step is made

	returnsNothing atomic.Bool // the current call can answer only through its funcs
	mutex          sync.Mutex
	callbacks      []byte
}

// A variable holds a result.
type variable struct {
	key        wire.Key
	value      reflect.Value
	sum        uint64 // when it was last seen
	isInput    bool   // the case made it, and not the package
	isStandard bool   // with the help of the standard library
	unusable   bool
}

func (r *run) step(position int, step wire.Step, racing bool) {
	if pinned := r.Pinned[step.Name]; pinned != nil {
		step.Op, step.Name, step.Args = pinned.Op, pinned.Name, pinned.Args
	}
	callee, args, ok := r.prepare(step)
	switch {
	case !ok:
		r.facets = append(r.facets, wire.Facet{Key: wire.Key{Step: position, Part: wire.Skipped}})
	case step.Op == wire.Let:
		r.define(step.ID, wire.Key{Step: position}, args[0], 0).isInput = true
	case step.Op == wire.Set:
		r.fieldNamed(args[0].Elem(), step.Name).Set(args[1])
		r.used[0].sum = r.facet(wire.Key{}, r.used[0].value).Sum
	case step.Op == wire.Switch:
		option := reflect.ValueOf(tap.Vars[step.Name]).Elem()
		was := option.Bool()
		r.undo = append(r.undo, func() { option.SetBool(was) })
		option.SetBool(args[0].Bool())
	case step.Op == wire.Clear:
		args[0].Clear()
		r.used[0].unusable = true
	case racing:
		r.race(step)
	default:
		r.call(position, step, callee, args)
	}
}

// prepare makes the arguments. Those of a Method or an Invoke come without the first.
func (r *run) prepare(step wire.Step) (callee reflect.Value, args []reflect.Value, ok bool) {
	defer func() { ok = recover() == nil }()
	require(!r.hasFault)
	r.used = nil
	own := func(v *wire.Value) reflect.Value { return r.build(v, r.resolve(v.Type)) }
	given := step.Args
	switch step.Op {
	case wire.Call, wire.Fenced:
		callee = reflect.ValueOf(tap.Funcs[step.Name])
	case wire.Invoke:
		callee, given = own(&given[0]), given[1:]
	case wire.Method:
		receiver := own(&given[0]).Elem()
		path := declared(receiver.Type()).PkgPath()
		isHarmless := path == "bytes" || path == "strings" || strings.HasPrefix(path, "hash/")
		require(path == r.Package || isHarmless || receiver.Type().String() == "http.HandlerFunc")
		require(r.mayCall(receiver.Type(), step.Name))
		callee, given = receiver.MethodByName(step.Name), given[1:]
	}
	for i := range given {
		if step.Calls() {
			args = append(args, r.build(&given[i], callee.Type().In(i)))
		} else {
			args = append(args, own(&given[i]))
		}
	}
	if step.Name == wire.ReadAll {
		reader := args[0].Elem()
		path := declared(reader.Type()).PkgPath()
		require((path == r.Package || r.isStandard(path)) && r.mayCall(reader.Type(), "Read") && !r.holdsHandle(reader))
	}
	return callee, args, true
}

func apply(callee reflect.Value, args []reflect.Value) (results []reflect.Value, panicked any) {
	defer func() { panicked = recover() }()
	if callee.Type().IsVariadic() {
		return callee.CallSlice(args), nil
	}
	return callee.Call(args), nil
}

func (r *run) call(position int, step wire.Step, callee reflect.Value, args []reflect.Value) {
	var before uint64
	if r.batch.Audit {
		before = r.audit(args...)
	}
	r.returnsNothing.Store(callee.Type().NumOut() == 0)
	results, panicked := apply(callee, args)
	if panicked != nil {
		r.notePanic(position, panicked)
		return
	}
	if r.batch.Audit && (step.Op != wire.Call || r.audit(args...) != before) {
		r.facets = append(r.facets, wire.Facet{Key: wire.Key{Step: position, Part: wire.Changes}})
	}
	if slices.ContainsFunc(r.all, func(v *variable) bool { return isFull(v.value) }) {
		r.facets = append(r.facets, wire.Facet{Key: wire.Key{Step: position, Part: wire.Full}})
	}
	// What comes with an error is not for use. The library's lone error is what was asked for.
	failed := slices.ContainsFunc(results, func(v reflect.Value) bool { return isError(v) && !v.IsNil() })
	failed = failed && (len(results) > 1 || !strings.HasPrefix(step.Name, wire.Library))
	for i, result := range results {
		key, shown := resultKey(position, i, result), result
		if result.Kind() == reflect.Chan {
			shown = drain(result, r.batch.Limit/4)
		}
		r.observe(key, shown)
		v := r.define(step.ID, key, result, r.facets[len(r.facets)-1].Sum)
		v.unusable = failed
		if result.Kind() == reflect.Chan {
			v.unusable, r.facets[len(r.facets)-1].Leaves = true, nil
		}
		v.isStandard = strings.HasPrefix(step.Name, wire.Library)
		v.isInput = v.isStandard
	}
	if !failed && !strings.HasPrefix(step.Name, wire.Library) {
		r.observeSharing(position, args, results)
	}
	if step.Op != wire.Fenced { // whose arguments the case does not have
		r.observeArguments(position, len(step.Args)-len(args), args)
	}
	r.observeEffects(position)
}

func isError(v reflect.Value) bool { return v.Type() == reflect.TypeFor[error]() }

func resultKey(position, i int, result reflect.Value) wire.Key {
	if isError(result) {
		return wire.Key{Step: position, Part: wire.Error, Index: i}
	}
	return wire.Key{Step: position, Part: wire.Result, Index: i}
}

func (r *run) define(id int, key wire.Key, value reflect.Value, sum uint64) *variable {
	v := &variable{key: key, value: addressable(value), sum: sum}
	r.variables[id], r.all = append(r.variables[id], v), append(r.all, v)
	return v
}

func (r *run) facet(key wire.Key, v reflect.Value) wire.Facet { return r.show(key, v, r.batch.Verbose) }

func (r *run) observe(key wire.Key, v reflect.Value) { r.facets = append(r.facets, r.facet(key, v)) }

// notePanic also retires what the call was given, which may be in any state.
func (r *run) notePanic(position int, panicked any) {
	key, text := wire.Key{Step: position, Part: wire.Panic}, ""
	if err, ok := panicked.(runtime.Error); ok {
		key.Part, text, r.hasFault = wire.Fault, err.Error(), true
		if strings.Contains(text, "nil pointer") || strings.Contains(text, "slice: ") {
			key.Part = wire.Misuse
		}
	} else if err, ok := panicked.(error); ok {
		text = fmt.Sprint(err)
	} else {
		text = string(r.print(reflect.ValueOf(panicked)))
	}
	r.facets = append(r.facets, textFacet(key, []byte("panic: "+text), r.batch.Verbose))
	for _, v := range r.used {
		v.unusable = true
	}
	r.callbacks = nil
	r.streams.take()
}

func (r *run) observeArguments(position, first int, args []reflect.Value) {
	for i, arg := range args {
		if basicType(arg.Kind()) != nil {
			continue
		}
		key := wire.Key{Step: position, Part: wire.Argument, Index: first + i}
		r.observe(key, arg)
		if len(r.used) == 0 || arg.Kind() != reflect.Pointer && arg.Kind() != reflect.Interface {
			r.arguments = append(r.arguments, arg)
		}
		key.Part = wire.Spare
		if len(r.used) == 0 && hasUsedSpare(arg) {
			r.observe(key, arg.Slice(0, arg.Cap()))
		}
	}
	for _, v := range r.used {
		if !v.isInput {
			v.sum = r.facet(wire.Key{}, v.value).Sum
		}
	}
}

func hasUsedSpare(v reflect.Value) bool {
	if v.Kind() != reflect.Slice {
		return false
	}
	for i, whole := v.Len(), v.Slice(0, v.Cap()); i < whole.Len(); i++ {
		if !whole.Index(i).IsZero() {
			return true
		}
	}
	return false
}

func (r *run) observeEffects(position int) {
	for i, output := range r.streams.take() {
		if len(output) > 0 {
			r.observe(wire.Key{Step: position, Part: wire.Output, Index: i}, reflect.ValueOf(string(output)))
		}
	}
	for _, channel := range r.channels {
		r.logCallback([]reflect.Value{drain(channel, 0)})
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if len(r.callbacks) > 0 {
		r.facets = append(r.facets, textFacet(wire.Key{Step: position, Part: wire.Callback}, r.callbacks, r.batch.Verbose))
		r.callbacks = nil
	}
}

func (r *run) logCallback(args []reflect.Value) {
	text := r.print(args...)
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.callbacks = fmt.Appendf(r.callbacks, "(%s)", text)
}

// drain returns what a channel gives until it is closed or patience ends.
func drain(channel reflect.Value, patience time.Duration) reflect.Value {
	items := reflect.Zero(reflect.SliceOf(channel.Type().Elem()))
	if channel.IsNil() || channel.Type().ChanDir() == reflect.SendDir {
		return items
	}
	for deadline := time.Now().Add(patience); items.Len() < channelRoom; runtime.Gosched() {
		item, ok := channel.TryRecv()
		if ok {
			items = reflect.Append(items, item)
		} else if item.IsValid() || !time.Now().Before(deadline) {
			break
		}
	}
	return items
}

// finish looks again at all that the case has made.
func (r *run) finish(end int) {
	private := &privateState{sums: map[string]uint64{}, known: map[pointer]uint64{}}
	for _, v := range r.all {
		if v.unusable || basicType(v.value.Kind()) != nil {
			continue
		}
		key := wire.Key{Step: v.key.Step, Part: wire.Later, Index: v.key.Index}
		if v.isInput {
			key.Part = wire.Final
		}
		if f := r.facet(key, v.value); v.isInput || f.Sum != v.sum {
			r.facets = append(r.facets, f)
		}
		if !v.isStandard {
			r.digestPrivate(v.value, private)
		}
	}
	for _, arg := range r.arguments {
		r.digestPrivate(arg, private)
	}
	global := func(name string) reflect.Value { return reflect.ValueOf(tap.Vars[name]).Elem() }
	for _, name := range r.PublicVars {
		r.observe(wire.Key{Step: end, Part: wire.Variable, Name: name}, global(name))
	}
	for _, name := range r.PrivateVars {
		private.sums[name] = r.digest(global(name))
	}
	for _, name := range slices.Sorted(maps.Keys(private.sums)) {
		key := wire.Key{Step: end, Part: wire.Private, Name: name}
		r.facets = append(r.facets, wire.Facet{Key: key, Sum: private.sums[name]})
	}
	for _, undo := range slices.Backward(r.undo) {
		undo()
	}
	if r.batch.Audit {
		for _, name := range slices.Sorted(maps.Keys(tap.Vars)) {
			key := wire.Key{Step: end, Part: wire.Changes, Name: name}
			r.facets = append(r.facets, wire.Facet{Key: key, Sum: r.audit(global(name))})
		}
	}
}

// race makes a call from several goroutines. They share what the earlier steps made, and nothing else.
func (r *run) race(step wire.Step) {
	var done sync.WaitGroup
	start := make(chan struct{})
	for range racers {
		callee, args, ok := r.prepare(step)
		if !ok {
			break
		}
		done.Add(1)
		go func() {
			<-start
			_, _ = apply(callee, args)
			done.Done()
		}()
	}
	close(start)
	done.Wait()
}
