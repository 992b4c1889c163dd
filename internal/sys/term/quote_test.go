package term

import (
	"math/rand/v2"
	"os/exec"
	"runtime"
	"strings"
	"testing"
)

func TestShellWordsSurviveTheShell(t *testing.T) {
	if got := ShellWords("./größe/...", "a@v1.2.3"); got != "./größe/... a@v1.2.3" {
		t.Errorf("plain words became %s", got)
	}
	if runtime.GOOS == "windows" {
		t.Skip("there is no sh")
	}
	r, alphabet := rand.New(rand.NewPCG(1, 2)), []rune("aé./ '\"\\$`*?~#;&|(){}[]!=\n")
	words := make([]string, 300)
	for i := range words {
		for range r.IntN(6) {
			words[i] += string(alphabet[r.IntN(len(alphabet))])
		}
	}
	got, err := exec.Command("sh", "-c", `printf '%s,' `+ShellWords(words...)).Output()
	if want := strings.Join(words, ",") + ","; string(got) != want {
		t.Errorf("%v\n got %q\nwant %q", err, got, want)
	}
}
