package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
)

// probe is the button that both click. It changes the page, and stays on top of it.
const probe = `<dialog open style="position:fixed;inset:0 auto auto 0;margin:0;z-index:2147483647">` +
	`<button onclick="this.nextSibling.data++">Probe</button>0</dialog>`

// withProbe returns another address for a page, where it has the probe at its end.
func withProbe(page string) (address string, stop func(), err error) {
	target, err := url.Parse(page)
	if err != nil {
		return "", nil, err
	}
	proxy := httptest.NewServer(&httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			r.Out.URL.Scheme, r.Out.URL.Host = target.Scheme, target.Host
			r.Out.Header.Del("Accept-Encoding")
		},
		ModifyResponse: func(r *http.Response) error {
			if r.Request.URL.RequestURI() == target.RequestURI() {
				r.Body = struct {
					io.Reader
					io.Closer
				}{io.MultiReader(r.Body, strings.NewReader(probe)), r.Body}
				r.Header.Del("Content-Length")
			}
			return nil
		},
	})
	return proxy.URL + target.RequestURI(), proxy.Close, nil
}
