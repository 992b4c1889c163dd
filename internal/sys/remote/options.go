// Package remote is the HTTP client for servers that may be protected. It talks
// to the one server that the user named, and keeps the user's secrets out of
// every message.
package remote

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"flag"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"
)

// Options say how to reach a server and how to prove who we are.
type Options struct {
	Headers []string // each is "Name: value"
	Socket  string   // a Unix socket to dial in place of the URL's host
	Direct  bool     // pass by any proxy that the environment names

	CAFile, CertFile, KeyFile string // in PEM format
	SystemCAs                 bool   // trust the system's authorities beside those of CAFile

	For []Pattern // the servers that get the credentials; empty if there is only one
}

// AddFlags defines -H, -credentials-for, -unix, -tls_ca, -tls_cert and -tls_key.
func (o *Options) AddFlags(fs *flag.FlagSet) {
	// Package flag quotes a value that is refused, so headers are checked later.
	fs.Func("H", "send the `header` 'Name: value' with each request; may be repeated", func(header string) error {
		o.Headers = append(o.Headers, header)
		return nil
	})
	fs.Func("credentials-for", "of several servers, send -H and -tls_cert to these `hosts`, as in api:8080,*.corp.example or *", func(list string) error {
		for text := range strings.SplitSeq(list, ",") {
			pattern, err := ParsePattern(strings.TrimSpace(text))
			if err != nil {
				return err
			}
			o.For = append(o.For, pattern)
		}
		return nil
	})
	fs.StringVar(&o.Socket, "unix", "", "reach the server through this Unix `socket`")
	fs.StringVar(&o.CAFile, "tls_ca", "", "trust the certificate authorities in this PEM `file`, and no others")
	fs.StringVar(&o.CertFile, "tls_cert", "", "show the server the client certificate in this PEM `file`; needs -tls_key")
	fs.StringVar(&o.KeyFile, "tls_key", "", "the PEM `file` with the private key for -tls_cert")
}

// Header returns those of o.Headers that are for u, with the credentials in u. An
// error quotes no part of a header, as a malformed one may be all secret.
func (o *Options) Header(u *url.URL) (http.Header, error) {
	header := http.Header{}
	for i, line := range o.Headers {
		into := header
		if !isHarmless(line) && !o.isFor(u) {
			into = http.Header{} // it is still checked
		}
		if AddHeader(into, line) != nil {
			return nil, fmt.Errorf("-H number %d is not a header; write it on one line as -H 'Name: value'", i+1)
		}
	}
	if u.User != nil && header.Get("Authorization") == "" {
		password, _ := u.User.Password()
		header.Set("Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(u.User.Username()+":"+password)))
	}
	return header, nil
}

// AddHeader adds a line "Name: value" to a header.
func AddHeader(header http.Header, line string) error {
	name, value, found := strings.Cut(line, ":")
	name, value = strings.TrimSpace(name), strings.TrimSpace(value)
	if !found || !IsToken(name) || strings.ContainsFunc(value, isControl) {
		return errors.New("this is not a header; write it as Name: value")
	}
	header.Add(name, value)
	return nil
}

// IsToken reports whether text can be a method, or the name of a header.
func IsToken(text string) bool { return text != "" && !strings.ContainsFunc(text, outsideToken) }

func outsideToken(r rune) bool {
	return r <= ' ' || r > '~' || strings.ContainsRune(`"(),/:;<=>?@[\]{}`, r)
}

func isControl(r rune) bool { return r < ' ' && r != '\t' || r == 0x7f }

// TLSConfig returns the settings for a connection to the server in u.
func (o *Options) TLSConfig(u *url.URL) (*tls.Config, error) {
	header, err := o.Header(u)
	if err != nil {
		return nil, err
	}
	// A server picks its certificate by the name in the handshake, before it sees a header.
	named := url.URL{Host: cmp.Or(header.Get("Host"), u.Host)}
	config := &tls.Config{ServerName: named.Hostname(), InsecureSkipVerify: u.Scheme == insecureScheme}
	if (o.CertFile == "") != (o.KeyFile == "") {
		return nil, errors.New("-tls_cert and -tls_key work only as a pair; give both")
	}
	if o.CertFile != "" {
		pair, err := tls.LoadX509KeyPair(o.CertFile, o.KeyFile)
		if err != nil {
			return nil, fmt.Errorf("cannot load -tls_cert and -tls_key: %w; give a PEM certificate and its key", err)
		}
		if o.isFor(u) {
			config.Certificates = []tls.Certificate{pair}
		}
	}
	if o.CAFile != "" {
		pem, err := os.ReadFile(o.CAFile)
		if err != nil {
			return nil, fmt.Errorf("cannot load -tls_ca: %w", err)
		}
		config.RootCAs = x509.NewCertPool()
		if o.SystemCAs {
			if config.RootCAs, err = x509.SystemCertPool(); err != nil {
				return nil, err
			}
		}
		if !config.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("-tls_ca %s holds no certificate; give a file in PEM format", o.CAFile)
		}
	}
	return config, nil
}
