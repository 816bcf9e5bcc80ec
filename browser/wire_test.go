package browser_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/legwork/legwork/browser"
)

// olderChromium plays a vendor's browser that wants a key and lacks Browser.setContentsSize.
type olderChromium struct {
	bounds atomic.Value
}

func (c *olderChromium) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch {
	case r.Header.Get("X-Key") != "key":
		w.WriteHeader(http.StatusUnauthorized)
	case r.URL.Path == "/json/version":
		fmt.Fprintf(w, `{"webSocketDebuggerUrl": "ws://%s/"}`, r.Host)
	default:
		c.talk(w, r)
	}
}

func (c *olderChromium) talk(w http.ResponseWriter, r *http.Request) {
	socket, err := websocket.Accept(w, r, nil)
	if err != nil {
		return
	}
	defer func() { _ = socket.CloseNow() }()
	for {
		var command struct {
			ID     int
			Method string
			Params struct{ Bounds json.RawMessage }
		}
		if wsjson.Read(r.Context(), socket, &command) != nil {
			return
		}
		answer := map[string]any{"id": command.ID, "result": map[string]any{"browserContextId": "c", "targetId": "t", "sessionId": "s", "windowId": 1}}
		switch command.Method {
		case "Browser.setContentsSize":
			answer = map[string]any{"id": command.ID, "error": map[string]any{"code": -32601, "message": "wasn't found"}}
		case "Browser.setWindowBounds":
			c.bounds.Store([]byte(command.Params.Bounds))
		}
		if wsjson.Write(r.Context(), socket, answer) != nil {
			return
		}
	}
}

func TestAnOlderBrowserBehindAKey(t *testing.T) {
	older := &olderChromium{}
	server := httptest.NewServer(older)
	defer server.Close()
	connected, err := browser.Connect(t.Context(), server.URL, http.Header{"X-Key": {"key"}})
	if err != nil {
		t.Fatal(err)
	}
	defer connected.Close()
	if _, err := connected.Open(t.Context(), browser.Options{}); err != nil {
		t.Fatal(err)
	}
	var size struct{ Width, Height int }
	if bounds, _ := older.bounds.Load().([]byte); json.Unmarshal(bounds, &size) != nil || size.Width != 1280 || size.Height != 800 {
		t.Errorf("the window got the bounds %q", bounds)
	}
}

// AgentCore takes one connection to a session, and Lambda freezes a process once its step returns.
func TestASignedConnectionIsClosedBeforeCloseReturns(t *testing.T) {
	var open atomic.Int32
	server := httptest.NewUnstartedServer(&olderChromium{})
	server.Listener = goodbyeListener{server.Listener, &open}
	server.Start()
	defer server.Close()
	for range 20 {
		connected, err := browser.Connect(t.Context(), "ws"+server.URL[len("http"):], http.Header{"X-Key": {"key"}})
		if err != nil {
			t.Fatal(err)
		}
		if _, err := connected.Version(t.Context()); err != nil {
			t.Fatal(err)
		}
		if connected.Close(); open.Load() != 0 {
			t.Fatal("the browser has not heard that the connection is over")
		}
	}
}

// goodbyeListener counts the connections on which no WebSocket close frame has arrived.
type goodbyeListener struct {
	net.Listener
	open *atomic.Int32
}

func (l goodbyeListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err == nil {
		l.open.Add(1)
	}
	return &goodbyeConn{Conn: conn, end: sync.OnceFunc(func() { l.open.Add(-1) })}, err
}

type goodbyeConn struct {
	net.Conn
	end func()
}

func (c *goodbyeConn) Read(data []byte) (int, error) {
	const closeFrame = 0x88
	n, err := c.Conn.Read(data)
	if n > 0 && data[0] == closeFrame {
		c.end()
	}
	return n, err
}

func TestADriverFromBeforeTheStandardSaysSo(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"sessionId": "1", "status": 0, "value": {"browserName": "chrome"}}`)
	}))
	defer server.Close()
	connected, err := browser.WebDriver{URL: server.URL}.Connect()
	if err == nil {
		_, err = connected.Open(t.Context(), browser.Options{})
	}
	if !errors.Is(err, browser.ErrUnreachable) || !strings.Contains(err.Error(), "W3C") {
		t.Errorf("got %v", err)
	}
}
