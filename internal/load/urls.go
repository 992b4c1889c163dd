package load

import (
	"errors"
	"fmt"
	"io"
	"net/url"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"example.com/hotpath/internal/remote"
)

// ParseURL reads a URL to send load to. An error quotes no part of the text.
func ParseURL(text string) (*url.URL, error) {
	u, err := remote.ParseURL(text)
	if err != nil || u.Hostname() == "" {
		return nil, errors.New("this is not an HTTP URL; write it as http://host:port/path, with https:// or https+insecure:// for TLS")
	}
	return u, nil
}

// ReadURLs reads one URL from each line that is neither blank nor a # comment.
// A line that begins with a slash is a path on base, which may be nil.
func ReadURLs(r io.Reader, base *url.URL) ([]*url.URL, error) {
	text, err := io.ReadAll(transform.NewReader(r, unicode.BOMOverride(unicode.UTF8.NewDecoder())))
	if err != nil {
		return nil, err
	}
	var urls []*url.URL
	for i, line := range strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)), "\n") {
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' {
			continue
		}
		u, err := parseLine(line, base)
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", i+1, err)
		}
		urls = append(urls, u)
	}
	if len(urls) == 0 {
		return nil, errors.New("it has no URL; write one on each line")
	}
	return urls, nil
}

func parseLine(line string, base *url.URL) (*url.URL, error) {
	switch {
	case strings.ContainsAny(line, "\x00\ufffd"):
		return nil, errors.New("this is not UTF-8; save the file as UTF-8")
	case len(strings.Fields(line)) > 1:
		return nil, errors.New("a line holds one URL and nothing else; write a space in it as %20")
	case line[0] != '/':
		return ParseURL(line)
	case base == nil:
		return nil, errors.New("this path has no server; give the server's URL as an argument")
	}
	origin := url.URL{Scheme: base.Scheme, User: base.User, Host: base.Host}
	return ParseURL(origin.String() + line)
}
