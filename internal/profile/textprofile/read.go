package textprofile

import (
	"bytes"
	"errors"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"example.com/hotpath/internal/profile/limit"
	"example.com/hotpath/internal/sys/logtext"
)

// ReadText returns all of r as UTF-8, with "\n" for line ends, plain spaces and
// no colours. If r fails, it also returns what came before that.
func ReadText(r io.Reader) (string, error) {
	size, err := limit.MaxSize()
	if err != nil {
		return "", err
	}
	var buffer textBuffer
	_, err = io.Copy(&buffer, size.Reader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), "the text is"))
	if _, isPast := errors.AsType[*limit.Error](err); isPast {
		return "", err
	}
	return logtext.Plain(buffer.String()), err
}

// A textBuffer refuses a line as soon as it is too long. It grows in pieces, as
// doubling would triple the peak.
type textBuffer struct {
	pieces     [][]byte
	size       int
	lineLength int
}

func (b *textBuffer) Write(chunk []byte) (int, error) {
	const smallestPiece, largestPiece = 4 << 10, 1 << 20

	lineEnd := bytes.IndexAny(chunk, "\r\n")
	if lineEnd < 0 {
		lineEnd = len(chunk)
	}
	if passes := b.lineLength <= limit.Line && b.lineLength+lineEnd > limit.Line; passes && !b.endsInBase64() {
		return 0, limit.Errorf("line %d is longer than %v, which is the limit; check that this is a profile and has kept its line ends",
			strings.Count(b.String(), "\n")+1, limit.Size(limit.Line))
	}
	b.lineLength += len(chunk)
	if lineEnd < len(chunk) {
		b.lineLength = len(chunk) - 1 - bytes.LastIndexAny(chunk, "\r\n")
	}
	last := len(b.pieces) - 1
	if last < 0 || cap(b.pieces[last])-len(b.pieces[last]) < len(chunk) {
		b.pieces, last = append(b.pieces, make([]byte, 0, max(min(b.size, largestPiece), smallestPiece))), last+1
	}
	b.pieces[last], b.size = append(b.pieces[last], chunk...), b.size+len(chunk)
	return len(chunk), nil
}

// endsInBase64 tells the one line that may be longer: a whole profile, as "base64 -w0" writes it.
func (b *textBuffer) endsInBase64() bool {
	const upper, lower = "ABCDEFGHIJKLMNOPQRSTUVWXYZ", "abcdefghijklmnopqrstuvwxyz"
	piece := string(b.pieces[max(0, len(b.pieces)-2)]) // a full one
	return consistsOf(piece, upper+lower+digits+"+/-_") && strings.ContainsAny(piece, upper) &&
		strings.ContainsAny(piece, lower)
}

func (b *textBuffer) String() string {
	var text strings.Builder
	text.Grow(b.size)
	for _, piece := range b.pieces {
		text.Write(piece)
	}
	return text.String()
}
