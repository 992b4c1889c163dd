package target

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestKind(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"dump", "main.go", "before/hotpath.json", "pkg/hotpath.json", "pkg/a.go", "kept/hotpath-store.json"} {
		if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, nil, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	for names, want := range map[string]Kind{
		"./... text/tabwriter":                   Package,
		"main.go":                                Package,
		"pkg":                                    Package,
		"localhost:6060":                         Service,
		"http://localhost/debug/pprof":           Service,
		"http://localhost/debug/pprof/":          Service,
		"http://localhost/files/7":               ServiceOrProfile,
		"http://localhost/debug/pprof/heap?gc=1": Profile,
		"http://localhost/files/cpu.pb.gz":       Profile,
		"localhost:6060 localhost:6061":          Profile,
		"-":                                      Profile,
		"dump":                                   Profile,
		"missing.prof":                           Profile,
		"before":                                 Recording,
		"dump before":                            Recording,
		"before kept":                            Store,
		"clickhouse://localhost/db":              Store,
	} {
		if got := (Target{Names: strings.Fields(names)}).Kind(); got != want {
			t.Errorf("%s is of kind %d, want %d", names, got, want)
		}
	}
	if got := (Target{Names: []string{"pkg"}, IsData: true}).Kind(); got != Profile {
		t.Errorf("data named like a package is of kind %d, and would be run", got)
	}
}
