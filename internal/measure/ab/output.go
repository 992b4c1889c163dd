package ab

import (
	"bytes"
	"hash/crc64"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"example.com/hotpath/internal/measure/compare"
	"example.com/hotpath/internal/sys/proc"
)

// A transcript is a Writer that keeps the start of a stream, and a checksum of it all.
type transcript struct {
	head     []byte
	size     int64
	checksum uint64
}

func (t *transcript) Write(text []byte) (int, error) {
	const kept = 256 << 10 // our own peak memory is the least that a child can show
	t.head = append(t.head, text[:min(len(text), kept-len(t.head))]...)
	t.size += int64(len(text))
	t.checksum = crc64.Update(t.checksum, crc64.MakeTable(crc64.ECMA), text)
	return len(text), nil
}

func (t *transcript) equals(other *transcript) bool {
	return t.size == other.size && t.checksum == other.checksum
}

func (t *transcript) isWhole() bool { return t.size == int64(len(t.head)) }

func (t *transcript) lines() [][]byte { return bytes.Split(t.head, []byte("\n")) }

// listen takes the standard output of cmd through a pipe, as it may be larger than
// the disk. Call finish when the command and its family have ended.
func (t *transcript) listen(cmd *proc.Cmd) (finish func(), err error) {
	reader, writer, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	cmd.Stdout = writer
	done := make(chan struct{})
	go func() {
		defer close(done)
		_, _ = io.Copy(t, reader)
	}()
	return func() {
		writer.Close()
		_ = reader.SetReadDeadline(time.Now().Add(5 * time.Second)) // a daemon may have escaped with the pipe
		<-done
		reader.Close()
	}, nil
}

// An output is what the watched runs of one side have given.
type output struct {
	status         string
	stdout, stderr stream
}

func (o *output) add(p *process) {
	o.status = p.status()
	o.stdout.add(&p.stdout)
	o.stderr.add(&p.stderr)
}

// A stream is the first transcript of some runs, and how the others differed from it.
type stream struct {
	first     *transcript
	unsteady  []int // the lines that varied, such as one with a time in it
	isErratic bool  // more has varied than a few lines in their places
}

func (s *stream) add(t *transcript) {
	// Among many lines at random, some would be steady by chance.
	const mostUnsteady = 3
	if s.first == nil {
		s.first = t
	}
	if s.isErratic || t.equals(s.first) {
		return
	}
	firstLines, lines := s.first.lines(), t.lines()
	s.isErratic = !s.first.isWhole() || len(lines) != len(firstLines)
	for i := 0; i < len(lines) && !s.isErratic; i++ {
		if !bytes.Equal(lines[i], firstLines[i]) && !slices.Contains(s.unsteady, i) {
			s.unsteady = append(s.unsteady, i)
			s.isErratic = len(s.unsteady) > mostUnsteady
		}
	}
}

// without returns the first transcript with some lines made empty.
func (s *stream) without(blanks []int) []byte {
	lines := s.first.lines()
	for _, i := range blanks {
		lines[i] = nil
	}
	return bytes.Join(lines, []byte("\n"))
}

// compareOutputs returns an Output for each stream.
func compareOutputs(name string, before, after *output) []compare.Output {
	status := compare.Output{Name: name, Stream: compare.Status, Verdict: compare.Same}
	if before.status != after.status {
		status.Verdict, status.Old, status.New = compare.Differs, before.status, after.status
	}
	return []compare.Output{
		status,
		compareStreams(compare.Output{Name: name, Stream: compare.Stdout}, &before.stdout, &after.stdout),
		compareStreams(compare.Output{Name: name, Stream: compare.Stderr}, &before.stderr, &after.stderr),
	}
}

func compareStreams(o compare.Output, before, after *stream) compare.Output {
	unsteady := slices.Concat(before.unsteady, after.unsteady)
	isShifted := len(unsteady) > 0 && len(before.first.lines()) != len(after.first.lines())
	switch {
	case before.isErratic, after.isErratic, isShifted:
		o.Verdict = compare.Varies
	case len(unsteady) == 0 && before.first.equals(after.first):
		o.Verdict = compare.Same
	default:
		o.Verdict = compare.Differs
		o.Line, o.Old, o.New = firstDifference(before.without(unsteady), after.without(unsteady))
		if o.Line == 0 && len(unsteady) > 0 {
			o.Verdict = compare.Varies
		}
	}
	return o
}

// firstDifference returns the first line that differs, cut around the place. Its number is 0 if there is none.
func firstDifference(a, b []byte) (line int, inA, inB string) {
	const around = 60
	if bytes.Equal(a, b) {
		return 0, "", ""
	}
	at := 0
	for at < min(len(a), len(b)) && a[at] == b[at] {
		at++
	}
	start := max(bytes.LastIndexByte(a[:at], '\n')+1, at-around)
	excerpt := func(text []byte) string {
		return strings.SplitAfterN(string(text[start:min(len(text), at+around)]), "\n", 2)[0]
	}
	return bytes.Count(a[:at], []byte("\n")) + 1, excerpt(a), excerpt(b)
}
