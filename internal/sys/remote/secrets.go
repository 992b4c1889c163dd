package remote

import (
	"encoding/json"
	"html"
	"net/http"
	"net/url"
	"strings"
	"unicode"
)

// hidden stands in for a secret, as it does in url.URL.Redacted.
const hidden = "xxxxx"

// secrets holds every spelling in which a server might echo a secret.
type secrets []string

// secretsOf gathers the credentials and tokens in u, and all values in header.
func secretsOf(u *url.URL, header http.Header) (s secrets) {
	if password, _ := u.User.Password(); password != "" {
		s.add(password)
	} else {
		s.add(u.User.Username()) // alone, it is a token
	}
	for name, values := range u.Query() {
		if IsProfileParameter(name) {
			continue
		}
		for _, value := range values {
			s.add(value)
			if strings.Trim(value, "=") == "" {
				s.add(name)
			}
		}
	}
	for name, values := range header {
		if name != "Host" {
			for _, value := range values {
				s.addHeader(name, value)
			}
		}
	}
	return s
}

// addHeader adds a header's value and its parts, since a server may quote one
// cookie, or a token without the word "Bearer".
func (s *secrets) addHeader(name, value string) {
	if scheme, credentials, found := strings.Cut(value, " "); found && strings.HasSuffix(name, "Authorization") {
		request := http.Request{Header: http.Header{"Authorization": {scheme + " " + credentials}}}
		_, password, _ := request.BasicAuth()
		s.add(password)
		value = credentials
	}
	s.add(value)
	for part := range strings.FieldsFuncSeq(value, func(r rune) bool { return strings.ContainsRune(" \t,;", r) }) {
		if _, afterName, _ := strings.Cut(part, "="); strings.Trim(afterName, "=") != "" {
			part = afterName
		}
		s.add(strings.Trim(part, `"`))
	}
}

func (s *secrets) add(secret string) {
	if secret == "" {
		return
	}
	quoted, _ := json.Marshal(secret) // a string cannot fail
	*s = append(*s, secret, string(quoted[1:len(quoted)-1]),
		strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(secret), strings.ReplaceAll(secret, "/", `\/`),
		url.QueryEscape(secret), url.PathEscape(secret), html.EscapeString(secret))
}

// hide replaces the secrets in text. It marks them all before it replaces any,
// so that no part is left of two that overlap.
func (s secrets) hide(text string) string {
	// A value as short as "1" or "prod" is hidden only where it is a whole word.
	const shortSecret = 5

	covered := make([]bool, len(text))
	for _, secret := range s {
		for start := 0; ; start++ {
			skip := strings.Index(text[start:], secret)
			if skip < 0 {
				break
			}
			start += skip
			if end := start + len(secret); len(secret) > shortSecret || !inWord(text, start-1) && !inWord(text, end) {
				for i := start; i < end; i++ {
					covered[i] = true
				}
			}
		}
	}
	var result strings.Builder
	for i := range len(text) {
		if !covered[i] {
			result.WriteByte(text[i])
		} else if i == 0 || !covered[i-1] {
			result.WriteString(hidden)
		}
	}
	return result.String()
}

func inWord(text string, i int) bool {
	return 0 <= i && i < len(text) && (unicode.IsLetter(rune(text[i])) || unicode.IsDigit(rune(text[i])))
}
