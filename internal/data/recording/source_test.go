package recording

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"example.com/hotpath/internal/gocode/srcfile"
)

// testdata/source.zip was written beside format version 1, and must never be changed or fail to open.
func TestKeptSourceOpensForEver(t *testing.T) {
	dir := copyOfSample(t)
	if r := must(Open(dir)); r.Archive != nil || len(r.Warnings) != len(must(Open(sample)).Warnings) {
		t.Errorf("without source, it has %+v", r)
	}
	kept := string(must(os.ReadFile("testdata/source.zip")))
	writeFile(t, filepath.Join(dir, archiveFile), kept)
	want := &srcfile.Archive{
		Texts: map[string]string{"/src/words/go.mod": "module example.com/words\n", "/src/words/words.go": "package words\r\n\xff", "C:/src/a.go": "package a\n"},
		Paths: map[string]string{"example.com/words/words.go": "/src/words/words.go"},
	}
	r, again := must(Open(dir)), filepath.Join(t.TempDir(), "again")
	must(0, r.Save(again))
	for _, got := range []*srcfile.Archive{r.Archive, must(Open(again)).Archive, OpenSource(again).Archive} {
		if !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v", got)
		}
	}

	writeFile(t, filepath.Join(dir, archiveFile), kept[:len(kept)/2])
	if r := must(Open(dir)); r.Archive != nil || len(r.Profiles) != len(Types()) || !strings.Contains(r.Warnings[len(r.Warnings)-1].Message, "source.zip is left out") {
		t.Errorf("with damaged source, it has %+v", r)
	}
}
