package term

import (
	"runtime"
	"strings"
	"unicode"
)

// ShellWords joins the arguments of a suggested command, so that it can be pasted into a shell.
func ShellWords(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		switch {
		case word != "" && !strings.ContainsFunc(word, needsQuotes):
			quoted[i] = word
		case runtime.GOOS == "windows": // where a path has no quotation mark
			quoted[i] = `"` + word + `"`
		default:
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}

func needsQuotes(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_./:@+", r)
}
