package remote

import (
	"crypto/tls"
	"errors"
	"fmt"
	"html"
	"io"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"unicode"
)

// Explain words a failure of the transport, with a next step and no secret.
func (c *Client) Explain(err error) error {
	if quoting, ok := errors.AsType[*url.Error](err); ok {
		err = quoting.Err // without the URL
	}
	if redirect, ok := errors.AsType[redirectError](err); ok {
		return redirect
	}
	if lookup, ok := errors.AsType[*net.DNSError](err); ok {
		return fmt.Errorf("cannot find the host %s: %s; check the spelling", lookup.Name, lookup.Err)
	}
	operation, _ := errors.AsType[*net.OpError](err)
	if operation != nil && operation.Op == "dial" {
		return fmt.Errorf("%w; check that the server is running and listens there", err)
	}

	// What is left may quote the server.
	cause, advice := clip(plain(c.Hide(err.Error()))), "check the server and try again"
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, notTLS := errors.AsType[tls.RecordHeaderError](err)
	switch {
	case untrusted:
		advice = "name its authority with -tls_ca, or skip the check with https+insecure://"
	case notTLS, errors.Is(err, http.ErrSchemeMismatch):
		advice = "use http://"
	case operation != nil && operation.Op == "remote error":
		advice = "the server may want a client certificate that it trusts, from -tls_cert and -tls_key"
	case operation != nil && operation.Op == "proxyconnect":
		advice = "check HTTP_PROXY, HTTPS_PROXY and NO_PROXY"
	case errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, io.EOF):
		cause, advice = "the server hung up before its answer was complete", "try again, or ask for fewer -seconds"
	}
	return errors.New(cause + "; " + advice)
}

// A Refusal is an answer other than "200 OK".
type Refusal struct {
	Status  int
	Message string // the server's own, as one short line of plain text without secrets
}

func (r *Refusal) Error() string {
	text := strings.TrimSpace(fmt.Sprintf("the server answered %d %s", r.Status, http.StatusText(r.Status)))
	if r.Message != "" {
		text += ": " + r.Message
	}
	switch r.Status {
	case http.StatusUnauthorized, http.StatusForbidden:
		text += "; give credentials that it accepts, with -H 'Name: value' or as user:password@ in the URL"
	case http.StatusNotFound:
		text += "; check the path, and that the program serves net/http/pprof on this port"
	}
	return text
}

func (c *Client) refusal(response *http.Response) *Refusal {
	const maxRead = 64 << 10

	content, err := io.ReadAll(io.LimitReader(response.Body, maxRead))
	message := c.Hide(string(content))
	if err != nil || len(content) == maxRead {
		// The last word may be the first half of a secret.
		message = message[:strings.LastIndexFunc(message, unicode.IsSpace)+1]
	}
	if strings.Contains(response.Header.Get("Content-Type"), "html") {
		markup := regexp.MustCompile(`(?is)<(script|style)\b.*?(</(script|style)>|$)|<[^>]*>`)
		message = html.UnescapeString(markup.ReplaceAllString(message, " "))
	}
	// Decoding may have brought another spelling of a secret to light.
	return &Refusal{response.StatusCode, clip(c.Hide(plain(message)))}
}

// plain makes text one line that a terminal will only print.
func plain(text string) string {
	words := strings.FieldsFunc(strings.ToValidUTF8(text, " "), func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) })
	return strings.Join(words, " ")
}

func clip(text string) string {
	const maxLength = 300

	if len(text) <= maxLength {
		return text
	}
	return strings.ToValidUTF8(text[:maxLength], "") + "…"
}
