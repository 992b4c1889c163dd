package textprofile

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"example.com/hotpath/internal/profile"
)

// frames lists a sample's frames from the leaf, as "function file:line". One that
// is inlined into the next ends in "+".
func frames(p *profile.Profile, sample int) (list []string) {
	for _, id := range p.Samples.Stack(sample, nil) {
		location := p.Locations[id]
		if len(location.Lines) == 0 {
			list = append(list, fmt.Sprintf("%#x", location.Address))
		}
		for i, line := range location.Lines {
			f := p.Functions[line.Function]
			frame := f.Name
			if f.File != "" {
				frame += fmt.Sprintf(" %s:%d", f.File, line.Line)
			}
			if i < len(location.Lines)-1 {
				frame += "+"
			}
			list = append(list, frame)
		}
	}
	return list
}

func labels(p *profile.Profile, sample int) (list []string) {
	for _, label := range p.LabelSets[p.Samples.Labels(sample)] {
		if label.Numeric {
			label.Text = fmt.Sprint(label.Number, label.Unit)
		}
		list = append(list, label.Key+"="+label.Text)
	}
	return list
}

// describe prints each sample on a line, and then the defects.
func describe(p *profile.Profile) string {
	var lines []string
	for i := range p.Samples.Len() {
		lines = append(lines, fmt.Sprint(p.Samples.Values(i, nil), " ", strings.Join(frames(p, i), " < "), " ", labels(p, i)))
	}
	return strings.Join(append(lines, p.Defects...), "\n")
}

type failer interface {
	Helper()
	Fatalf(string, ...any)
}

func parse(t failer, text string) *profile.Profile {
	t.Helper()
	p, err := readAndParse(strings.NewReader(text))
	if err != nil {
		t.Fatalf("%v, in\n%s", err, text)
	}
	return p
}

// An example is a text, and its description or "error: " and a part of its error.
type example struct{ name, text, want string }

func check(t *testing.T, examples []example) {
	for _, e := range examples {
		t.Run(e.name, func(t *testing.T) {
			if want, isError := strings.CutPrefix(e.want, "error: "); isError {
				if _, err := readAndParse(strings.NewReader(e.text)); err == nil || !strings.Contains(err.Error(), want) {
					t.Fatalf("got the error %v, want %q", err, want)
				}
			} else if got := describe(parse(t, e.text)); got != e.want {
				t.Errorf("got\n%s\nwant\n%s", got, e.want)
			}
		})
	}
}

func TestOtherTextIsRefused(t *testing.T) {
	for _, text := range []string{
		"hello\n", "exit status 2\n", "404 page not found\n", "\n\n", "12\n",
		"int a;\nint b;\nfor (;;) x = 1\nreturn a;\n", "pages 12\nthat is all, folks\n",
		"10:11:12 up\n10:11:12 dial failed;attempt 3\n10:11:13 down\n", `{"msg":"up"}` + "\n" + `{"msg":"dial failed;attempt 3"}`,
	} {
		if _, err := readAndParse(strings.NewReader(text)); !errors.Is(err, ErrUnknownFormat) {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

func TestTextWithoutNamesIsLeftToPprof(t *testing.T) {
	for _, text := range []string{
		"goroutine profile: total 1\n1 @ 0x10 0x20\n",
		"heap profile: 1: 8 [1: 8] @ heap_v2/524288\n1: 8 [1: 8] @ 0x10\n",
		"--- contentionz 1 ---\ncycles/second = 1000\n",
	} {
		_, err := readAndParse(strings.NewReader("$ cat profile\r\n" + strings.ReplaceAll(text, "\n", "\r\n")))
		if legacy, ok := errors.AsType[*LegacyError](err); !ok || legacy.Text != text {
			t.Errorf("%q: got %#v", text, err)
		}
	}
}

type endless byte

func (c endless) Read(buffer []byte) (int, error) {
	for i := range buffer {
		buffer[i] = byte(c)
	}
	return len(buffer), nil
}

func TestLineLengthIsBounded(t *testing.T) {
	_, err := readAndParse(io.MultiReader(strings.NewReader("a;b 1\n"), endless('a')))
	if err == nil || !strings.Contains(err.Error(), "line 2 is longer than 16 MiB") {
		t.Errorf("got %v", err)
	}
}

// fuzz checks that whatever is read makes a profile that survives a round trip.
func fuzz(f *testing.F, heading string, examples []example) {
	for _, e := range examples {
		f.Add(e.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		p, err := readAndParse(strings.NewReader(heading + text))
		if err != nil {
			return
		}
		var encoded strings.Builder
		if err := p.EncodePlain(&encoded); err != nil {
			t.Fatal(err)
		}
		again, err := profile.Decode(strings.NewReader(encoded.String()))
		if err != nil {
			t.Fatal(err)
		}
		for i := range p.Samples.Len() {
			if !slices.Equal(frames(p, i), frames(again, i)) || !slices.Equal(p.Samples.Values(i, nil), again.Samples.Values(i, nil)) {
				t.Fatalf("sample %d changed:\n%s\nbecame\n%s", i, describe(p), describe(again))
			}
		}
	})
}

func FuzzDump(f *testing.F)    { fuzz(f, "goroutine 99 [running]:\n", dumpExamples()) }
func FuzzRecords(f *testing.F) { fuzz(f, "", recordExamples()) }
func FuzzFolded(f *testing.F)  { fuzz(f, "", foldedExamples()) }

func readAndParse(r io.Reader) (*profile.Profile, error) {
	text, err := ReadText(r)
	if err != nil {
		return nil, err
	}
	return ParseText(text)
}
