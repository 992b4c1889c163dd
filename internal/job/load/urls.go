package load

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"example.com/hotpath/internal/sys/remote"
)

// A Target is a URL to request, with what a list says of that request alone.
type Target struct {
	URL    *url.URL
	Method string      // empty for that of the plan
	Header http.Header // each replaces the plan's of that name
	Body   []byte      // nil for that of the plan
}

// ParseURL reads a URL to send load to. An error quotes no part of the text.
func ParseURL(text string) (*url.URL, error) {
	u, err := remote.ParseURL(text)
	if err != nil || u.Hostname() == "" {
		return nil, errors.New("this is not an HTTP URL; write it as http://host:port/path, with https:// or https+insecure:// for TLS")
	}
	return u, nil
}

// ReadTargets reads a list with a line "[METHOD] URL" for each request. As in vegeta's
// lists, a line with a method may have lines "Name: value" and "@BODY-FILE" below it.
// A URL that begins with a slash is a path on base, which may be nil. An error quotes
// no URL and no header.
func ReadTargets(r io.Reader, base *url.URL) ([]Target, error) {
	text, err := io.ReadAll(transform.NewReader(r, unicode.BOMOverride(unicode.UTF8.NewDecoder())))
	if err != nil {
		return nil, err
	}
	l := list{base: base, bodies: map[string][]byte{}}
	// Files that were joined each had a byte-order mark.
	for i, line := range strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n", "\ufeff", "").Replace(string(text)), "\n") {
		if err := l.add(strings.TrimSpace(line)); err != nil {
			return nil, fmt.Errorf("line %d: %w", i+1, err)
		}
	}
	if len(l.targets) == 0 {
		return nil, errors.New("it has no URL; write one on each line")
	}
	return l.targets, nil
}

// A list is a file of targets, as far as it has been read.
type list struct {
	base    *url.URL
	targets []Target
	isOpen  bool              // the last target may still get headers and a body
	bodies  map[string][]byte // by file, as many targets may share one
}

func (l *list) add(line string) error {
	name, value, hasColon := strings.Cut(line, ":")
	isField := hasColon && remote.IsToken(name) && !strings.HasPrefix(value, "//")
	isSpaced := strings.TrimSpace(value) != value
	_, notURL := ParseURL(line)
	switch {
	case line == "":
		l.isOpen = false
	case line[0] == '#':
	case strings.ContainsAny(line, "\x00\ufffd"):
		return errors.New("this is not UTF-8; save the file as UTF-8")
	case l.isOpen && line[0] == '@':
		return l.addBody(strings.TrimSpace(line[1:]))
	case l.isOpen && isField && notURL == nil:
		return errors.New("this could be a header or a URL; put a space after a header's colon, or a method before a URL")
	case l.isOpen && isField:
		return remote.AddHeader(l.targets[len(l.targets)-1].Header, line)
	case line[0] == '@', isField && isSpaced:
		return errors.New("a header or an @body belongs right below a line METHOD URL; -H and -body-file give them to every request")
	default:
		return l.addTarget(strings.Fields(line))
	}
	return nil
}

func (l *list) addBody(file string) (err error) {
	if l.bodies[file] == nil {
		if l.bodies[file], err = os.ReadFile(file); err != nil {
			return fmt.Errorf("cannot read the body: %w; a relative path starts in the current folder", err)
		}
	}
	l.targets[len(l.targets)-1].Body, l.isOpen = l.bodies[file], false
	return nil
}

func (l *list) addTarget(words []string) (err error) {
	if comment := slices.IndexFunc(words, func(word string) bool { return word[0] == '#' }); comment > 0 {
		words = words[:comment]
	}
	if len(l.targets) == 0 && !strings.ContainsAny(strings.Join(words, ""), "/:.") {
		return errors.New("this looks like a title or a header row, and not a URL; delete it, or begin it with #")
	}
	t := Target{Header: http.Header{}}
	if l.isOpen = len(words) > 1 && isMethod(words[0]); l.isOpen {
		t.Method, words = strings.ToUpper(words[0]), words[1:]
	}
	if l.isOpen && len(words) == 2 && strings.HasPrefix(words[1], "HTTP/") { // as in an access log
		words = words[:1]
	}
	if t.URL, err = l.parseURL(words); err != nil {
		return err
	}
	l.targets = append(l.targets, t)
	return nil
}

// isMethod takes any word in capitals, and the usual methods in any case.
func isMethod(word string) bool {
	return strings.Trim(word, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") == "" ||
		slices.Contains([]string{"get", "head", "post", "put", "patch", "delete", "options"}, strings.ToLower(word))
}

func (l *list) parseURL(words []string) (*url.URL, error) {
	text := words[0]
	for _, quote := range []string{`"`, `'`} {
		if parts := strings.Split(text, quote); len(parts) == 3 && parts[0] == "" && parts[1] != "" && parts[2] == "" {
			text = parts[1]
		}
	}
	switch {
	case strings.IndexAny(text, "\"'`“”‘’<") == 0:
		return nil, errors.New("this URL is in quotes or brackets, or among columns; write it alone, without them")
	case text[0] == '{':
		return nil, errors.New("a list in JSON is not read; write a line METHOD URL for each request")
	case len(words) > 1 && isMethod(words[1]):
		return nil, errors.New("the method goes before the URL, and a body in a file, on a line @FILE below it")
	case len(words) > 1:
		return nil, errors.New("a line holds a URL, or a method and a URL; drop any other column, and write a space in a URL as %20")
	case strings.HasSuffix(text, ","), strings.HasSuffix(text, ";"):
		return nil, errors.New("the line ends in a comma or a semicolon, as a table's does; drop it, or write it as %2C or %3B")
	case text[0] != '/':
		return ParseURL(text)
	case l.base == nil:
		return nil, errors.New("this path has no server; give the server's URL as an argument")
	}
	origin := url.URL{Scheme: l.base.Scheme, User: l.base.User, Host: l.base.Host}
	return ParseURL(origin.String() + text)
}
