package input

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"path"
	"strconv"
	"strings"
	"time"

	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/sys/remote"
)

// A Server is where a profile was fetched from.
type Server struct {
	client   *remote.Client
	profile  *url.URL
	patience time.Duration
}

// CheckServers returns an error if it is not clear which of some sources the credentials are for.
func (o *Options) CheckServers(sources []string) error {
	var servers []remote.Server
	for _, source := range sources {
		if IsURL(source) {
			servers = append(servers, remote.Server{URL: source})
		}
	}
	return o.Remote.CheckServers(servers)
}

func (o *Opener) fetch(ctx context.Context, u *url.URL) (*Source, error) {
	u, patience := o.request(u)
	source := &Source{Name: remote.Show(u)}
	client, err := remote.NewClient(u, o.Remote)
	if err != nil {
		return nil, err // about the flags, not about this source
	}
	source.Server = &Server{client, u, patience}

	o.note("Fetching profile over HTTP from " + source.Name)
	if o.Seconds > 0 {
		o.note(fmt.Sprintf("Please wait... (%v)", o.Seconds))
	}
	if source.Profile, err = o.sample(ctx, source); err != nil {
		return nil, fmt.Errorf("%s: %w", source.Name, err)
	}

	p := source.Profile
	for i, defect := range p.Defects {
		p.Defects[i] = client.Hide(defect)
	}
	// As text, allocs is the same as heap; only the URL tells which was meant.
	if path.Base(u.Path) == "allocs" && u.Query().Has("debug") &&
		p.DefaultSampleType == "" && p.TypeIndex("alloc_space") >= 0 {
		p.DefaultSampleType = "alloc_space"
	}
	return source, nil
}

// sample asks again for the rest of a profile of some seconds, if the server ends it early.
func (o *Opener) sample(ctx context.Context, source *Source) (*profile.Profile, error) {
	s, query := source.Server, source.Server.profile.Query()
	seconds, _ := strconv.ParseInt(query.Get("seconds"), 10, 32)
	if !query.Has("seconds") && strings.HasSuffix(s.profile.Path, "/debug/pprof/profile") {
		seconds = 30 // net/http/pprof's default
	}
	if seconds <= 0 {
		return o.download(ctx, s, s.profile)
	}
	length := time.Duration(seconds) * time.Second
	p, pieces, err := SampleFor(length, func(rest time.Duration) (*profile.Profile, error) {
		u := *s.profile
		if rest != length {
			query.Set("seconds", strconv.FormatInt(int64(rest/time.Second), 10))
			u.RawQuery = query.Encode()
		}
		return o.download(ctx, s, &u)
	})
	switch {
	case p == nil || ctx.Err() != nil:
		return nil, cmp.Or(err, ctx.Err())
	case err != nil:
		p.Defects = append(p.Defects,
			fmt.Sprintf("it covers only %v of %v: %v", time.Duration(p.DurationNanos).Round(time.Millisecond), length, err))
	case pieces > 1:
		o.note(fmt.Sprintf("%s ended the profile early, so %d pieces were added up", source.Name, pieces))
	}
	return p, nil
}

func (o *Opener) download(ctx context.Context, s *Server, u *url.URL) (*profile.Profile, error) {
	body, err := s.client.Get(ctx, u, s.patience)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	stream := &recorder{source: body}
	p, err := o.decode(stream)
	if err != nil && stream.failure() == nil {
		err = errors.New(s.client.Hide(err.Error())) // it may quote the answer
	}
	return p, err
}

// request applies the options and pprof's defaults to u. It returns the URL to
// fetch and how long to wait for it.
func (o *Options) request(u *url.URL) (*url.URL, time.Duration) {
	const (
		defaultTimeout = time.Minute
		grace          = 5 * time.Second
	)
	full := *u
	if u.Path == "" || u.Path == "/" {
		full.Path = "/debug/pprof/profile"
	}
	query := u.Query()
	if o.Seconds > 0 {
		query.Set("seconds", strconv.FormatInt(int64(max(o.Seconds/time.Second, 1)), 10))
	}
	full.RawQuery = query.Encode()

	timeout := defaultTimeout
	if o.Timeout > 0 {
		timeout = o.Timeout
	} else if seconds, err := strconv.ParseInt(query.Get("seconds"), 10, 32); err == nil && seconds > 0 {
		timeout = time.Duration(seconds) * (3 * time.Second / 2)
	}
	return &full, timeout + grace
}

// HeapIsStale reports whether the URL is that of a heap profile, and did not make the
// server collect garbage first. Only /heap heeds gc, and not together with seconds.
func (s *Server) HeapIsStale() bool {
	kind, query := path.Base(s.profile.Path), s.profile.Query()
	collections, _ := strconv.Atoi(query.Get("gc"))
	return kind == "allocs" || kind == "heap" && (collections <= 0 || query.Has("seconds"))
}

// Symbols asks the server for the names of the functions at those addresses.
// An address that it does not know is missing from the result.
func (s *Server) Symbols(ctx context.Context, addresses []uint64) (map[uint64]string, error) {
	if len(addresses) == 0 {
		return map[uint64]string{}, nil
	}
	u := symbolURL(s.profile)
	names, err := s.askForNames(ctx, u, addresses)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", remote.Show(u), err)
	}
	return names, nil
}

func (s *Server) askForNames(ctx context.Context, u *url.URL, addresses []uint64) (map[uint64]string, error) {
	const (
		maxLine    = 1 << 20
		spareLines = 100 // for a heading, such as "num_symbols: 1"
	)
	var question []byte
	for _, address := range addresses {
		question = strconv.AppendUint(append(question, "+0x"...), address, 16)
	}
	body, err := s.client.Post(ctx, u, string(question[1:]), s.patience)
	if err != nil {
		return nil, err
	}
	defer body.Close()

	names := make(map[uint64]string, len(addresses))
	lines := bufio.NewScanner(body)
	lines.Buffer(nil, maxLine)
	for count := 0; lines.Scan(); count++ {
		if count > 2*len(addresses)+spareLines {
			return nil, errors.New("the answer is too long to be a list of symbols; give the binary, or use -symbolize=none")
		}
		line := strings.TrimSpace(lines.Text())
		if gap := strings.IndexAny(line, " \t"); gap > 0 && strings.HasPrefix(line, "0x") {
			if address, err := strconv.ParseUint(line[2:gap], 16, 64); err == nil {
				names[address] = strings.TrimSpace(line[gap:])
			}
		}
	}
	return names, lines.Err()
}

// symbolURL returns the sibling of a profile's URL that names addresses. It is
// "symbol" in Go's and gperftools' servers, and "symbolz" elsewhere.
func symbolURL(profile *url.URL) *url.URL {
	folder, kind := path.Split(profile.Path)
	handler := "symbolz"
	switch kind {
	case "heap", "growth", "profile", "pmuprofile", "contention":
		if strings.HasSuffix(folder, "/pprof/") {
			handler = "symbol"
		}
	}
	if strings.Contains(folder, "/debug/pprof/") {
		handler = "symbol"
	}

	tokens := profile.Query() // the server wants these again
	for name := range tokens {
		if remote.IsProfileParameter(name) {
			delete(tokens, name)
		}
	}
	return &url.URL{
		Scheme: profile.Scheme, Host: profile.Host,
		Path: path.Join(path.Dir(path.Clean(profile.Path)), handler), RawQuery: tokens.Encode(),
	}
}
