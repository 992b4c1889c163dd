package atomicfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"
)

func TestWriteIsAllOrNothing(t *testing.T) {
	path := filepath.Join(t.TempDir(), "report")
	for _, step := range []struct {
		text, want string
		fails      error
	}{{"first", "first", nil}, {"half", "first", errors.New("interrupted")}, {"second", "second", nil}} {
		err := Write(path, func(w io.Writer) error {
			_, err := io.WriteString(w, step.text)
			return errors.Join(err, step.fails)
		})
		got, _ := os.ReadFile(path)
		entries, _ := os.ReadDir(filepath.Dir(path))
		if !errors.Is(err, step.fails) || string(got) != step.want || len(entries) != 1 {
			t.Errorf("after writing %q: error %v, content %q, %d files", step.text, err, got, len(entries))
		}
	}
}
