// Package store keeps the snapshots of watched services, in a folder or in
// ClickHouse, and makes one profile of any range of time.
package store

import (
	"context"
	"fmt"
	"strings"

	"example.com/hotpath/internal/data/recording"
	"example.com/hotpath/internal/data/store/clickhouse"
	"example.com/hotpath/internal/data/store/filestore"
	"example.com/hotpath/internal/data/store/snapshot"
	"example.com/hotpath/internal/sys/remote"
)

// A Target is one instance of a service.
type Target = snapshot.Target

// A Filter chooses snapshots. Its zero value chooses all.
type Filter = snapshot.Filter

// Is reports whether a source names a store.
func Is(location string) bool { return clickhouse.Is(location) || filestore.Is(location) }

// Name returns a location without the secrets that a slip may have put in it.
func Name(location string) string {
	if strings.Contains(location, "://") {
		return remote.ShowUnparsed(location)
	}
	return location
}

// Server returns the URL of a store's server, or "" if it has none.
func Server(location string) string {
	if db, err := clickhouse.Parse(location, remote.Options{}); err == nil && clickhouse.Is(location) {
		return db.URL()
	}
	return ""
}

// typeOf names a kind as a recording does.
func typeOf(kind snapshot.Kind) recording.Type { return recording.Type(kind.String()) }

// A Store is open for reading, beside any writers. It is safe for concurrent use,
// holds nothing that needs closing, and always gives what is there at the time.
type Store struct {
	name   string
	source snapshot.Source
}

// Open opens the store at a location: a folder, or clickhouse://HOST:8123/DATABASE.
// Of the options, it uses the TLS files.
func Open(ctx context.Context, location string, tls remote.Options) (*Store, error) {
	source, err := openSource(ctx, location, tls)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", Name(location), err)
	}
	return &Store{Name(location), source}, nil
}

func openSource(ctx context.Context, location string, tls remote.Options) (snapshot.Source, error) {
	if !clickhouse.Is(location) {
		return filestore.Open(location)
	}
	db, err := clickhouse.Parse(location, tls)
	if err != nil {
		return nil, err
	}
	ctx, cancel := withPatience(ctx, usualPatience)
	defer cancel()
	return db.Open(ctx)
}
