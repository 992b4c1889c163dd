package cli

import (
	"context"
	"flag"
	"slices"

	"example.com/hotpath/internal/data/store"
	"example.com/hotpath/internal/job/watch"
	"example.com/hotpath/internal/sys/notice"
	"example.com/hotpath/internal/sys/remote"
)

// storeFlags say where a watch keeps its snapshots, and what it keeps.
type storeFlags struct {
	location               string
	write                  store.WriteOptions
	keepLabels, dropLabels listFlag
}

func (s *storeFlags) define(flags *flag.FlagSet) {
	flags.StringVar(&s.location, "store", "", "keep the snapshots in this `folder`, or in clickhouse://HOST:8123/DB")
	flags.Var((*longTimeFlag)(&s.write.Keep), "keep",
		"delete the watched services' snapshots after this `time`, as in 12h or 7d (default never)")
	flags.Var((*sizeFlag)(&s.write.MaxSize), "max-size",
		"delete the watched services' oldest snapshots above this `size` in a folder (default never); also the size of the spool (default 2GB)")
	flags.StringVar(&s.write.Spool, "spool", "",
		"the `folder` in which snapshots wait for ClickHouse (default in the cache folder)")
	flags.Var(&s.keepLabels, "keep-label",
		"store every value of the profile labels with these `keys` (default only values that recur)")
	flags.Var(&s.dropLabels, "drop-label",
		"never store the profile labels with these `keys`; * is all but those of -keep-label")
}

func (s *storeFlags) open(ctx context.Context, targets []watch.Target, watching watch.Options, reporter notice.Reporter) (*store.Writer, error) {
	o := s.write
	o.Warn = func(message string) { reporter.Warn(notice.Warning{Code: "store", Message: message}) }
	o.Every, o.TLS = watching.Every, storeTLS(watching.Remote, targets)
	o.KeepLabels, o.DropLabels = s.keepLabels.split(), s.dropLabels.split()
	o.Instances = map[string][]string{}
	for _, t := range targets {
		o.Services = append(o.Services, t.Service)
		if u, err := remote.ParseURL(t.Address); err == nil && t.Service == remote.Address(u) {
			o.Instances[t.Service] = append(o.Instances[t.Service], t.Instance)
		}
	}
	o.Services = slices.Compact(slices.Sorted(slices.Values(o.Services)))
	return store.NewWriter(ctx, s.location, o)
}

// checkCredentials refuses those that are not clearly aimed. The store can be one of the servers of -credentials-for.
func (s *storeFlags) checkCredentials(o remote.Options, targets []watch.Target) error {
	var servers []remote.Server
	for _, t := range targets {
		servers = append(servers, remote.Server{URL: t.Address, Socket: t.Socket})
	}
	if len(o.For) > 0 {
		servers = append(servers, remote.Server{URL: store.Server(s.location)})
	} else if !slices.ContainsFunc(targets, usesTLS) {
		o.CertFile = "" // no target can be shown it
	}
	return o.CheckServers(servers)
}

// storeTLS returns what the TLS flags mean for the store. If a target uses TLS too, they may be for that alone.
func storeTLS(o remote.Options, targets []watch.Target) remote.Options {
	o.SystemCAs = slices.ContainsFunc(targets, usesTLS)
	if o.SystemCAs && len(o.For) == 0 {
		o.CertFile, o.KeyFile = "", ""
	}
	return o
}

func usesTLS(t watch.Target) bool {
	u, err := remote.ParseURL(t.Address)
	return err == nil && u.Scheme != "http"
}
