package server

import (
	"errors"
	"net"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
)

func isLoopback(host string) bool {
	ip, _ := netip.ParseAddr(host)
	host = strings.ToLower(strings.TrimSuffix(host, "."))
	return host == "localhost" || strings.HasSuffix(host, ".localhost") || ip.Unmap().IsLoopback() || ip.IsUnspecified()
}

// DashboardLink returns the dashboard's address on this machine. To sign in it carries the token
// in its fragment, which a browser sends to no server.
func DashboardLink(own *net.TCPAddr, token string, signIn bool) string {
	link := "http://" + own.String() + "/"
	if own.IP.IsUnspecified() {
		link = "http://localhost:" + strconv.Itoa(own.Port) + "/"
	}
	if signIn {
		link += "#token=" + url.QueryEscape(token)
	}
	return link
}

// RefuseOwn returns a check of addresses that keeps a server's browser away from the server.
func RefuseOwn(own *net.TCPAddr) func(*url.URL) error {
	return func(address *url.URL) error {
		port, _ := strconv.Atoi(address.Port())
		if port == 0 {
			port = map[string]int{"http": 80, "https": 443}[address.Scheme]
		}
		if port == own.Port && (isLoopback(address.Hostname()) || own.IP.Equal(net.ParseIP(address.Hostname()))) {
			return errors.New("that is Legwork's own address, which its browser may not open")
		}
		return nil
	}
}
