package proftest

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
)

// A Log wraps a line of a source, which is the nth line of the log.
type Log func(source, n int, line string) string

// Logs returns the ways in which common logs wrap a line.
func Logs() map[string]Log {
	logs := map[string]Log{}
	for _, prefix := range []string{
		"2026-01-02TCLOCK.COUNTZ stderr F ", "Jan  2 CLOCK box app[4SOURCE]: ", "\x1b[36mweb-SOURCE  | \x1b[0m", "app.log:COUNT:",
		"[pod/api-NAME/app] ", "[pod/api-7d9f-xSOURCEkq/app] 2026-01-02TCLOCK.COUNTZ ", "2026-01-02\tINFO\tCOUNT\t",
		"ts=CLOCK level=error ", "#1SOURCE COUNT.5 ", "\x1b_bk;t=177261906COUNT\a", "CLOCK  ", "[2026-01-02TCLOCKZ] [NAME] ",
		"test (NAME)\tRun it\t2026-01-02TCLOCK.COUNTZ ", "2026-01-02TCLOCK.000001Z 0SOURCEO ", "CLOCK NAME.1 | ",
	} {
		logs[prefix] = func(source, n int, line string) string { return fill(prefix, source, n) + line }
	}
	logs["syslog"] = func(_, n int, line string) string {
		return fill("Jan 2 CLOCK box app: ", 0, n) + strings.ReplaceAll(line, "\t", "#011")
	}
	logs["logfmt"] = func(source, n int, line string) string {
		return fill("time=CLOCK level=error app=NAME msg=", source, n) + fmt.Sprintf("%q", line)
	}
	for _, record := range []string{
		`{"log":ENDED,"stream":"stderr","time":"2026-01-02TCLOCK.COUNTZ"}`,
		`{"_PID":"4SOURCE","MESSAGE":LINE,"__CURSOR":"s=a;i=COUNT","__REALTIME_TIMESTAMP":"177261906000COUNT"}`,
		`2026-01-02TCLOCKZ {"Time":"CLOCK","Action":"output","Package":"a/NAME","Output":ENDED}`,
		`[pod/api-NAME/app] {"seq":COUNT,"msg":LINE}`,
	} {
		logs[record] = func(source, n int, line string) string {
			return strings.NewReplacer("LINE", quote(line), "ENDED", quote(line+"\n")).Replace(fill(record, source, n))
		}
	}
	logs["JSON within JSON"] = func(source, n int, line string) string {
		inner := `{"level":"info","msg":` + quote(line) + "}\n"
		return `{"log":` + quote(inner) + fill(`,"kubernetes":{"pod_name":"api-NAME"}}`, source, n)
	}
	logs["a prefix within JSON"] = func(source, n int, line string) string {
		return `{"log":` + quote(fill("\x1b[1mweb-SOURCE | \x1b[0m", source, n)+line+"\r\n") + "}"
	}
	return logs
}

func fill(pattern string, source, n int) string {
	return strings.NewReplacer(
		"SOURCE", fmt.Sprint(source), "NAME", strings.Repeat("ab", source+1),
		"COUNT", fmt.Sprint(n*n*7), "CLOCK", fmt.Sprintf("03:%02d:%02d", n/180, n/3%60),
	).Replace(pattern)
}

func quote(s string) string {
	quoted, _ := json.Marshal(s)
	return string(quoted)
}

// Interleave returns a log in which each text is of one source. r picks whose
// line comes next, and may be nil for one text.
func Interleave(r *rand.Rand, log Log, texts ...string) string {
	var out strings.Builder
	texts = append([]string(nil), texts...)
	for n := 0; strings.Join(texts, "") != ""; {
		source := 0
		if r != nil {
			source = r.IntN(len(texts))
		}
		if texts[source] != "" {
			var line string
			line, texts[source], _ = strings.Cut(texts[source], "\n")
			out.WriteString(log(source, n, line) + "\n")
			n++
		}
	}
	return out.String()
}
