package service

import (
	"encoding/json"
	"net/netip"
	"testing"
)

func TestWebhookAddresses(t *testing.T) {
	for address, want := range map[string][2]bool{ // allowed at home, and in a deployment
		"203.0.113.7": {true, true}, "2001:db8::1": {true, true},
		"127.0.0.1": {true, false}, "::ffff:10.0.0.1": {true, false}, "100.64.0.1": {true, false}, "fc00::1": {true, false},
		"169.254.0.1": {false, false}, "fe80::1": {false, false}, "0.0.0.0": {false, false},
	} {
		ip := netip.MustParseAddr(address)
		if got := [2]bool{checkReceiver(ip, false) == nil, checkReceiver(ip, true) == nil}; got != want {
			t.Errorf("%s is allowed: %v, want %v", address, got, want)
		}
	}
}

func FuzzDecodeStrictly(f *testing.F) {
	for _, seed := range []string{`{"goal": "a"}`, "\uFEFF{\"goal\": \"a\"}\r\n", `{"gaol": "a"}`, `{} {}`, "\xff\xfe{\x00}\x00"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		var first, second Request
		if DecodeStrictly(content, &first) != nil {
			return
		}
		again, _ := json.Marshal(first)
		if err := DecodeStrictly(again, &second); err != nil || first.digest() != second.digest() {
			t.Errorf("%s came back as %+v, %v", again, second, err)
		}
	})
}
