package change

import (
	"cmp"
	"go/types"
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

	// writingNames are those of the others whose work does not show in any result.
	writingNames = `
		crypto/tls.Conn database/sql.Conn database/sql.DB database/sql.Stmt database/sql.Tx io/ioutil.TempFile
		io/ioutil.WriteFile log/syslog. net.Conn net.Dial net.Dialer net.PacketConn net.TCPConn net.UDPConn net.UnixConn
		net/http.Client net/http.Get net/http.Post net/http.PostForm net/http.RoundTripper net/http.Transport net/rpc.
		net/smtp. os.Chmod os.Chown os.Chtimes os.CopyFS os.Create os.CreateTemp os.File os.Link os.Mkdir os.MkdirAll
		os.OpenFile os.Process os.Remove os.RemoveAll os.Rename os.Root os.Symlink os.Truncate os.WriteFile os/exec.
		syscall.Pwrite syscall.Syscall syscall.Syscall6 syscall.Write`

	// soughtMethods are those that the standard library looks for in any value that it is given.
	soughtMethods = `
		AppendBinary AppendText As Error Flush Format GobDecode GobEncode GoString Is IsZero LogValue MarshalBinary
		MarshalJSON MarshalText MarshalXML MarshalXMLAttr ReadByte ReadFrom ReadRune Scan String UnmarshalBinary
		UnmarshalJSON UnmarshalText UnmarshalXML UnmarshalXMLAttr Unwrap WriteByte WriteString WriteTo`

	// anyExported, among the names of methods, stands for all that reflection can call.
	anyExported = "*"
)

// A nameSet is some names of the standard library.
type nameSet map[string]bool

func newNameSet(names, except string) nameSet {
	set := nameSet{}
	for name := range strings.FieldsSeq(names) {
		set[name] = true
	}
	for name := range strings.FieldsSeq(except) {
		set[name] = false
	}
	return set
}

// has goes by the longest entry that fits.
func (set nameSet) has(k key) bool {
	name := k.String()
	for end := len(name); end > 0; end = strings.LastIndexAny(name[:end], "./") {
		for _, prefix := range []string{name[:min(end+1, len(name))], name[:end]} {
			if isIn, ok := set[prefix]; ok {
				return isIn
			}
		}
	}
	return false
}

// scanForHazard notes what follows for d from a mention of something in the standard library.
func (g *graph) scanForHazard(d *decl, object types.Object) {
	refuse := func(k key) {
		if g.standard[k.pkg] && !g.read[k.pkg] && !g.harmless.has(k) {
			d.hazard = cmp.Or(d.hazard, k.String())
			d.outside = append(d.outside, k)
		}
	}
	k, isDeclared := keyOf(object)
	isStandard := isDeclared && g.standard[k.pkg]
	switch {
	case is[*types.Const](object), is[*types.PkgName](object), object.Type() == types.Universe.Lookup("error").Type():
	case k.pkg == "unsafe":
		// A dependency's unsafe is taken on trust, as that of the standard library is.
		if isOwn := d.pkg.Module != nil && d.pkg.Module.Main; isOwn && !g.harmless.has(k) {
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
