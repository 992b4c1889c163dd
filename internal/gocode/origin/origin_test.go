package origin

import "testing"

func TestWhoseCodeItIs(t *testing.T) {
	const cache = "/home/u/go/pkg/mod/"
	built := OfPackages([]Package{{"x.org/app/cmd", "/missing/app/cmd", "x.org/app", "/missing/app"}}, true)
	named := OfPrefixes([]string{"x.org/app/...", "main"}, "/goroot/src/")
	for _, c := range []struct {
		function, file string
		want           bool
	}{
		{"main.main", "/missing/app/cmd/main.go", true},
		{"x.org/app/db.Get", "/missing/app/db/db.go", true},
		{"x.org/app/db.Get", "x.org/app/db/db.go", true}, // -trimpath
		{"x.org/app/db_test.TestGet", "/missing/app/db/db_test.go", true},
		{"x.org/app/db.parse", "grammar.y", true},
		{"x.org/apple.F", "/missing/apple/f.go", false},
		{"y.org/lib.F", "/missing/app/vendor/y.org/lib/f.go", false},
		{"y.org/lib.parse", "grammar.y", false},
		{"fmt.Sprint", "/goroot/src/fmt/print.go", false},
		// Inlining gives these closures a name in the caller's package.
		{"x.org/app/db.Get.Values.func1", "/goroot/src/slices/iter.go", false},
		{"x.org/app/db.Get.Each.func1", cache + "y.org/lib@v1.0.0/f.go", false},
	} {
		if byBuild, byName := built.Contains(c.function, c.file), named.Contains(c.function, c.file); byBuild != c.want || byName != c.want {
			t.Errorf("%s in %s: %v by the build and %v by name, want %v", c.function, c.file, byBuild, byName, c.want)
		}
	}
}
