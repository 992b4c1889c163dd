package ab

import (
	"bytes"
	"hash/crc64"
	"io"
	"os"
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

// An output is what the watched runs of one side have written.
type output struct {
	first                      *process
	stdoutVaries, stderrVaries bool
}

func (o *output) add(p *process) {
	if o.first == nil {
		o.first = p
	}
	o.stdoutVaries = o.stdoutVaries || !p.stdout.equals(&o.first.stdout)
	o.stderrVaries = o.stderrVaries || !p.stderr.equals(&o.first.stderr)
}

// compareOutputs returns an Output for each stream.
func compareOutputs(name string, before, after *output) []compare.Output {
	status := compare.Output{Name: name, Stream: compare.Status, Verdict: compare.Same}
	if a, b := before.first.status(), after.first.status(); a != b {
		status.Verdict, status.Old, status.New = compare.Differs, a, b
	}
	stream := func(stream compare.Stream, a, b *transcript, varies bool) compare.Output {
		o := compare.Output{Name: name, Stream: stream, Verdict: compare.Same}
		if varies {
			o.Verdict = compare.Varies
		} else if !a.equals(b) {
			o.Verdict = compare.Differs
			o.Line, o.Old, o.New = firstDifference(a.head, b.head)
		}
		return o
	}
	return []compare.Output{
		status,
		stream(compare.Stdout, &before.first.stdout, &after.first.stdout, before.stdoutVaries || after.stdoutVaries),
		stream(compare.Stderr, &before.first.stderr, &after.first.stderr, before.stderrVaries || after.stderrVaries),
	}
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
