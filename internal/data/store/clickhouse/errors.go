package clickhouse

import (
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"example.com/hotpath/internal/sys/remote"
)

// An Exception is an error that ClickHouse itself has raised.
type Exception struct {
	Code    int
	Message string
}

// The codes that we act on.
const (
	unknownTable    = 60
	unknownDatabase = 81
	readOnlyUser    = 164
	tooManyQueries  = 202
	noKeeper        = 225
	readOnlyTable   = 242
	diskFull        = 243
	tooManyParts    = 252
	shardsDown      = 279
	accessDenied    = 497
	keeperFailed    = 999
)

func (e *Exception) Error() string {
	if e.isLogin() {
		return fmt.Sprintf("ClickHouse refuses the login (%s); set %s and %s", e.Message, UserVariable, PasswordVariable)
	}
	return "ClickHouse says: " + e.Message
}

func (e *Exception) isLogin() bool { return 192 <= e.Code && e.Code <= 195 || e.Code == 516 }

func hasCode(err error, codes ...int) bool {
	e, ok := errors.AsType[*Exception](err)
	return ok && slices.Contains(codes, e.Code)
}

// A proxyError is an HTTP error that is not ClickHouse's own.
type proxyError struct {
	status  int
	message string
}

func (e *proxyError) Error() string {
	text := fmt.Sprintf("the server answered %d %s: %s", e.status, http.StatusText(e.status), e.message)
	switch {
	case e.status == http.StatusRequestEntityTooLarge:
		return text + "; raise the proxy's limit on the size of a request"
	case e.isLasting():
		return text + notClickHouse
	}
	return text
}

func (e *proxyError) isLasting() bool {
	return e.status < http.StatusInternalServerError && e.status != http.StatusTooManyRequests &&
		e.status != http.StatusRequestTimeout
}

func hasStatus(err error, statuses ...int) bool {
	e, ok := errors.AsType[*proxyError](err)
	return ok && slices.Contains(statuses, e.status)
}

// isAnswer reports whether an error was sent by a server, and is no failure of the connection.
func isAnswer(err error) bool {
	_, isException := errors.AsType[*Exception](err)
	_, isProxys := errors.AsType[*proxyError](err)
	return isException || isProxys
}

// An incompatibleError is a server or a database that is not one for us.
type incompatibleError string

func (e incompatibleError) Error() string { return string(e) }

const notClickHouse = "; check that this is the port of ClickHouse's HTTP interface, usually 8123"

const errNotClickHouse incompatibleError = "the answer is not ClickHouse's" + notClickHouse

// classify tells ClickHouse's refusals from those of whatever stands before it.
func classify(err error) error {
	if errors.Is(err, remote.ErrTLS) { // remote's advice is for the address of a service
		cause, _, _ := strings.Cut(err.Error(), "; ")
		return incompatibleError(cause +
			"; check the store's scheme and host, -tls_ca, and that -credentials-for names it if it wants -tls_cert")
	}
	refusal, ok := errors.AsType[*remote.Refusal](err)
	if !ok {
		return err
	}
	if match := regexp.MustCompile(`^Code: (\d+)`).FindStringSubmatch(refusal.Message); match != nil {
		code, _ := strconv.Atoi(match[1])
		return &Exception{code, refusal.Message}
	}
	return &proxyError{refusal.Status, refusal.Message}
}

// IsLasting reports whether an error comes from how things are set up, so that waiting will not help.
func IsLasting(err error) bool {
	if e, ok := errors.AsType[*Exception](err); ok {
		return e.isLogin() || hasCode(e, readOnlyUser, accessDenied)
	}
	if e, ok := errors.AsType[*proxyError](err); ok {
		return e.isLasting()
	}
	_, isIncompatible := errors.AsType[incompatibleError](err)
	return isIncompatible
}

// RefusesAll reports whether an insert's error is known to be the same for any rows.
func RefusesAll(err error) bool {
	return hasStatus(err, http.StatusUnauthorized, http.StatusTooManyRequests, http.StatusServiceUnavailable, http.StatusGatewayTimeout) ||
		hasCode(err, unknownTable, unknownDatabase, readOnlyUser, accessDenied,
			tooManyQueries, noKeeper, readOnlyTable, diskFull, tooManyParts, shardsDown, keeperFailed)
}
