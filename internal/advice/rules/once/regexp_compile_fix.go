package once

import (
	"go/ast"
	"go/types"
	"regexp"
	"strings"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/gocode/facts"
)

// hoistRegexp accepts MustCompile, Compile, MatchString and Match.
//
// A constant pattern that compiles becomes a package-level variable. Any other
// goes through a cache, so that an error or a panic comes when it did before.
// The Regexp must stay in sight, and only be asked to match.
func hoistRegexp(d *edit.Draft, call *ast.CallExpr) {
	d.Require(d.Callee(call) != nil && !d.IsDelayed(call) && !facts.Is[*types.Tuple](d.TypeOf(call.Args[0])),
		"it is not a plain call")
	function := d.Callee(call).Name()
	compiles := strings.Contains(function, "Compile")
	if compiles {
		requireOnlyCalls(d, d.Trace(call, nil), "Regexp", func(call *ast.CallExpr) bool { return onlyMatches(d, call) })
	}
	d.Summary = "compile the pattern once"

	text, pattern, isConstant := constantText(d, call.Args[0])
	compile, must := regexp.Compile, "MustCompile"
	if strings.HasSuffix(function, "POSIX") {
		compile, must = regexp.CompilePOSIX, "MustCompilePOSIX"
	}
	isValid := isConstant && pattern != nil && !usesNewSyntax(*pattern)
	if isValid {
		_, err := compile(*pattern)
		isValid = err == nil
	}
	if !isValid {
		cacheRegexp(d, call, function)
		return
	}
	compiled := d.Code(d.FileScope(call), "regexp.%s(%s)", must, text)
	if function == must {
		hoist(d, call, "Regexp", compiled)
		return
	}
	dropUnused(d, call.Args[0])
	value := global(d, call, "Regexp", compiled)
	if !compiles {
		value += "." + function + "(" + d.Text(call.Args[1]) + ")"
	}
	replaceInfallible(d, call, value)
}

// usesNewSyntax reports whether a pattern that compiles here might not with an older toolchain.
func usesNewSyntax(pattern string) bool {
	// Of Unicode's classes, only the general categories in their own spelling have always been known.
	category := regexp.MustCompile(`\\[pP]([CLMNPSZ]|\{\^?(C[cfos]?|L[lmotu]?|[MNPSZ][a-z]?)})`)
	rest := strings.ToLower(category.ReplaceAllString(pattern, ""))
	return strings.Contains(pattern, "(?<") || strings.Contains(rest, `\p`)
}

func onlyMatches(d *edit.Draft, call *ast.CallExpr) bool {
	if d.Calls(call, "regexp.Regexp.SubexpNames") { // it returns the Regexp's own slice
		index, isIndex := d.Parent(call).(*ast.IndexExpr)
		return facts.Is[*ast.RangeStmt](d.Parent(call)) || isIndex && d.Access(index) == facts.Read
	}
	return d.Calls(call, "regexp.Regexp.Match*", "regexp.Regexp.Find*", "regexp.Regexp.Replace*",
		"regexp.Regexp.Split", "regexp.Regexp.Expand*",
		"regexp.Regexp.String", "regexp.Regexp.NumSubexp", "regexp.Regexp.SubexpIndex", "regexp.Regexp.LiteralPrefix")
}

func cacheRegexp(d *edit.Draft, call *ast.CallExpr, function string) {
	d.Summary = "keep each compiled pattern"
	c := cache{
		name: strings.ToLower(function[:1]) + function[1:] + "Regexp", of: "regexp." + function,
		parameter: "pattern", result: "*regexp.Regexp",
	}
	c.keeps = func() string { return declareIsSmall(d, call) + "(pattern)" }
	c.fallible = !strings.HasPrefix(function, "Must")
	if strings.Contains(function, "Compile") {
		d.Replace(call.Fun, cached(d, call, c))
		return
	}
	d.Require(function != "MatchReader", "the pattern is not a constant")
	c.name, c.of = "compileRegexp", "regexp.Compile"
	name, text := d.GlobalName(call, nil, "matchRegexp"), "string"
	if function == "Match" {
		text = "[]byte"
	}
	compile := cached(d, call, c)
	d.Declare(call, d.Code(d.FileScope(call), `// %[1]s is regexp.%[2]s, without compiling each time.
	func %[1]s(pattern string, text `+text+`) (bool, error) {
		re, err := %[3]s(pattern)
		if err != nil {
			return false, err
		}
		return re.%[2]s(text), nil
	}`, name, function, compile))
	d.Replace(call.Fun, name)
}

func declareIsSmall(d *edit.Draft, n ast.Node) string {
	return d.Helper(n, "size of a pattern", func() string {
		name := d.GlobalName(n, nil, "isSmallPattern")
		d.Declare(n, d.Code(d.FileScope(n), `// %[1]s guards against a counted repetition, which can compile to megabytes.
		func %[1]s(pattern string) bool {
			tree, err := syntax.Parse(pattern, syntax.Perl)
			if err != nil {
				return false
			}
			program, _ := syntax.Compile(tree.Simplify()) // it never fails
			size := 0
			for _, instruction := range program.Inst {
				size += 1 + len(instruction.Rune)
			}
			return size <= 16<<10
		}`, name))
		return name
	})
}
