package capture

import "testing"

func TestTopLevel(t *testing.T) {
	for pattern, want := range map[string]string{
		"A": "A", "A/b": "A", "A/b|C/d/e|F": "A|C|F", "(A|B)/(c|d)": "(A|B)", `A\/[/|]b/c`: `A\/[/|]b`, "/b": ".",
	} {
		if got := topLevel(pattern); got != want {
			t.Errorf("%s gives %s, want %s", pattern, got, want)
		}
	}
}
