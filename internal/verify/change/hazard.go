package change

import (
	"cmp"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// The standard library is judged by name, since its source shows a way from fmt to every file. A
// name that ends in a dot or a slash stands for all that begin with it, and a type for its methods.
const (
	harmlessNames = `
		archive/tar. bufio. bytes. cmp. compress/ container/ context. crypto. crypto/ database/sql/driver. embed.
		encoding. encoding/ errors. fmt. go/ast. go/build/constraint. go/constant. go/doc/comment. go/format.
		go/printer. go/scanner. go/token. go/version. hash. hash/ html. html/ image. image/ index/ io. io/fs. iter.
		log. log/slog. maps. math. math/ mime. mime/quotedprintable. net/mail. net/netip. net/textproto. net/url. path.
		path/filepath. reflect. regexp. regexp/ runtime. slices. sort. strconv. strings. structs. sync. sync/ testing.
		text/ time. unicode. unicode/ unique. unsafe.Alignof unsafe.Offsetof unsafe.Sizeof weak.

		io/ioutil.Discard io/ioutil.NopCloser io/ioutil.ReadAll runtime/debug.Stack
		database/sql.Null database/sql.NullBool database/sql.NullFloat64 database/sql.NullInt64 database/sql.NullString
		database/sql.NullTime database/sql.Scanner
		net.CIDRMask net.HardwareAddr net.IP net.IPMask net.IPNet net.IPv4 net.IPv4Mask net.JoinHostPort net.ParseCIDR
		net.ParseIP net.ParseMAC net.SplitHostPort
		net/http.CanonicalHeaderKey net/http.Cookie net/http.DetectContentType net/http.Error net/http.Flusher
		net/http.Handler net/http.HandlerFunc net/http.Header net/http.NewRequest net/http.NotFound net/http.ParseTime
		net/http.Redirect net/http.Request net/http.ResponseWriter net/http.SetCookie net/http.StatusText
		os.Args os.Exit os.Expand os.ExpandEnv os.File.Write os.File.WriteString os.Getenv os.IsExist os.IsNotExist
		os.IsPathSeparator os.LookupEnv os.Stderr os.Stdout

		internal/abi. internal/bytealg. internal/byteorder. internal/godebug. internal/race. internal/saferio.
		internal/strconv. internal/stringslite. vendor/golang.org/x/net/http/httpguts. vendor/golang.org/x/text/`

	exceptedNames = `
		crypto/tls. crypto/x509.Certificate.Verify crypto/x509.SystemCertPool fmt.Scan fmt.Scanf fmt.Scanln
		html/template.ParseFiles html/template.ParseGlob html/template.Template.ParseFiles
		html/template.Template.ParseGlob text/template.ParseFiles text/template.ParseGlob
		text/template.Template.ParseFiles text/template.Template.ParseGlob
		mime.AddExtensionType mime.ExtensionsByType mime.TypeByExtension net/textproto.Dial time.LoadLocation
		net/http.Request.FormFile net/http.Request.FormValue net/http.Request.ParseMultipartForm
		net/http.Request.PostFormValue path/filepath.EvalSymlinks path/filepath.Glob path/filepath.Walk
		path/filepath.WalkDir testing.common.Chdir testing.common.TempDir testing.TB.Chdir testing.TB.TempDir`

	// soughtMethods are those that the standard library looks for in any value that it is given.
	soughtMethods = `
		AppendBinary AppendText As Error Flush Format GobDecode GobEncode GoString Is IsZero LogValue MarshalBinary
		MarshalJSON MarshalText MarshalXML MarshalXMLAttr ReadByte ReadFrom ReadRune Scan String UnmarshalBinary
		UnmarshalJSON UnmarshalText UnmarshalXML UnmarshalXMLAttr Unwrap WriteByte WriteString WriteTo`

	// anyExported, among the names of methods, stands for all that reflection can call.
	anyExported = "*"
)

// A policy tells whether a name of the standard library is harmless.
type policy map[string]bool

func newPolicy() policy {
	p := policy{}
	for name := range strings.FieldsSeq(harmlessNames) {
		p[name] = true
	}
	for name := range strings.FieldsSeq(exceptedNames) {
		p[name] = false
	}
	return p
}

// allows goes by the longest entry that fits.
func (p policy) allows(k key) bool {
	name := k.String()
	for end := len(name); end > 0; end = strings.LastIndexAny(name[:end], "./") {
		for _, prefix := range []string{name[:min(end+1, len(name))], name[:end]} {
			if allowed, ok := p[prefix]; ok {
				return allowed
			}
		}
	}
	return false
}

// scanForHazard notes what follows for d from a mention of something in the standard library.
func (g *graph) scanForHazard(d *decl, object types.Object) {
	refuse := func(k key) {
		if g.standard[k.pkg] && !g.read[k.pkg] && !g.policy.allows(k) {
			d.hazard = cmp.Or(d.hazard, k.String())
		}
	}
	k, isDeclared := keyOf(object)
	isStandard := isDeclared && g.standard[k.pkg]
	switch {
	case is[*types.Const](object), is[*types.PkgName](object), object.Type() == types.Universe.Lookup("error").Type():
	case k.pkg == "unsafe":
		// A dependency's unsafe is taken on trust, as that of the standard library is.
		if isOwn := d.pkg.Module != nil && d.pkg.Module.Main; isOwn && !g.policy.allows(k) {
			d.hazard = cmp.Or(d.hazard, k.String())
		}
	case is[*types.Func](object) && isStandard:
		refuse(k)
		g.scanStandardCall(d, k, object.Type())
	case is[*types.Var](object) && isStandard:
		refuse(k)
	case !is[*types.TypeName](d.object): // a field does no harm until it is used
		for _, t := range closure([]types.Type{object.Type()}, embedded) {
			for _, k := range namesIn(t) {
				refuse(k)
			}
		}
	}
}

// embedded returns the types whose methods a struct has taken for its own.
func embedded(t types.Type) (list []types.Type) {
	if named := namedOf(t); named != nil && is[*types.Struct](named.Underlying()) {
		for field := range named.Origin().Underlying().(*types.Struct).Fields() {
			if field.Embedded() && field.Exported() {
				list = append(list, field.Type())
			}
		}
	}
	return list
}

// scanStandardCall notes the methods that a function of the standard library may call on its arguments.
func (g *graph) scanStandardCall(d *decl, k key, signature types.Type) {
	switch {
	case strings.HasSuffix(k.pkg, "/template"), k.pkg == "reflect" && strings.Contains(k.name, ".Method"):
		d.dispatch = append(d.dispatch, anyExported)
	case k.pkg == "log", k.pkg == "log/slog": // where the log goes is like a variable
		d.uses = append(d.uses, use{key: logOutput()})
		if strings.HasPrefix(k.name, "Set") {
			d.writes = append(d.writes, logOutput())
		}
	}
	for _, t := range parts(signature.(*types.Signature).Params()) {
		d.dispatch = append(d.dispatch, methodNames(t.Underlying())...)
	}
}

func logOutput() key { return key{"log", "output"} }

func methodNames(t types.Type) (names []string) {
	if abstract, ok := t.(*types.Interface); ok {
		for method := range abstract.Methods() {
			names = append(names, method.Name())
		}
	}
	return names
}

// hazard says how a function may reach out of the process, or returns "".
func (g *graph) hazard(start *decl) string {
	for _, d := range g.reach(start) {
		what := d.hazard
		for _, u := range d.uses {
			if isKnown := g.read[u.pkg] || g.standard[u.pkg]; !isKnown && u.key != logOutput() {
				what = cmp.Or(what, u.String()+", which could not be read")
			}
		}
		if what != "" && d == start {
			return "it uses " + what
		} else if what != "" {
			return "it can reach " + what + " through " + d.pkg.Name + "." + d.name
		}
	}
	return ""
}

// reach returns all that may run when start is called, nearest first. To name a function counts as calling
// it. A method is reached once its type has been, and something may call a method of that name.
func (g *graph) reach(start *decl) []*decl {
	called, waiting := map[string]bool{}, map[string][]*decl{}
	call := func(names []string) (methods []*decl) {
		for _, name := range names {
			methods = append(methods, waiting[name]...)
			called[name], waiting[name] = true, nil
		}
		return methods
	}
	roots, names := g.possibleArguments(start)
	call(append(names, strings.Fields(soughtMethods)...))
	return closure(append([]*decl{start}, roots...), func(d *decl) []*decl {
		next := call(d.dispatch)
		for _, u := range d.uses {
			used := g.decls[u.key]
			if used != nil && is[*types.Var](used.object) && !holdsCode(used.object.Type()) {
				next = append(next, g.declsOf(namesIn(used.object.Type()))...) // its value was made at the start
				continue
			}
			next = append(append(next, g.declsOf([]key{u.key})...), g.storers(u.key)...)
		}
		for _, method := range g.methods[d.key] {
			names := []string{method.member()}
			if token.IsExported(method.member()) {
				names = append(names, anyExported)
			}
			for _, name := range names {
				if called[name] {
					next = append(next, method)
				} else {
					waiting[name] = append(waiting[name], method)
				}
			}
		}
		return next
	})
}

func (g *graph) declsOf(keys []key) (decls []*decl) {
	for _, k := range keys {
		if d := g.decls[k]; d != nil {
			decls = append(decls, d)
		}
	}
	return decls
}

// storers returns the code that decides what a variable holds: its writers, and the callers that hand them code.
func (g *graph) storers(variable key) []*decl {
	if len(g.writers[variable]) == 0 {
		return nil
	}
	return closure(g.writers[variable], func(d *decl) []*decl {
		if f, ok := d.object.(*types.Func); ok && holdsCode(f.Signature().Params()) {
			return g.users[d.key]
		}
		return nil
	})
}

// possibleArguments returns the types of its package that may come to a function behind an interface, and
// the methods of the interfaces that it takes or gives. With these, a constructor answers for what it stores.
func (g *graph) possibleArguments(f *decl) (fitting []*decl, methods []string) {
	if !is[*types.Func](f.object) {
		return nil, nil
	}
	signature := f.object.Type().(*types.Signature)
	given := slices.Collect(signature.Params().Variables())
	if signature.Recv() != nil {
		given = append(given, signature.Recv())
	}
	open := func(t types.Type) []types.Type {
		if named, ok := t.(*types.Named); ok && !types.IsInterface(t) && named.Obj().Pkg() != f.pkg.Types {
			if g.standard[named.Obj().Pkg().Path()] {
				return nil // nothing is put into its fields
			}
		}
		return inside(t)
	}
	for _, t := range closure([]types.Type{types.NewTuple(given...)}, open) {
		if abstract, ok := t.(*types.Interface); ok {
			fitting = append(fitting, g.typesWith(f.pkg.Types, methodNames(abstract))...)
		}
	}
	for _, t := range closure([]types.Type{signature.Results()}, inside) {
		methods = append(methods, methodNames(t)...)
	}
	return fitting, methods
}

// typesWith returns the types of a package that have methods of all those names.
func (g *graph) typesWith(pkg *types.Package, methods []string) (found []*decl) {
	for _, name := range pkg.Scope().Names() {
		d := g.decls[key{pkg.Path(), name}]
		if d != nil && is[*types.TypeName](d.object) && !slices.ContainsFunc(methods, func(method string) bool {
			member, _, _ := types.LookupFieldOrMethod(d.object.Type(), true, pkg, method)
			return member == nil
		}) {
			found = append(found, d)
		}
	}
	return found
}
