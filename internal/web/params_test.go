package web

import (
	"net/url"
	"testing"
)

// FuzzQuery checks that a query survives being put in an address.
func FuzzQuery(f *testing.F) {
	f.Add("p=heap&si=alloc_space&g=lines&f=a%7Cb&n=5&nf=0.1&trim=no&scale=total&z=1.2&px=9")
	f.Fuzz(func(t *testing.T, address string) {
		params, _ := url.ParseQuery(address)
		q, err := parseQuery(params)
		if err != nil {
			return
		}
		again, err := parseQuery(encodeQuery(q))
		if got, want := encodeQuery(again).Encode(), encodeQuery(q).Encode(); err != nil || got != want {
			t.Fatalf("%s became %s, %v", want, got, err)
		}
		if pixels := (question{params: params}).flameOptions().Pixels; pixels <= 0 {
			t.Fatalf("the graph is %d pixels wide", pixels)
		}
	})
}
