package remote

import (
	"errors"
	"net"
	"net/url"
	"strings"
)

// insecureScheme is HTTPS without a check of the server's certificate.
const insecureScheme = "https+insecure"

// ErrNotURL is the error for text that is more likely the name of a file.
var ErrNotURL = errors.New("not a URL")

// ParseURL reads a URL whose "http://" may be left out if it has a port or a
// password. An error quotes no part of the text.
func ParseURL(text string) (*url.URL, error) {
	scheme, _, found := cutScheme(text)
	if !found {
		u, err := url.Parse("http://" + text)
		if err != nil {
			return nil, ErrNotURL
		}
		if _, hasPassword := u.User.Password(); u.Port() == "" && (!hasPassword || u.Host == "") {
			return nil, ErrNotURL
		}
		return u, nil
	}
	switch strings.ToLower(scheme) {
	case "http", "https", insecureScheme:
	default:
		return nil, errors.New("this kind of URL cannot be fetched; use http://, https://, https+insecure:// or the path of a file")
	}
	u, err := url.Parse(text)
	if err != nil || u.Host == "" {
		return nil, errors.New("the URL is malformed; check its host and port, and percent-encode any punctuation in a password")
	}
	return u, nil
}

func cutScheme(text string) (scheme, rest string, found bool) {
	scheme, rest, found = strings.Cut(text, "://")
	if !found || strings.ContainsAny(scheme, `:/\?@`) {
		return "", text, false
	}
	return scheme, rest, true
}

// IsProfileParameter reports whether a query parameter chooses what is profiled.
// Any other may be a token.
func IsProfileParameter(name string) bool {
	return name == "seconds" || name == "debug" || name == "gc"
}

// Show returns u without its credentials, and with tokens in its query hidden.
func Show(u *url.URL) string {
	shown := url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path, RawPath: u.RawPath, RawQuery: hideTokens(u.RawQuery)}
	return shown.String()
}

// ShowUnparsed is Show for text that ParseURL refused. It may still be a URL
// with a slip in it, and so hold secrets.
func ShowUnparsed(text string) string {
	scheme, rest, hasScheme := cutScheme(text)
	if at := strings.LastIndexByte(rest, '@'); at >= 0 {
		// The first colon of a Windows path is its second character.
		if colon := strings.IndexByte(rest[:at], ':'); hasScheme || colon > 1 || colon >= 0 && !strings.ContainsAny(rest[colon+1:colon+2], `/\`) {
			rest = hidden + rest[at:]
		}
	}
	if path, query, found := strings.Cut(rest, "?"); found && (hasScheme || strings.Contains(query, "=")) {
		rest = path + "?" + hideTokens(query)
	}
	if hasScheme {
		return scheme + "://" + rest
	}
	return rest
}

func hideTokens(query string) string {
	pairs := strings.Split(query, "&")
	for i, pair := range pairs {
		switch name, value, _ := strings.Cut(pair, "="); {
		case pair == "" || IsProfileParameter(name):
		case strings.Trim(value, "=") == "": // a bare token, perhaps with base64's padding
			pairs[i] = hidden
		default:
			pairs[i] = name + "=" + hidden
		}
	}
	return strings.Join(pairs, "&")
}

// SameOrigin reports whether two URLs have one scheme, host and port.
func SameOrigin(a, b *url.URL) bool {
	return a.Scheme == b.Scheme && strings.EqualFold(a.Hostname(), b.Hostname()) && port(a) == port(b)
}

// Address returns the host and port to dial for u.
func Address(u *url.URL) string { return net.JoinHostPort(u.Hostname(), port(u)) }

func port(u *url.URL) string {
	switch {
	case u.Port() != "":
		return u.Port()
	case u.Scheme == "http":
		return "80"
	}
	return "443"
}
