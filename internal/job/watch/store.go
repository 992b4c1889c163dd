package watch

import (
	"context"
	"fmt"
	"slices"

	"example.com/hotpath/internal/data/store"
	"example.com/hotpath/internal/sys/notice"
	"example.com/hotpath/internal/sys/remote"
	"example.com/hotpath/internal/sys/unit"
)

func (o Options) openStore(ctx context.Context, targets []Target, reporter notice.Reporter) (*store.Writer, error) {
	w := o.Write
	w.Warn = func(message string) { reporter.Warn(notice.Warning{Code: "store", Message: message}) }
	w.Every, w.TLS, w.Instances = o.Every, storeTLS(o.Remote, targets), map[string][]string{}
	for _, t := range targets {
		w.Services = append(w.Services, t.Service)
		if u, err := remote.ParseURL(t.Address); err == nil && t.Service == remote.Address(u) {
			w.Instances[t.Service] = append(w.Instances[t.Service], t.Instance)
		}
	}
	w.Services = slices.Compact(slices.Sorted(slices.Values(w.Services)))
	return store.NewWriter(ctx, o.Store, w)
}

// checkCredentials refuses those that are not clearly aimed. The store can be one of the servers of -credentials-for.
func (o Options) checkCredentials(targets []Target) error {
	var servers []remote.Server
	for _, t := range targets {
		servers = append(servers, remote.Server{URL: t.Address, Socket: t.Socket})
	}
	if len(o.Remote.For) > 0 {
		servers = append(servers, remote.Server{URL: store.Server(o.Store)})
	} else if !slices.ContainsFunc(targets, usesTLS) {
		o.Remote.CertFile = "" // no target can be shown it
	}
	return o.Remote.CheckServers(servers)
}

// storeTLS returns what the TLS flags mean for the store. If a target uses TLS too, they may be for that alone.
func storeTLS(o remote.Options, targets []Target) remote.Options {
	o.SystemCAs = slices.ContainsFunc(targets, usesTLS)
	if o.SystemCAs && len(o.For) == 0 {
		o.CertFile, o.KeyFile = "", ""
	}
	return o
}

func usesTLS(t Target) bool {
	u, err := remote.ParseURL(t.Address)
	return err == nil && u.Scheme != "http"
}

// countStored adds what became of the snapshots, which is known only once the store is closed.
// It returns an error unless the store has taken them all.
func (r *Report) countStored(closed *store.Writer) error {
	for i := range r.Targets {
		t := &r.Targets[i]
		tally := closed.Tally(store.Target{Service: t.Service, Instance: t.Instance, Labels: t.Labels})
		t.Saved, t.Spooled, t.Lost = tally.Saved, tally.Spooled, t.Snapshots-tally.Saved-tally.Spooled
	}
	r.Warnings = append(r.Warnings, closed.Warnings()...)
	if all := r.sum(); all.Saved < all.Snapshots {
		return fmt.Errorf("the store lacks %d of %s: %d in the spool, %d lost; the warnings say why",
			all.Snapshots-all.Saved, unit.Count(all.Snapshots, "snapshot"), all.Spooled, all.Lost)
	}
	return nil
}

// sum adds up the targets' counts of snapshots.
func (r *Report) sum() (all Status) {
	for _, t := range r.Targets {
		all.Snapshots += t.Snapshots
		all.Saved += t.Saved
		all.Spooled += t.Spooled
		all.Lost += t.Lost
	}
	return all
}
