package remote

import (
	"flag"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
)

func parseFlags(args ...string) (o Options, err error) {
	set := flag.NewFlagSet("", flag.ContinueOnError)
	set.SetOutput(io.Discard)
	o.AddFlags(set)
	err = set.Parse(args)
	return o, err
}

func TestPatterns(t *testing.T) {
	for pattern, c := range map[string]struct{ in, out string }{
		"*":                    {"a:1 https://b [::1]:2", ""},
		"API":                  {"api:1 https://Api/x", "api.evil:1 myapi:1 api:pw@evil:1"},
		"api:443":              {"https://api api:443", "http://api api:4430"},
		"https://api/path":     {"https://api:443", "api:443 https://api:1 https+insecure://api"},
		"*.corp.example":       {"a.corp.example:1 a.b.corp.example:1", "corp.example:1 evilcorp.example:1 a.corp.example.evil:1"},
		"*.corp.example:6060":  {"a.corp.example:6060", "a.corp.example:80"},
		"10.1.0.0/16, [::1]:2": {"10.1.2.3:1 [::1]:2", "10.2.0.1:1 10.1.2.3.evil:1 [::1]:3"},
		"::1":                  {"[::1]:2", "[::2]:2"},
	} {
		o := must(parseFlags("-H", "Key: secret", "-credentials-for", pattern))
		for want, addresses := range map[bool]string{true: c.in, false: c.out} {
			for address := range strings.FieldsSeq(addresses) {
				if got := must(o.Header(must(ParseURL(address)))).Get("Key") != ""; got != want {
					t.Errorf("with %s, %s gets the header: %v", pattern, address, got)
				}
			}
		}
	}
	for _, pattern := range []string{"", "a,", "*corp.example", "a*", "*.", "a/b", "a:http", "10.0.0.0/33"} {
		if _, err := parseFlags("-credentials-for", pattern); err == nil {
			t.Errorf("%q is taken for a pattern", pattern)
		}
	}
}

func TestCredentialsForSeveralServersMustBeAimed(t *testing.T) {
	one := []Server{{URL: "me:secret@a:80/x"}, {URL: "http://A/y"}, {URL: "cpu.pb.gz"}}
	two := []Server{{URL: "me:secret@a:80/x"}, {URL: "a:81?secret"}}
	for _, c := range []struct {
		flags   string
		servers []Server
		want    string
	}{
		{"-H Key:secret", one, "<nil>"},
		{"-H Key:secret", two, "-H may hold credentials, and would go to 2 servers"},
		{"-H Key:secret", []Server{{URL: "http://a:1"}, {URL: "https://a:1"}}, "2 servers"},
		{"-H Key:secret", []Server{{"a:1", "x.sock"}, {"a:1", "y.sock"}}, "2 servers"},
		{"-tls_cert c -tls_key k", two, "-tls_cert may hold"},
		{"-H Accept:text/html -H host:b -tls_ca ca", two, "<nil>"},
		{"-H Key:secret -credentials-for a:81", two, "<nil>"},
		{"-H Key:secret -credentials-for b", two, "no server"},
	} {
		o := must(parseFlags(strings.Fields(c.flags)...))
		if got := fmt.Sprint(o.CheckServers(c.servers)); !strings.Contains(got, c.want) || strings.Contains(got, "secret") {
			t.Errorf("%s for %v gives %q, and not %q", c.flags, c.servers, got, c.want)
		}
	}
}

func TestARefusalSaysThatCredentialsWereWithheld(t *testing.T) {
	s := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Key") == "" {
			w.WriteHeader(http.StatusUnauthorized)
		}
	})
	wantError(t, "name it with -credentials-for", s.URL, "-H", "Key: secret", "-credentials-for", "other.example")
	wantAnswer(t, "", s.URL, "-H", "Key: secret", "-credentials-for", "127.0.0.1")
}
