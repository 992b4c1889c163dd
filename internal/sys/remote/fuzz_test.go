package remote

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func shown(text string) string {
	if u, err := ParseURL(text); err == nil {
		return Show(u)
	}
	return ShowUnparsed(text)
}

func TestSecretsAreNeverShown(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	pick := func(choices ...string) string { return choices[r.IntN(len(choices))] }
	for range 1000 {
		text := pick("", "http://", "HTTPS://", "htp://") + pick("", "me:SECRET@", "me:SECRET%zz@", "me:SECRET/x@") +
			pick("host:80", "[::1]:1", "host:port") + pick("", "/heap") + pick("", "?t=SECRET", "?seconds=1&t=SECRET&gc=1")
		if strings.Contains(shown(text), "SECRET") {
			t.Fatalf("%s is shown as %s", text, shown(text))
		}
	}
}

// FuzzURL checks that a URL as it is shown names the same server, and has no credentials.
func FuzzURL(f *testing.F) {
	for _, text := range []string{"localhost:6060", "https+insecure://me:pw@[::1]/a%20b?t=1&gc=1#x", `C:\a@v1\cpu?x=y`} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		visible := shown(text)
		u, err := ParseURL(text)
		if err != nil {
			return
		}
		again, err := ParseURL(visible)
		if err != nil || !SameOrigin(u, again) || again.User != nil || again.Path != u.Path {
			t.Fatalf("it is shown as %q, which reads as %v, %v", visible, again, err)
		}
	})
}
