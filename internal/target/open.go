package target

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"example.com/hotpath/internal/data/input"
	"example.com/hotpath/internal/data/recording"
	"example.com/hotpath/internal/data/store"
	"example.com/hotpath/internal/measure/trace"
	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/sys/notice"
	"example.com/hotpath/internal/sys/remote"
)

// Data is what a target holds: a recording, or else plain profiles.
type Data struct {
	Recording *recording.Recording
	IsFresh   bool // the recording was made just now
	Profiles  []*profile.Profile
	Trace     *trace.Trace // given beside the profiles, or in their place
	Store     *store.Store // only from Read, which leaves it unread
}

// Open reads or measures any target, and keeps its profiles apart. The data is valid until use returns.
// A URL that could be either is tried as a profile, and as a service if that or its use fails.
func (t Target) Open(ctx context.Context, reporter notice.Reporter, use func(Data) error) error {
	if err := CheckFilter(t.Filter, t.Names); err != nil {
		return err
	}
	var notProfile error
	switch kind := t.Kind(); {
	case t.Type != "" && kind != Store:
		return errors.New("-type picks a profile from a store, and none is given; of a recording, name the profile's file")
	case kind == Store && len(t.Names) > 1:
		return errors.New("a store is explained by itself; give it alone")
	case kind == Recording && len(t.Names) > 1:
		return errors.New("a recording is explained by itself; give it alone, or name the profile files in it")
	case kind == Store, kind == Recording:
		return t.openWhole(ctx, reporter, use)
	case kind == Profile:
		return t.openProfiles(ctx, reporter, use)
	case kind == ServiceOrProfile:
		if notProfile = t.openProfiles(ctx, reporter, use); notProfile == nil {
			return nil
		}
	}
	err := t.Record(ctx, reporter, func(r *recording.Recording) error {
		defer reporter.Progress("reading the source")()
		return use(Data{Recording: r, IsFresh: true})
	})
	if err != nil && notProfile != nil {
		return errors.Join(notProfile, err)
	}
	return err
}

func (t Target) openWhole(ctx context.Context, reporter notice.Reporter, use func(Data) error) error {
	isLive := t.Type == "inuse"
	if isLive {
		t.Type = recording.Heap
	} else if t.Type != "" && !slices.Contains(recording.Types(), t.Type) {
		return errors.New("-type must be cpu, heap, goroutine or inuse")
	}
	defer reporter.Progress("reading " + store.Name(t.Names[0]))()
	data, err := t.Read(ctx, reporter, anyType)
	if err != nil {
		return err
	} else if data.Store == nil {
		return use(data)
	}
	r, err := data.Store.Read(ctx, t.Filter, t.Type)
	if err != nil {
		return err
	}
	// The first snapshot of a process has no earlier one to count allocations from.
	if heap := r.Profiles[recording.Heap]; heap != nil && (isLive || heap.DurationNanos == 0) {
		r.Profiles[recording.Heap] = heap.WithTypes("inuse_objects", "inuse_space")
	}
	return use(Data{Recording: r})
}

func (t Target) openProfiles(ctx context.Context, reporter notice.Reporter, use func(Data) error) error {
	defer reporter.Progress("reading the profiles")()
	t.SetProfiles(t.Names)
	if err := t.CheckServers(t.Names); err != nil {
		return err
	}
	var data Data
	for _, name := range t.Names {
		if !t.NoGC {
			name = afterCollection(name)
		}
		one := Target{Names: []string{name}, Options: t.Options, Binaries: t.Binaries}
		if err := one.addTo(ctx, &data, reporter); err != nil {
			return err
		}
	}
	return use(data)
}

// addTo reads the target's only name, which is a profile or a trace.
func (t Target) addTo(ctx context.Context, data *Data, reporter notice.Reporter) error {
	var read *trace.Trace
	var unread error
	t.Trace = func(source io.Reader) { read, unread = trace.Read(ctx, source) }
	p, err := t.Load(ctx, reporter)
	switch {
	case ctx.Err() != nil: // the trace may still be on its way
		return cmp.Or(err, ctx.Err())
	case unread != nil:
		return fmt.Errorf("%s: %w", remote.ShowUnparsed(t.Names[0]), unread)
	case read != nil && data.Trace != nil:
		return errors.New("traces cannot be added up; give one at a time")
	case read != nil:
		data.Trace = read
		return nil
	}
	data.Profiles = append(data.Profiles, p)
	return err
}

// afterCollection makes the URL of a service's heap profile ask for a current one.
func afterCollection(name string) string {
	u, err := remote.ParseURL(name)
	if err != nil || !input.IsURL(name) || !strings.HasSuffix(u.Path, "/pprof/heap") || u.Query().Has("gc") {
		return name
	}
	u.RawQuery = strings.TrimPrefix(u.RawQuery+"&gc=1", "&")
	return u.String()
}

// Read never measures. It opens a lone recording or store whole, and adds up other
// profiles by the type that typeOf gives them. With a base, all must be of one type.
func (t Target) Read(ctx context.Context, reporter notice.Reporter, typeOf func(*profile.Profile) string) (data Data, err error) {
	switch isAlone := len(t.Names) == 1; {
	case len(t.Base) > 0:
		data.Profiles, err = t.load(ctx, reporter, anyType)
	case isAlone && recording.Is(t.Names[0]):
		data.Recording, err = recording.Open(t.Names[0])
	case isAlone && store.Is(t.Names[0]):
		data.Store, err = store.Open(ctx, t.Names[0], t.Remote)
	case isAlone:
		err = t.addTo(ctx, &data, reporter)
	default:
		if t.Type == "" && t.HasTypes() {
			reporter.Warn(notice.Warningf("input",
				"among several sources, a recording or a store gives only its first profile; open it alone for the others"))
		}
		data.Profiles, err = t.load(ctx, reporter, typeOf)
	}
	return data, err
}
