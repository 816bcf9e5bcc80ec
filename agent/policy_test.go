package agent

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/legwork/legwork/browser"
)

func mustURL(t testing.TB, address string) *url.URL {
	t.Helper()
	parsed, err := url.Parse(address)
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

func fakeResolver(_ context.Context, _, host string) (ips []netip.Addr, err error) {
	known := map[string]string{"public.test": "93.184.216.34", "inside.test": "10.0.0.5", "both.test": "93.184.216.34 ::1"}
	for ip := range strings.FieldsSeq(known[host]) {
		ips = append(ips, netip.MustParseAddr(ip))
	}
	if ips == nil {
		err = errors.New("no such host")
	}
	return ips, err
}

func TestReach(t *testing.T) {
	listed := Options{Allow: []string{"https://Example.COM/, *.bücher.de", "localhost:8080", "[::1]:81"}}
	if err := listed.check(""); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		reach
		allowed, refused string
	}{
		{
			reach{allow: listed.Allow},
			"example.com a.b.example.com:444 EXAMPLE.com. xn--bcher-kva.de localhost:8080 [::1]:81",
			"badexample.com example.com.evil.test example.com@evil.test localhost localhost:8081 [::1]",
		},
		{
			reach{refusePrivate: true},
			"public.test 93.184.216.34 [2606:2800::1]",
			"inside.test both.test unknown.test localhost a.localhost 127.0.0.2 0.0.0.0 10.1.1.1 172.16.0.1 192.168.1.1 100.64.0.1 " +
				"169.254.1.1 224.0.0.1 [::1] [::] [fd00::1] [fe80::1] [::ffff:10.0.0.1] [64:ff9b::a00:1]",
		},
		{reach{own: []string{"[::]:7000"}}, "localhost:7001 public.test:7000", "localhost:7000 127.0.0.1:07000 inside.test:7000"},
	} {
		c.lookUp = fakeResolver
		for want, hosts := range map[bool]string{true: c.allowed, false: c.refused} {
			for host := range strings.FieldsSeq(hosts) {
				if err := c.check(t.Context(), mustURL(t, "http://"+host+"/")); (err == nil) != want {
					t.Errorf("%s: got %v, want allowed = %t", host, err, want)
				}
			}
		}
	}
}

func TestOptionsThatCannotWork(t *testing.T) {
	for want, options := range map[string]Options{
		"cannot be on the allow-list": {Allow: []string{"a.test;*"}},
		"give a host":                 {Allow: []string{"example.com/path"}},
		"the allow-list is empty":     {Allow: []string{" "}},
		"add --allow b.test":          {Allow: []string{"a.test"}, URL: "b.test"},
		"remote planner spends":       {PlannerURL: "localhost:1", MaxTokens: 5},
		"no user name":                {Proxy: "http://ada:pw@proxy.test"},
		"reject, accept or leave":     {Consent: "maybe"},
		"it is not JSON: line 2":      {Schema: []byte("{\n\"type\": }")},
		"no URLLoader":                {Schema: []byte(`{"$ref": "file:///no/such/file.json"}`)},
		"nested more than":            {Schema: []byte(strings.Repeat(`{"not":`, 40) + "{}" + strings.Repeat("}", 40))},
		"too long":                    {Context: strings.Repeat("<", maxBriefing/2)},
	} {
		if _, err := NewTask("", "Do it", options); !errors.Is(err, ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an ErrInvalid that says %q", err, want)
		}
	}
}

func TestStartURLFromTheSentence(t *testing.T) {
	for goal, want := range map[string]string{
		"Find the release on go.dev.":            "https://go.dev",
		"Open (https://a.test/x_(y)), then stop": "https://a.test/x_(y)",
		"Log in at localhost:3000/admin":         "http://localhost:3000/admin",
		"Mail ada@example.com about README.md":   "",
		"What changed in 1.2.3.4?":               "",
	} {
		if got := namedURL(goal); got != want {
			t.Errorf("%q starts on %q, want %q", goal, got, want)
		}
	}
}

func FuzzAddresses(f *testing.F) {
	f.Add("See *.Example.com:80/ or http://[::1]/")
	f.Fuzz(func(t *testing.T, text string) {
		if host, ok := parseHost(text); ok && strings.ContainsAny(host, ";,*</ ") {
			t.Fatalf("%q would change the browser's bypass list", host)
		}
		if start := namedURL(text); start != "" && !strings.HasPrefix(strings.ToLower(start), "http") {
			t.Fatalf("a task would start on %q", start)
		}
	})
}

func post(t testing.TB, address, contentType, body string) browser.Outgoing {
	return browser.Outgoing{Method: "POST", URL: mustURL(t, address), ContentType: contentType, Body: []byte(body)}
}

func TestAnApprovalIsForValuesNotForTheirEncoding(t *testing.T) {
	multipart := func(boundary, value string) submission {
		return readSubmission(post(t, "http://a.test/", "multipart/form-data; boundary="+boundary,
			fmt.Sprintf("--%s\r\nContent-Disposition: form-data; name=\"n\"\r\n\r\n%s\r\n--%[1]s--\r\n", boundary, value)))
	}
	form := func(address, body string) submission {
		return readSubmission(post(t, address, "application/x-www-form-urlencoded", body))
	}
	many := strings.Repeat("a=1&", 2*maxFields)
	for name, c := range map[string]struct {
		a, b submission
		same bool
	}{
		"boundary":     {multipart("x", "1"), multipart("y", "1"), true},
		"order":        {form("http://a.test/", "a=1&b=2"), form("http://a.test/", "b=2&a=1"), true},
		"part":         {multipart("x", "1"), multipart("x", "2"), false},
		"query":        {form("http://a.test/?to=1", ""), form("http://a.test/?to=2", ""), false},
		"host":         {form("http://a.test/", "a=1"), form("http://b.test/", "a=1"), false},
		"extra field":  {form("http://a.test/", "a=1"), form("http://a.test/", "a=1&b="), false},
		"last of many": {form("http://a.test/", many+"z=1"), form("http://a.test/", many+"z=2"), false},
		"long number":  {form("http://a.test/", `{"n": 9007199254740992}`), form("http://a.test/", `{"n": 9007199254740993}`), false},
	} {
		if c.a.matches(c.b) != c.same {
			t.Errorf("%s: matches = %t", name, !c.same)
		}
	}
}

func FuzzSubmission(f *testing.F) {
	f.Add("multipart/form-data; boundary=x", "--x\r\n\r\n--x--")
	f.Add("", `{"a": [1, {"b": null}]}`)
	f.Fuzz(func(t *testing.T, contentType, body string) {
		request := post(t, "http://a.test/", contentType, body)
		if s := readSubmission(request); !s.matches(readSubmission(request)) || len(s.Digests) > maxFields+1 {
			t.Fatalf("%+v differs from itself, or is too large", s)
		}
	})
}

func TestOnlyGraphQLQueriesPassForReads(t *testing.T) {
	for body, want := range map[string]bool{
		`{"query": "query A { a }"}`: true, `{"query": "mutation { a }"}`: false, `{"query": "query A { a } mutation B { b }"}`: false, `query={a}`: false,
	} {
		if reads(post(t, "http://a.test/graphql", "application/json", body)) != want {
			t.Errorf("%s: reads = %t", body, !want)
		}
	}
}

func TestASecretIsHiddenAndKeptHomeHoweverItIsSpelt(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		value := rapid.StringMatching(`[a-z]{4}[a-zé茶 &"%+.\\]{0,12}[0-9]{4}`).Draw(r, "value")
		known := newSecrets([]secret{{Name: "KEY", Value: value, Sites: []string{"https://a.test"}}}, nil)
		for _, spelling := range []string{value, strings.ToUpper(value), url.QueryEscape(value), url.PathEscape(value), strings.Trim(fmt.Sprintf("%q", value), `"`)} {
			if got := known.redact("<" + spelling + ">"); got != "<{{KEY}}>" {
				r.Fatalf("%q became %q", spelling, got)
			}
			for address, home := range map[string]bool{"https://www.a.test/": true, "http://a.test/": false, "https://b.test/": false} {
				if err := known.checkLeak(post(t, address, "", spelling)); (err == nil) != home {
					r.Fatalf("sending %q to %s: %v", spelling, address, err)
				}
			}
		}
		if got := known.redact(value[:4] + "…"); got != "{{KEY}}…" {
			r.Fatalf("its start became %q", got)
		}
	})
}

func TestAShortSecretDoesNotBlockOtherWords(t *testing.T) {
	known := newSecrets([]secret{{Name: "USER", Value: "ada", Sites: []string{"a.test"}}}, nil)
	for path, leaks := range map[string]bool{"/adapter.js": false, "/canada": false, "/?u=ada": true, "/?next=%3Fu%3Dada": true} {
		if err := known.checkLeak(post(t, "https://cdn.test"+path, "", "")); (err != nil) != leaks {
			t.Errorf("%s: got %v", path, err)
		}
	}
}

func TestASecretIsFoundAnywhereInBase64(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		value := rapid.StringMatching(`[!-~]{8,20}`).Draw(r, "value")
		known := newSecrets([]secret{{Name: "KEY", Value: value, Sites: []string{"a.test"}}}, nil)
		around := rapid.StringMatching(`[ -~]{0,5}`)
		encoded := base64.StdEncoding.EncodeToString([]byte(around.Draw(r, "before") + value + around.Draw(r, "after")))
		if !strings.Contains(known.redact(encoded), "{{KEY}}") || known.checkLeak(post(t, "https://b.test/", "", url.QueryEscape(encoded))) == nil {
			r.Fatalf("%q was not found in %s", value, encoded)
		}
	})
}

func TestNoPartOfTheStartURLMayHoldASecret(t *testing.T) {
	for _, address := range []string{"https://ada:open-sesame@a.test/", "https://a.test/?p=open-sesame", "https://a.test/#open-sesame"} {
		task := &Task{Options: Options{URL: address}}
		if err := task.SetSecrets(t.Context(), nil, map[string]string{"KEY": "open-sesame"}); !errors.Is(err, ErrInvalid) {
			t.Errorf("%s: %v", address, err)
		}
	}
}
