package remote

import (
	"crypto/tls"
	"crypto/x509"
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
	_, otherName := errors.AsType[x509.HostnameError](err)
	switch {
	case otherName:
		return tlsError(cause + "; give a name that it is valid for, in the URL or with -H 'Host: NAME'")
	case untrusted:
		return tlsError(cause + "; name its authority with -tls_ca, or skip the check with https+insecure://")
	case notTLS, errors.Is(err, http.ErrSchemeMismatch):
		return tlsError(cause + "; use http://")
	case operation != nil && operation.Op == "remote error":
		return tlsError(cause + "; " + c.adviceOnAlert(operation.Err.Error()))
	case operation != nil && operation.Op == "proxyconnect":
		advice = "check HTTP_PROXY, HTTPS_PROXY and NO_PROXY"
	case errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, io.EOF):
		cause, advice = "the server hung up before its answer was complete", "try again, or ask for fewer -seconds"
	}
	return errors.New(cause + "; " + advice)
}

// ErrTLS matches the failures that come of how TLS is set up, which waiting will not mend.
var ErrTLS = errors.New("TLS is set up wrongly")

type tlsError string

func (e tlsError) Error() string      { return string(e) }
func (tlsError) Is(target error) bool { return target == ErrTLS }

// adviceOnAlert goes by the words of a TLS alert, as package tls does not export its number.
func (c *Client) adviceOnAlert(alert string) string {
	const name = "give a name that the server knows, in the URL or with -H 'Host: NAME'"

	certificate := "give a client certificate that the server trusts, with -tls_cert and -tls_key"
	if c.withheld {
		certificate = withheldAdvice
	}
	switch {
	case strings.Contains(alert, "certificate"), strings.Contains(alert, "access denied"):
		return certificate
	case strings.Contains(alert, "unrecognized name"), strings.Contains(alert, "internal error"):
		return name
	case strings.Contains(alert, "handshake failure"): // servers send it for either
		return name + ", or " + certificate
	case strings.Contains(alert, "application protocol"):
		return "the server must offer HTTP/1.1"
	}
	return "check the server's TLS settings"
}

const withheldAdvice = "-H and -tls_cert are not for this server; name it with -credentials-for to send them"

// A Refusal is an answer other than "200 OK".
type Refusal struct {
	Status  int
	Message string // the server's own, as one short line of plain text without secrets

	withheld bool // as in Client
}

func (r *Refusal) Error() string {
	text := strings.TrimSpace(fmt.Sprintf("the server answered %d %s", r.Status, http.StatusText(r.Status)))
	if r.Message != "" {
		text += ": " + r.Message
	}
	switch r.Status {
	case http.StatusUnauthorized, http.StatusForbidden:
		if r.withheld {
			return text + "; " + withheldAdvice
		}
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
	return &Refusal{response.StatusCode, clip(c.Hide(plain(message))), c.withheld}
}

// plain makes text one line that a terminal will only print.
func plain(text string) string {
	words := strings.FieldsFunc(strings.ToValidUTF8(text, " "), func(r rune) bool {
		return r == ' ' || !unicode.IsPrint(r)
	})
	return strings.Join(words, " ")
}

func clip(text string) string {
	const maxLength = 300

	if len(text) <= maxLength {
		return text
	}
	return strings.ToValidUTF8(text[:maxLength], "") + "…"
}
