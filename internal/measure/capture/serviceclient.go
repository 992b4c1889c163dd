package capture

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"

	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/profile/gunzip"
	"example.com/hotpath/internal/sys/notice"
	"example.com/hotpath/internal/sys/remote"
)

// ErrNoPprof is the error for a server that answers, but not with profiles.
var ErrNoPprof = errors.New("there are no profiles there")

// HowToServePprof is the lines that a program needs to have /debug/pprof.
const HowToServePprof = `With the default mux, add:
    import _ "net/http/pprof"
With a router of your own, import "net/http/pprof" and add:
    mux.HandleFunc("/debug/pprof/", pprof.Index)
    mux.HandleFunc("/debug/pprof/profile", pprof.Profile)
    mux.HandleFunc("/debug/pprof/symbol", pprof.Symbol)
    mux.HandleFunc("/debug/pprof/trace", pprof.Trace)
Serve them where the public cannot reach them.`

// fetchPatience is how long a handler may take, beyond the time that it is asked to
// profile for. A collection of a large heap takes seconds.
const fetchPatience = 30 * time.Second

// A service is the /debug/pprof of a running program.
type service struct {
	client   *remote.Client
	root     url.URL    // the folder of the handlers
	tokens   url.Values // what the user's URL had in its query
	program  string     // the path of its binary, if it says
	patience time.Duration
	noGC     bool       // it is never made to collect
	isTraced bool       // so its requests need no sampling
	decoders *sync.Pool // of *decoder
	warnings notice.Warnings
}

// A decoder has the buffers for reading one answer, which are larger than most profiles.
type decoder struct {
	inflater gunzip.Reader
	profile.Decoder
}

// A Connector finds services, which then share their buffers. The zero value is ready for use.
type Connector struct{ decoders sync.Pool }

// connect finds the handlers at or below a URL. It waits for a first sign of life for patience.
func (c *Connector) connect(ctx context.Context, text string, o remote.Options, patience time.Duration) (*service, error) {
	u, err := remote.ParseURL(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w; give the service's address, as in http://localhost:6060", remote.ShowUnparsed(text), err)
	}
	client, err := remote.NewClient(u, o)
	if err != nil {
		return nil, err
	}
	s := &service{client: client, tokens: u.Query(), patience: fetchPatience, decoders: &c.decoders}
	for name := range s.tokens {
		if remote.IsProfileParameter(name) {
			delete(s.tokens, name)
		}
	}
	roots := pprofRoots(u.Path)
	var heap *profile.Profile
	for _, root := range roots {
		s.root = url.URL{Scheme: u.Scheme, Host: u.Host, Path: root}
		if heap, err = s.decode(s.client.Get(ctx, s.url("heap"), patience)); !isMissing(err) {
			break
		}
	}
	if isMissing(err) {
		s.root.Path, err = roots[0], ErrNoPprof
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s, err)
	}
	if len(heap.Mappings) > 0 {
		s.program = heap.Mappings[0].File
	}
	return s, nil
}

// pprofRoots lists the folders that the handlers may be in, the likeliest first.
func pprofRoots(path string) []string {
	const usual = "/debug/pprof/"

	path = strings.TrimSuffix(path, "/") + "/"
	if i := strings.LastIndex(path, usual); i >= 0 {
		return []string{path[:i] + usual}
	}
	switch {
	case path == "/":
		return []string{usual}
	case strings.HasSuffix(path, "/pprof/"):
		return []string{path}
	}
	// The path may be a proxy's prefix, or only a page of the service.
	return []string{path + usual[1:], usual}
}

// String names the service, without secrets.
func (s *service) String() string { return remote.Show(&s.root) }

func (s *service) warn(code, format string, args ...any) {
	s.warnings.Add(code, format, args...)
}

// url returns the address of a handler. Parameters are written as name=value.
func (s *service) url(handler string, parameters ...string) *url.URL {
	u := s.root
	if len(s.tokens) > 0 {
		parameters = append(parameters, s.tokens.Encode())
	}
	u.Path, u.RawQuery = u.Path+handler, strings.Join(parameters, "&")
	return &u
}

func secondsParameter(length time.Duration) string {
	return "seconds=" + strconv.FormatInt(int64((length+time.Second-1)/time.Second), 10)
}

var errOtherAnswer = errors.New("the server's answer is not what net/http/pprof gives")

// isMissing reports whether an error says that a handler is not there.
func isMissing(err error) bool {
	if refusal, ok := errors.AsType[*remote.Refusal](err); ok {
		return refusal.Status == http.StatusNotFound || refusal.Status == http.StatusMethodNotAllowed ||
			refusal.Status == http.StatusNoContent
	}
	return errors.Is(err, errOtherAnswer)
}

func (s *service) fetch(ctx context.Context, handler string, parameters ...string) (*profile.Profile, error) {
	return s.decode(s.client.Get(ctx, s.url(handler, parameters...), s.patience))
}

// longestProfile keeps an endless answer from taking our memory. It is some 400,000 stacks.
const longestProfile = 64 << 20

// decode reads the outcome of a request as a profile.
func (s *service) decode(body io.ReadCloser, err error) (*profile.Profile, error) {
	if err != nil {
		return nil, err
	}
	defer body.Close()
	// The handlers always compress, which tells their answer from that of a catch-all route.
	content := bufio.NewReader(body)
	if magic, err := content.Peek(2); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	} else if string(magic) != "\x1f\x8b" {
		return nil, errOtherAnswer
	}
	d, reused := s.decoders.Get().(*decoder)
	if !reused {
		d = new(decoder)
	}
	defer s.decoders.Put(d)
	d.inflater.Reset(content)
	inflated := &io.LimitedReader{R: &d.inflater, N: longestProfile}
	p, err := d.Decode(inflated)
	switch {
	case inflated.N == 0:
		return nil, fmt.Errorf("the profile is longer than %d MB; fetch it with hotpath pprof if it is sound", longestProfile>>20)
	case errors.Is(err, profile.ErrNotProtobuf):
		return nil, errOtherAnswer
	case err != nil:
		return nil, errors.New(s.client.Hide(err.Error()))
	}
	return p, nil
}

// readSamplingPeriod returns that of the mutex profile, which only its text form has.
func (s *service) readSamplingPeriod(ctx context.Context) (int64, error) {
	const longestHeading = 4 << 10

	body, err := s.client.Get(ctx, s.url("mutex", "debug=1"), s.patience)
	if err != nil {
		return 0, err
	}
	defer body.Close()
	for lines := bufio.NewScanner(io.LimitReader(body, longestHeading)); lines.Scan(); {
		if digits, ok := strings.CutPrefix(lines.Text(), "sampling period="); ok {
			return strconv.ParseInt(digits, 10, 64)
		}
	}
	return 0, errOtherAnswer
}
