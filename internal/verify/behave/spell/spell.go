// Package spell writes cases as Go source for the package under study.
package spell

import (
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"example.com/hotpath/internal/verify/behave/wire"
)

// A Speller writes the cases of one package.
type Speller struct {
	schema     *wire.Schema
	path, name string
	qualifier  *regexp.Regexp // the package's own, and the import paths inside type arguments
}

// New returns a speller for the package of that import path and name.
func New(schema *wire.Schema, path, name string) *Speller {
	own := regexp.QuoteMeta(path) + `\.|` + regexp.QuoteMeta(name) + `\.`
	return &Speller{schema, path, name, regexp.MustCompile(`\b(` + own + `|([\w.-]+/)+)`)}
}

// Code is a case as statements.
type Code struct {
	Statements []string
	Root       string // the expression for the facet that was asked for, or ""
	// IsExact says that the statements compile, and do what the harness did.
	IsExact bool
}

// A draft is Code under way.
type draft struct {
	*Speller
	Code
	c        wire.Case
	position int
	names    map[[2]int]string // of the results that are used, by position and index
}

// Case spells a case, and gives a name to what one of its facets is about.
func (s *Speller) Case(c wire.Case, observed wire.Key) Code {
	d := &draft{Speller: s, Code: Code{IsExact: true}, c: c, names: map[[2]int]string{}}
	for position, step := range c {
		wire.Case{step}.Walk(func(v *wire.Value) {
			if v.Form == wire.Ref {
				d.names[[2]int{c.Source(v, position), v.Index}] = "used"
			}
		})
	}
	isResult := slices.Contains([]wire.Part{wire.Result, wire.Error, wire.Final, wire.Later}, observed.Part)
	isArgument := observed.Part == wire.Argument || observed.Part == wire.Spare
	count := 0
	for position, step := range c {
		d.position = position
		in, out := s.schema.Signature(step)
		args := make([]string, len(in))
		for i := range in {
			args[i] = d.value(&step.Args[i], in[i], step.Op == wire.Let || i == 0 && strings.HasPrefix(step.Name, "("))
			if position == observed.Step && i == observed.Index && isArgument {
				args[i] = d.nameArgument(&step.Args[i], in[i])
			}
		}
		results := slices.Repeat([]string{"_"}, len(out))
		for i := range out {
			if key := [2]int{position, i}; isResult && key == [2]int{observed.Step, observed.Index} {
				d.Root, d.names[key], results[i] = "result", "result", "result"
			} else if d.names[key] != "" {
				count++
				results[i] = "v" + strconv.Itoa(count)
				d.names[key] = results[i]
			}
		}
		d.Statements = append(d.Statements, assignment(results, step)+d.expression(step, args))
	}
	if observed.Part == wire.Variable {
		d.Root = observed.Name
	}
	return d.Code
}

// Benchmark spells a case that ends in a call, with the arguments of that made beforehand.
// The last statement is the call, which assigns to the names that it returns.
func (s *Speller) Benchmark(c wire.Case) (code Code, results []string) {
	last := c[len(c)-1]
	c, last.Args = slices.Clone(c[:len(c)-1]), slices.Clone(last.Args)
	for i, arg := range last.Args {
		if arg.Form != wire.Ref && arg.Form != wire.Zero {
			id := 1<<30 + i
			c = append(c, wire.Step{ID: id, Op: wire.Let, Args: []wire.Value{arg}})
			last.Args[i] = wire.Value{Form: wire.Ref, Type: arg.Type, Bits: uint64(id)}
		}
	}
	code = s.Case(append(c, last), wire.Key{})
	for i := range s.schema.Callee(last).Out {
		results = append(results, "r"+strconv.Itoa(i))
	}
	call := &code.Statements[len(code.Statements)-1]
	*call = assignment(results, last) + *call
	return code, results
}

func assignment(results []string, step wire.Step) string {
	if slices.ContainsFunc(results, func(name string) bool { return name != "_" }) {
		return strings.Join(results, ", ") + " := "
	} else if step.Op == wire.Let || strings.HasPrefix(step.Name, wire.Library) {
		return strings.Join(results, ", ") + " = "
	}
	return ""
}

func (d *draft) nameArgument(v *wire.Value, place string) string {
	name := d.value(v, place, true)
	d.Root = "(" + name + ")"
	switch {
	case v.Form < wire.Ref:
		d.Statements = append(d.Statements, "var arg "+d.Type(place)+" = "+name)
		if v.Type == place {
			d.Statements[len(d.Statements)-1] = "arg := " + name
		}
		name, d.Root = "arg", "arg"
	case d.schema.Types[place].Kind == reflect.Interface:
		d.Root = "interface{}" + d.Root
	case !strings.HasPrefix(name, "*"):
		d.Root = strings.TrimPrefix(name, "&")
		if d.Root != name && d.schema.Base(place).Kind != reflect.Struct {
			d.Root = "(" + name + ")"
		}
	}
	return name
}

func (d *draft) expression(step wire.Step, args []string) string {
	switch step.Op {
	case wire.Let:
		return args[0]
	case wire.Set:
		return strings.TrimLeft(args[0], "&") + "." + step.Name + " = " + args[1]
	case wire.Switch:
		return step.Name + " = " + args[0]
	case wire.Clear:
		return "clearAll(" + args[0] + ")"
	}
	if call, ok := strings.CutPrefix(step.Name, wire.Pinned); ok {
		return call
	} else if template, ok := strings.CutPrefix(step.Name, wire.Library); ok {
		var pairs []string
		for i, arg := range args {
			pairs = append(pairs, "$"+strconv.Itoa(i), arg)
		}
		return strings.NewReplacer(pairs...).Replace(template)
	}
	callee := step.Name
	if step.Op != wire.Call || strings.HasPrefix(callee, "(") {
		callee, args = strings.TrimPrefix(args[0], "&"), args[1:]
		if step.Op != wire.Invoke {
			callee += "." + step.Name[strings.LastIndex(step.Name, ".")+1:]
		}
		callee = strings.TrimPrefix(callee, "*")
	}
	if last := len(args) - 1; d.schema.Callee(step).Variadic && args[last] == "nil" {
		args = args[:last]
	} else if d.schema.Callee(step).Variadic {
		args[last] += "..."
	}
	return callee + "(" + strings.Join(args, ", ") + ")"
}

// Type spells the name of a type.
func (s *Speller) Type(name string) string {
	name = strings.NewReplacer("interface {}", "interface{}", "[]uint8", "[]byte").Replace(name)
	return s.qualifier.ReplaceAllString(name, "")
}
