package remote

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func writePEM(t *testing.T, kind string, content []byte) string {
	path := filepath.Join(t.TempDir(), "file.pem")
	if err := os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: content}), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestTLS(t *testing.T) {
	key := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	template := &x509.Certificate{Subject: pkix.Name{CommonName: "client"}, NotAfter: time.Now().Add(time.Hour)}
	certificate := must(x509.ParseCertificate(must(x509.CreateCertificate(rand.Reader, template, template, key.Public(), key))))
	certFile, keyFile := writePEM(t, "CERTIFICATE", certificate.Raw), writePEM(t, "PRIVATE KEY", must(x509.MarshalPKCS8PrivateKey(key)))

	start := func(auth tls.ClientAuthType) *httptest.Server {
		server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/moved" {
				http.Redirect(w, r, "https://"+r.Host+"/", http.StatusFound)
			}
			fmt.Fprint(w, len(r.TLS.PeerCertificates))
		}))
		server.Config.ErrorLog = log.New(io.Discard, "", 0)
		server.TLS = &tls.Config{ClientAuth: auth, ClientCAs: x509.NewCertPool()}
		server.TLS.ClientCAs.AddCert(certificate)
		server.StartTLS()
		t.Cleanup(server.Close)
		return server
	}
	open, mutual := start(tls.NoClientCert), start(tls.RequireAndVerifyClientCert)
	authority := writePEM(t, "CERTIFICATE", open.Certificate().Raw)
	insecure := func(server *httptest.Server) string { return strings.Replace(server.URL, "https", "https+insecure", 1) }

	wantError(t, "-tls_ca", open.URL)
	wantError(t, "-tls_ca", open.URL, "-tls_ca", certFile)
	if _, err := get(t.Context(), open.URL, time.Minute); !errors.Is(err, ErrTLS) {
		t.Errorf("%v is not ErrTLS", err)
	}
	wantAnswer(t, "0", open.URL, "-tls_ca", authority)
	wantAnswer(t, "0", insecure(open)+"/moved")

	wantAnswer(t, "1", mutual.URL, "-tls_ca", authority, "-tls_cert", certFile, "-tls_key", keyFile)
	wantAnswer(t, "1", insecure(mutual), "-tls_cert", certFile, "-tls_key", keyFile)
	// The server's alert races with its hanging up, so the wording varies.
	if _, err := get(t.Context(), mutual.URL, time.Minute, "-tls_ca", authority); err == nil {
		t.Error("got an answer without a client certificate")
	}

	asks := start(tls.RequestClientCert)
	wantAnswer(t, "1", insecure(asks), "-tls_cert", certFile, "-tls_key", keyFile, "-credentials-for", "*")
	wantAnswer(t, "0", insecure(asks), "-tls_cert", certFile, "-tls_key", keyFile, "-credentials-for", "other.example")

	wantError(t, "give both", mutual.URL, "-tls_cert", certFile)
	wantError(t, "cannot load -tls_cert", mutual.URL, "-tls_cert", keyFile, "-tls_key", certFile)
	wantError(t, "holds no certificate", open.URL, "-tls_ca", keyFile)
	wantError(t, "use http://", strings.Replace(serve(t, http.NotFound).URL, "http", "https", 1))
}

func TestTheHostHeaderNamesTheServerInTheHandshake(t *testing.T) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.TLS.ServerName) }))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.TLS = &tls.Config{GetConfigForClient: func(hello *tls.ClientHelloInfo) (*tls.Config, error) {
		if hello.ServerName == "" {
			return nil, io.EOF
		}
		return nil, nil
	}}
	server.StartTLS()
	defer server.Close()
	authority := writePEM(t, "CERTIFICATE", server.Certificate().Raw) // valid for example.com

	wantAnswer(t, "example.com", server.URL, "-tls_ca", authority, "-H", "host: example.com:8443")
	wantError(t, "valid for, in the URL or with -H 'Host: NAME'", server.URL, "-tls_ca", authority, "-H", "Host: shop.example")
	wantError(t, "internal error; give a name that the server knows", server.URL, "-tls_ca", authority)
}

func TestAProxyIsNotTakenForTheServerInTheHandshake(t *testing.T) {
	proxy := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, "%s %q %d", r.URL, r.TLS.ServerName, len(r.TLS.PeerCertificates))
	}))
	proxy.TLS = &tls.Config{ClientAuth: tls.RequestClientCert}
	proxy.StartTLS()
	defer proxy.Close()
	u := must(ParseURL("http://localhost:1/heap"))
	client := must(NewClient(u, Options{CAFile: writePEM(t, "CERTIFICATE", proxy.Certificate().Raw)}))
	transport := client.http.Transport.(*http.Transport)
	transport.TLSClientConfig.Certificates = proxy.TLS.Certificates
	useProxy(transport, must(ParseURL(proxy.URL)))
	body := must(client.Get(t.Context(), u, time.Minute))
	defer body.Close()
	if got := string(must(io.ReadAll(body))); got != `http://localhost:1/heap "" 0` {
		t.Errorf("the proxy saw %s", got)
	}
}
