// Package clickhouse keeps snapshots in ClickHouse, through its HTTP interface.
// Its SQL runs on version 18.16 and on current ones. docs/fleet.md describes the tables.
package clickhouse

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"net/url"
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"

	"example.com/hotpath/internal/sys/remote"
)

// The environment variables, named as ClickHouse's own client names them.
const (
	UserVariable     = "CLICKHOUSE_USER"
	PasswordVariable = "CLICKHOUSE_PASSWORD"
)

// Is reports whether a location is meant for ClickHouse.
func Is(location string) bool {
	location = strings.ToLower(location)
	return strings.HasPrefix(location, "clickhouse://") || strings.HasPrefix(location, "clickhouse+https://")
}

// A Database is one on a server. It is safe for concurrent use.
type Database struct {
	client *remote.Client
	server url.URL
	name   string
}

// Parse reads clickhouse://[USER@]HOST[:PORT]/DATABASE. It does not contact the server.
// Of the options it takes only the TLS files: headers and sockets are meant for services.
func Parse(location string, o remote.Options) (*Database, error) {
	u, err := url.Parse(location)
	if err != nil || u.Hostname() == "" || !regexp.MustCompile(`^/[\w-]+/?$`).MatchString(u.Path) {
		return nil, errors.New("write it as clickhouse://HOST:8123/DATABASE, with only letters, digits, - and _ in the last part")
	}
	if _, hasPassword := u.User.Password(); hasPassword || u.RawQuery != "" {
		return nil, errors.New("the address takes no password and no parameters, as ps would show them; set " +
			PasswordVariable)
	}
	scheme, port := "http", "8123"
	if u.Scheme != "clickhouse" {
		scheme, port = "https", "8443"
	}
	db := &Database{
		server: url.URL{Scheme: scheme, Host: net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), port)), Path: "/"},
		name:   strings.Trim(u.Path, "/"),
	}
	login := db.server
	user := cmp.Or(u.User.Username(), os.Getenv(UserVariable))
	if password := os.Getenv(PasswordVariable); user != "" || password != "" {
		login.User = url.UserPassword(cmp.Or(user, "default"), password)
	}
	o.Headers, o.Socket = nil, ""
	db.client, err = remote.NewClient(&login, o)
	return db, err
}

// URL returns the address of the server.
func (db *Database) URL() string { return db.server.String() }

// String names the database in one way, however it was written.
func (db *Database) String() string { return db.server.String() + db.name }

// post sends a request. ctx alone bounds it, as a large sum may take minutes.
func (db *Database) post(ctx context.Context, parameters url.Values, content string) (io.ReadCloser, error) {
	// Otherwise an error in mid-query would come as text among the rows, after a "200 OK".
	parameters.Set("wait_end_of_query", "1")
	u := db.server
	u.RawQuery = parameters.Encode()
	body, err := db.client.Post(ctx, &u, content, 24*time.Hour)
	return body, classify(err)
}

// statement sends one that may be longer than the server takes unasked.
func (db *Database) statement(ctx context.Context, text string) (io.ReadCloser, error) {
	const usualLongest = 256 << 10

	parameters := url.Values{}
	if len(text) >= usualLongest {
		parameters.Set("max_query_size", strconv.Itoa(len(text)+1))
	}
	return db.post(ctx, parameters, text)
}

// execute changes tables. Its answer is no receipt: a Replicated database sends a row for each replica, and others nothing.
func (db *Database) execute(ctx context.Context, statement string) error {
	body, err := db.statement(ctx, statement)
	if err != nil {
		return err
	}
	defer body.Close()
	_, err = io.Copy(io.Discard, body)
	return err
}

// query calls read for each row of the result.
func (db *Database) query(ctx context.Context, statement string, read func(*scanner)) error {
	body, err := db.statement(ctx, statement+" FORMAT RowBinary")
	if err != nil {
		return err
	}
	defer body.Close()
	return scanRows(body, read)
}
