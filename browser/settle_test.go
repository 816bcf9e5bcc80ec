package browser_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/legwork/legwork/browser"
)

func TestActionsWaitForWhatTheyStart(t *testing.T) {
	scripts := map[string]string{
		"timer":       `setTimeout(show, 500)`,
		"timer chain": `setTimeout(() => setTimeout(() => fetch('/?delay=150').then(() => setTimeout(show, 150)), 100), 100)`,
		"interval":    `let n = 0; const id = setInterval(() => { if (++n == 3) { clearInterval(id); show() } }, 100)`,
		"requests":    `fetch('/?delay=200').then(() => fetch('/done?delay=200')).then(show)`,
		"slow write":  `fetch('/log?delay=3300', {method: 'POST'}).then(show)`,
		"script":      `document.head.append(Object.assign(document.createElement('script'), {src: '/log?delay=200', onload: show}))`,
		"animation":   `out.animate({opacity: [0, 1]}, 400).finished.then(show)`,
		"redirects":   `setTimeout(() => location = 'OTHER/hop?delay=200', 200)`,
		"new frame":   `out.innerHTML = '<iframe src=OTHER/late?delay=200></iframe>'`,
		"busy form":   `out.innerHTML = '<form action=/done></form>'; out.firstChild.submit(); for (const end = Date.now() + 200; Date.now() < end;);`,
		"route":       `history.pushState(0, '', '/next'); setTimeout(show, 200)`,
	}
	pages := map[string]string{
		"/": "", "/done": "Arrived", "/hop": `<script>setTimeout(() => location.replace('/late'), 200)</script>`,
		"/late": `<body><script>setTimeout(() => document.body.append('Arrived'), 300)</script>`,
	}
	for name, script := range scripts {
		pages["/"+name] = `<button id=go>Go</button><div id=out></div><script>const show = () => { out.textContent = 'Arrived' }; go.onclick = () => {` + script + `}</script>`
	}
	v := visitSite(t, newSite(t, pages), browser.Options{})
	for name := range scripts {
		v.do(browser.Action{Do: browser.Goto, URL: v.url + "/" + name})
		v.on(browser.Click, "Go")
		v.sees("Arrived")
	}
}

// Each of these would run into the navigation timeout, and fail the action, if it were awaited.
func TestStreamsAndPollsAreNotAwaited(t *testing.T) {
	s := newSite(t, map[string]string{"/": `<img src=/hang><p id=clock></p><button onclick="start()">Go</button><script>function start() {
		new EventSource('/events'); fetch('/events'); fetch('/hang');
		setInterval(() => { clock.textContent = Date.now(); fetch('/log', {method: 'POST'}) }, 80);
		(function poll() { fetch('/?t=' + Date.now()).then(() => setTimeout(poll, 100)) })();
		(function draw() { clock.title = Math.random(); requestAnimationFrame(draw) })();
		clock.animate({opacity: [1, .5]}, {duration: 300, iterations: Infinity}) }</script>`})
	s.mux.HandleFunc("/events", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprint(w, ":\n\n")
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	})
	v := visitSite(t, s, browser.Options{})
	v.on(browser.Click, "Go")
	v.sees("Go")
}

func TestAnUnansweredWriteIsNeverCalledDoneOrRefused(t *testing.T) {
	s := newSite(t, map[string]string{"/": `<form method=post action=/hang><button>Form</button></form>
		<button onclick="fetch('/hang', {method: 'POST'})">Script</button><button onclick="fetch('/gateway', {method: 'PUT'})">Gateway</button>
		<button onclick="fetch('/drop', {method: 'POST'})">Dropped</button>`})
	s.mux.HandleFunc("/gateway", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusGatewayTimeout) })
	s.mux.HandleFunc("/drop", func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	v := visitSite(t, s, browser.Options{})
	v.fails(browser.Action{Do: browser.Click, Ref: v.ref("Gateway")}, browser.ErrUnanswered, "504")
	v.fails(browser.Action{Do: browser.Click, Ref: v.ref("Dropped")}, browser.ErrUnanswered, "/drop")
	v.options.NavigationTimeout = 2 * time.Second
	v.reattach()
	v.fails(browser.Action{Do: browser.Click, Ref: v.ref("Script")}, browser.ErrUnanswered, "within 2s")
	v.fails(browser.Action{Do: browser.Click, Ref: v.ref("Form")}, browser.ErrUnanswered, "within 2s")
	v.sees("Form")
}

func TestNavigation(t *testing.T) {
	v := visitSite(t, newSite(t, map[string]string{"/": `First`, "/second": `Second <a href=#part>Part</a>`}), browser.Options{})
	v.do(browser.Action{Do: browser.Goto, URL: v.other + "/second"})
	if !v.on(browser.Click, "Part").Moved {
		t.Error("a new fragment did not count as a move")
	}
	v.do(browser.Action{Do: browser.Back})
	v.do(browser.Action{Do: browser.Back})
	v.sees("First")
	v.do(browser.Action{Do: browser.Forward})
	v.sees("Second")
	if result := v.do(browser.Action{Do: browser.Goto, URL: "/missing"}); result.Status != http.StatusNotFound {
		t.Errorf("got %+v", result)
	}
	closed := httptest.NewServer(nil)
	closed.Close()
	v.fails(browser.Action{Do: browser.Goto, URL: closed.URL}, browser.ErrSiteUnreachable, "REFUSED")
	v.fails(browser.Action{Do: browser.Goto, URL: "file:///nowhere"}, browser.ErrRefused, "only http")
	v.do(browser.Action{Do: browser.Goto, URL: v.url})
	v.sees("First")
}
