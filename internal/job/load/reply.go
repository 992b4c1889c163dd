package load

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"net/http"
)

var errMalformed = errors.New("the reply is not valid HTTP/1.1")

// A reply is all that is kept of a response.
type reply struct {
	status  int
	length  int64 // of the body; -1 while it is not known
	chunked bool
	isLast  bool // the connection cannot be used again
}

// readReply reads past one response, and any interim ones before it.
func readReply(r *bufio.Reader, toHead bool) (reply, error) {
	p, err := readHead(r)
	for err == nil && p.status < http.StatusOK && p.status != http.StatusSwitchingProtocols {
		p, err = readHead(r)
	}
	switch {
	case err != nil:
	case p.status == http.StatusSwitchingProtocols:
		p.length, p.isLast = 0, true
	case toHead, p.status == http.StatusNoContent, p.status == http.StatusNotModified:
		p.length = 0
	case p.chunked:
		p.length, err = skipChunks(r)
	case p.length >= 0:
		err = skip(r, p.length)
	default:
		p.isLast = true
		p.length, err = io.Copy(io.Discard, r)
	}
	return p, err
}

func readHead(r *bufio.Reader) (reply, error) {
	const version = "HTTP/1."

	// Another protocol may never send the end of a line.
	if start, err := r.Peek(len(version)); string(start) != version[:len(start)] {
		return reply{}, errMalformed
	} else if err != nil {
		return reply{}, err
	}
	line, err := r.ReadSlice('\n')
	if err != nil {
		return reply{}, tooLongIsMalformed(err)
	}
	if len(line) <= len("HTTP/1.1 200") || line[8] != ' ' || line[12] > ' ' {
		return reply{}, errMalformed
	}
	status, ok := parseNumber(line[9:12], 10)
	if !ok || status < http.StatusContinue {
		return reply{}, errMalformed
	}
	p := reply{status: int(status), length: -1}
	isOld, keepAlive := line[7] == '0', false
	for {
		line, err := readField(r)
		if err != nil || len(line) == 0 {
			p.isLast = p.isLast || isOld && !keepAlive
			return p, err
		}
		switch name, value, _ := bytes.Cut(line, []byte(":")); {
		case isWord(name, "content-length"):
			length, ok := parseNumber(bytes.TrimSpace(value), 10)
			if !ok || p.length >= 0 && p.length != length {
				return p, errMalformed
			}
			p.length = length
		case isWord(name, "transfer-encoding"):
			p.chunked = p.chunked || hasToken(value, "chunked")
		case isWord(name, "connection"):
			p.isLast, keepAlive = p.isLast || hasToken(value, "close"), keepAlive || hasToken(value, "keep-alive")
		}
	}
}

// readField returns a line of a header without its end. One that overflows the
// buffer, such as a large cookie, is none that matters, and is passed over.
func readField(r *bufio.Reader) ([]byte, error) {
	for overflowed := false; ; {
		line, err := r.ReadSlice('\n')
		switch {
		case err == nil && !overflowed:
			return bytes.TrimSuffix(line[:len(line)-1], []byte("\r")), nil
		case err != nil && !errors.Is(err, bufio.ErrBufferFull):
			return nil, err
		}
		overflowed = err != nil
	}
}

func skipChunks(r *bufio.Reader) (total int64, err error) {
	for {
		line, err := r.ReadSlice('\n')
		if err != nil {
			return total, tooLongIsMalformed(err)
		}
		digits, _, _ := bytes.Cut(line, []byte(";"))
		size, ok := parseNumber(bytes.TrimSpace(digits), 16)
		if !ok {
			return total, errMalformed
		}
		if err := skip(r, size); err != nil {
			return total, err
		}
		total += size

		// A blank line ends a chunk. The last has trailers before it.
		line, err = readField(r)
		for size == 0 && len(line) > 0 {
			line, err = readField(r)
		}
		if len(line) > 0 {
			return total, errMalformed
		}
		if size == 0 || err != nil {
			return total, err
		}
	}
}

func skip(r *bufio.Reader, count int64) error {
	const most = 1 << 30 // fits an int everywhere

	for ; count > 0; count -= most {
		if _, err := r.Discard(int(min(count, most))); err != nil {
			return err
		}
	}
	return nil
}

func tooLongIsMalformed(err error) error {
	if errors.Is(err, bufio.ErrBufferFull) {
		return errMalformed
	}
	return err
}

// parseNumber takes digits alone, where strconv would allow a sign and need a string.
func parseNumber(digits []byte, base int64) (n int64, ok bool) {
	for _, b := range digits {
		digit := base
		if lower := b | 0x20; '0' <= b && b <= '9' {
			digit = int64(b - '0')
		} else if 'a' <= lower && lower <= 'f' {
			digit = int64(lower-'a') + 10
		}
		if digit >= base || n >= 1<<56 {
			return 0, false
		}
		n = n*base + digit
	}
	return n, len(digits) > 0
}

func isWord(text []byte, word string) bool {
	return len(text) == len(word) && bytes.EqualFold(text, []byte(word))
}

// hasToken reports whether a list with commas holds a word.
func hasToken(list []byte, word string) bool {
	for len(list) > 0 {
		var token []byte
		if token, list, _ = bytes.Cut(list, []byte(",")); isWord(bytes.TrimSpace(token), word) {
			return true
		}
	}
	return false
}
