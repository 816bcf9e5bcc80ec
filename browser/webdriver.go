package browser

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"strings"
)

const (
	webDriverPrefix = "webdriver+"
	// maxWebDriverReply holds a screenshot of the largest viewport.
	maxWebDriverReply = 200 << 20
)

var sessionsTaken = regexp.MustCompile(`(?i)already started|maximum number of`)

// WebDriver names a WebDriver server, such as geckodriver, chromedriver or a Selenium grid.
//
// Its sessions take no Gate, proxy, InitScript or override of the network, hear no Monitor, and keep no downloads.
type WebDriver struct {
	// URL is the server's address, at which each [Session] starts a session of its own. If it
	// ends in /session/ID, each joins that session instead, and leaves it open.
	URL string
	// Capabilities is a JSON object with what to ask of a session that is started.
	Capabilities string
	// Transport carries the commands, by default over HTTP. It is no part of the Endpoint.
	Transport http.RoundTripper
}

// Endpoint returns an address that [Connect] takes.
func (w WebDriver) Endpoint() string {
	return webDriverPrefix + w.URL + "#" + url.QueryEscape(w.Capabilities)
}

func webDriverAt(endpoint string) (WebDriver, bool) {
	rest, ok := strings.CutPrefix(endpoint, webDriverPrefix)
	address, escaped, _ := strings.Cut(rest, "#")
	capabilities, _ := url.QueryUnescape(escaped) // Endpoint escaped it.
	return WebDriver{URL: address, Capabilities: capabilities}, ok
}

// Connect checks the address and the capabilities. The server is first asked when a session is.
func (w WebDriver) Connect() (*Browser, error) {
	address, err := url.Parse(strings.TrimRight(w.URL, "/"))
	if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil, fmt.Errorf("%w: a WebDriver's address must look like http://127.0.0.1:4444 or http://127.0.0.1:4444/session/ID", ErrUnreachable)
	}
	server := &driverServer{address: address, client: &http.Client{Transport: w.Transport}}
	if json.Unmarshal([]byte(cmp.Or(w.Capabilities, "{}")), &server.capabilities) != nil || server.capabilities == nil {
		return nil, fmt.Errorf(`%w: a WebDriver's capabilities must be a JSON object, such as {"browserName": "firefox"}`, ErrUnreachable)
	}
	if root, isSession := strings.CutSuffix(path.Dir(address.Path), "/session"); isSession {
		server.joined, address.Path = path.Base(address.Path), root
	}
	return &Browser{conn: noDevTools(), endpoint: address, server: server}, nil
}

// UsesWebDriver reports whether the browser is reached by WebDriver.
func (b *Browser) UsesWebDriver() bool { return b.server != nil }

// JoinsSession reports whether its sessions join a WebDriver session that is someone else's.
func (b *Browser) JoinsSession() bool { return b.server != nil && b.server.joined != "" }

// driverServer speaks the W3C WebDriver protocol.
type driverServer struct {
	address      *url.URL
	client       *http.Client
	capabilities args
	// joined is the id of the caller's session, if there is one.
	joined string
}

// driverError is a server's answer to a command that failed.
type driverError struct {
	Code    string `json:"error"`
	Message string `json:"message"`
	Data    struct {
		Text string `json:"text"`
	} `json:"data"`
}

func (e *driverError) Error() string {
	line, _, _ := strings.Cut(e.Message, "\n")
	return clip(cmp.Or(line, e.Code), 400)
}

func (e *driverError) Is(target error) bool {
	return target == ErrGone && e.Code == "invalid session id"
}

// failure returns the protocol's name for an error, or "".
func failure(err error) string {
	if answer, ok := errors.AsType[*driverError](err); ok {
		return answer.Code
	}
	return ""
}

// do sends a command and decodes its value into result, unless that is nil.
func (d *driverServer) do(ctx context.Context, method, route string, params, result any) error {
	var body []byte
	if method == http.MethodPost {
		if params == nil {
			params = args{}
		}
		var err error
		if body, err = json.Marshal(params); err != nil {
			return err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, d.address.JoinPath(route).String(), bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := d.client.Do(request)
	if err == nil {
		defer response.Body.Close()
		body, err = io.ReadAll(io.LimitReader(response.Body, maxWebDriverReply))
	}
	if ctx.Err() != nil {
		return ctx.Err()
	} else if err != nil {
		// A grid's key may be in the address, so only the host is named.
		return fmt.Errorf("%w at %s: %w", ErrUnreachable, d.address.Host, cmp.Or(errors.Unwrap(err), err))
	}
	var answer struct {
		Value json.RawMessage `json:"value"`
	}
	var refused driverError
	switch {
	case json.Unmarshal(body, &answer) != nil || answer.Value == nil || response.StatusCode != http.StatusOK && (json.Unmarshal(answer.Value, &refused) != nil || refused.Code == ""):
		return fmt.Errorf("%w at %s: it answered %s, and not as a WebDriver server does", ErrUnreachable, d.address.Host, response.Status)
	case refused.Code != "":
		return &refused
	case result == nil:
		return nil
	}
	return json.Unmarshal(answer.Value, result)
}

// start returns the id of a new session, or of the one to join.
func (d *driverServer) start(ctx context.Context, options Options) (string, error) {
	if d.joined != "" {
		return d.joined, nil
	}
	ctx, cancel := context.WithTimeout(ctx, 2*launchTimeout)
	defer cancel()
	wanted := args{
		"pageLoadStrategy": "eager", "unhandledPromptBehavior": "ignore",
		"timeouts": args{"pageLoad": options.withDefaults().NavigationTimeout.Milliseconds()},
	}
	for name, value := range d.capabilities {
		wanted[name] = value
	}
	var started struct {
		ID string `json:"sessionId"`
	}
	err := d.do(ctx, http.MethodPost, "session", args{"capabilities": args{"alwaysMatch": wanted}}, &started)
	switch {
	case failure(err) != "" && sessionsTaken.MatchString(err.Error()):
		return "", fmt.Errorf("%w (%w): let its other task finish, or restart it if it has none", ErrNoRoom, err)
	case failure(err) != "":
		return "", fmt.Errorf("%w: the WebDriver server started no session (%w)", ErrUnreachable, err)
	case err == nil && started.ID == "":
		return "", fmt.Errorf("%w: the server does not speak W3C WebDriver: use a newer driver", ErrUnreachable)
	}
	return started.ID, err
}

// end ends a session, unless it is the caller's.
func (d *driverServer) end(ctx context.Context, id string) error {
	if d.joined != "" || id == "" {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, launchTimeout)
	defer cancel()
	if err := d.do(ctx, http.MethodDelete, path.Join("session", id), nil, nil); failure(err) == "" {
		return err
	}
	return nil
}

func (d *driverServer) version(ctx context.Context) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, commandTimeout)
	defer cancel()
	return "WebDriver at " + d.address.Host, d.do(ctx, http.MethodGet, "status", nil, nil)
}
