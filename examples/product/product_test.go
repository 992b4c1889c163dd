package product_test

import (
	"fmt"
	"html"
	"math/rand/v2"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"

	"example.com/hotpath/examples/internal/servicetest"
	"example.com/hotpath/examples/product/internal/catalog"
)

func TestSlowAndFastBehaveTheSame(t *testing.T) {
	slow := servicetest.Start(t, servicetest.Build(t, "./slow"))
	fast := servicetest.Start(t, servicetest.Build(t, "./fast"))
	products := catalog.New()

	// The clients run together, to catch a reply that goes to the wrong one.
	var clients sync.WaitGroup
	for client := range uint64(8) {
		clients.Go(func() {
			random := rand.New(rand.NewPCG(1, client))
			for range 40 {
				code := randomCode(random)
				target := "/product?code=" + url.QueryEscape(code)
				got := fast.Get(t, target, "")
				if want := slow.Get(t, target, ""); got != want {
					t.Errorf("%s: slow answers %+v and fast %+v", target, want, got)
				}
				if product, ok := products[code]; !ok && got.Status != http.StatusBadRequest {
					t.Errorf("%s: got %+v, want status 400", target, got)
				} else if ok && !strings.Contains(got.Body, code+"</title>\n<h1>"+html.EscapeString(product.Name)+"<") {
					t.Errorf("%s: got %+v, want %+v", target, got, product)
				}
			}
		})
	}
	clients.Wait()
	slow.Terminate(t)
	fast.Terminate(t)
}

// randomCode returns a valid code, or one time in four a code with a random byte in it.
func randomCode(random *rand.Rand) string {
	code := fmt.Appendf(nil, "%c%c%02d", 'A'+random.IntN(26), 'A'+random.IntN(26), random.IntN(100))
	if random.IntN(4) == 0 {
		code[random.IntN(len(code))] = byte(random.IntN(256))
	}
	return string(code)
}
