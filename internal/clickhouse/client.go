// Package clickhouse keeps snapshots in ClickHouse, through its HTTP interface.
// Its SQL runs on version 18.16 and on current ones. docs/fleet.md describes the tables.
package clickhouse

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"

	"example.com/hotpath/internal/remote"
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
		return nil, errors.New("the address takes no password and no parameters, as ps would show them; set " + PasswordVariable)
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

// String names the database in one way, however it was written.
func (db *Database) String() string { return db.server.String() + db.name }

// An Exception is an error that ClickHouse itself has raised.
type Exception struct {
	Code    int
	Message string
}

// The codes that we act on.
const (
	unknownTable    = 60
	unknownDatabase = 81
)

func (e *Exception) Error() string {
	if e.isLogin() {
		return fmt.Sprintf("ClickHouse refuses the login (%s); set %s and %s", e.Message, UserVariable, PasswordVariable)
	}
	return "ClickHouse says: " + e.Message
}

func (e *Exception) isLogin() bool { return 192 <= e.Code && e.Code <= 195 || e.Code == 516 }

// IsLasting reports whether an error comes from how things are set up, so that waiting will not help.
func IsLasting(err error) bool {
	const readOnly, accessDenied = 164, 497

	if e, ok := errors.AsType[*Exception](err); ok {
		return e.isLogin() || e.Code == readOnly || e.Code == accessDenied
	}
	_, isMisfit := errors.AsType[misfit](err)
	return isMisfit
}

// A misfit is a server or a database that is not one for us.
type misfit string

func (m misfit) Error() string { return string(m) }

const notClickHouse = "; check that this is the port of ClickHouse's HTTP interface, usually 8123"

// post sends a request. ctx alone bounds it, as a large sum may take minutes.
func (db *Database) post(ctx context.Context, parameters url.Values, content string) (io.ReadCloser, error) {
	// Otherwise an error in mid-query would come as text among the rows, after a "200 OK".
	parameters.Set("wait_end_of_query", "1")
	u := db.server
	u.RawQuery = parameters.Encode()
	body, err := db.client.Post(ctx, &u, content, 24*time.Hour)
	refusal, ok := errors.AsType[*remote.Refusal](err)
	if !ok {
		return body, err
	}
	if match := regexp.MustCompile(`^Code: (\d+)`).FindStringSubmatch(refusal.Message); match != nil {
		code, _ := strconv.Atoi(match[1])
		return nil, &Exception{code, refusal.Message}
	}
	text := fmt.Sprintf("the server answered %d %s: %s", refusal.Status, http.StatusText(refusal.Status), refusal.Message)
	if refusal.Status < http.StatusInternalServerError && refusal.Status != http.StatusTooManyRequests {
		return nil, misfit(text + notClickHouse)
	}
	return nil, errors.New(text) // a proxy, perhaps, with nothing behind it for now
}

// execute runs a statement that has no result.
func (db *Database) execute(ctx context.Context, statement string) error {
	return discard(db.post(ctx, url.Values{}, statement))
}

// insert adds rows in RowBinary form to some columns of a table.
func (db *Database) insert(ctx context.Context, t table, content rows) error {
	if len(content) == 0 {
		return nil
	}
	statement := fmt.Sprintf("INSERT INTO %s (%s) FORMAT RowBinary", db.table(t.name), t.columnNames())
	// A cluster would otherwise say yes before the rows have reached their shards.
	return discard(db.post(ctx, url.Values{"query": {statement}, "insert_distributed_sync": {"1"}}, string(content)))
}

func discard(body io.ReadCloser, err error) error {
	if err != nil {
		return err
	}
	defer body.Close()
	if n, err := io.Copy(io.Discard, io.LimitReader(body, 1)); n == 0 {
		return err
	}
	return misfit("the answer is not ClickHouse's" + notClickHouse) // and must not pass for a receipt
}

// query calls read for each row of the result.
func (db *Database) query(ctx context.Context, statement string, read func(*scanner)) error {
	const usualLongest = 256 << 10

	parameters := url.Values{}
	if statement += " FORMAT RowBinary"; len(statement) >= usualLongest {
		parameters.Set("max_query_size", strconv.Itoa(len(statement)+1))
	}
	body, err := db.post(ctx, parameters, statement)
	if err != nil {
		return err
	}
	defer body.Close()
	return scanRows(body, read)
}
