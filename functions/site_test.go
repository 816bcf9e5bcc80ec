package functions_test

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
)

const (
	password = "correct-horse-battery"
	modelKey = "key-of-the-scripted-model"
)

// shop takes a login and then an order.
type shop struct {
	*httptest.Server
	cookie, receipt string
	orders          atomic.Int32
}

// newShop's first order goes to holdFirst, if given, and then leaves the form on the screen.
func newShop(t *testing.T, holdFirst func()) *shop {
	s := &shop{cookie: rand.Text(), receipt: rand.Text()}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		session, _ := r.Cookie("session")
		switch {
		case r.PostFormValue("password") == password:
			http.SetCookie(w, &http.Cookie{Name: "session", Value: s.cookie})
			http.Redirect(w, r, "/basket", http.StatusSeeOther)
		case session == nil || session.Value != s.cookie:
			fmt.Fprint(w, `<form method=post action=/login><label>Password <input type=password name=password></label><button>Sign in</button></form>`)
		case r.Method != http.MethodPost:
			fmt.Fprint(w, `<form method=post action=/order><button>Place order</button></form>`)
		case s.orders.Add(1) == 1 && holdFirst != nil:
			holdFirst()
			w.WriteHeader(http.StatusNoContent)
		default:
			fmt.Fprint(w, "<p>Result: ", s.receipt)
		}
	}))
	t.Cleanup(s.Close)
	return s
}

// scriptedModel is an OpenAI-compatible server that orders whenever it sees the form.
type scriptedModel struct {
	*httptest.Server
	revoked atomic.Bool
	// before runs ahead of each reply.
	before atomic.Pointer[func(prompt string)]
}

// newPage serves a page whose result is whatever the test last stored.
func newPage(t *testing.T, first string) (address string, result *atomic.Value) {
	result = new(atomic.Value)
	result.Store(first)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<p>Result: ", result.Load()) }))
	t.Cleanup(server.Close)
	return server.URL, result
}

func newScriptedModel(t *testing.T) *scriptedModel {
	m := &scriptedModel{}
	m.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if m.revoked.Load() || r.Header.Get("Authorization") != "Bearer "+modelKey {
			http.Error(w, `{"error": {"message": "Incorrect key"}}`, http.StatusUnauthorized)
			return
		}
		var request struct{ Messages []struct{ Content any } }
		if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
			t.Error(err)
			return
		}
		// A task that seems stuck adds a picture, which makes the content a list.
		prompt := fmt.Sprint(request.Messages[len(request.Messages)-1].Content)
		if before := m.before.Load(); before != nil {
			(*before)(prompt)
		}
		if strings.Contains(prompt, password) {
			t.Errorf("the model saw the password:\n%s", prompt)
		}
		// A task reads the actions, and a conversation the task.
		fmt.Fprintf(w, `{"choices": [{"finish_reason": "stop", "message": {"content": %q}}], "usage": {"prompt_tokens": 100, "completion_tokens": 10}}`,
			`{"account": "", "task": "Read the result", "actions": [`+actionsFor(prompt)+`]}`)
	}))
	t.Cleanup(m.Close)
	return m
}

func actionsFor(prompt string) string {
	for _, rule := range []struct{ page, actions string }{
		{`Result: (\w+)`, `{"do": "done", "answer": "$1"}`},
		{`(?s)\[(\d+) \w+: Password.*\[(\d+) button: Sign in`, `{"do": "fill", "ref": "$1", "text": "{{PASSWORD}}"}, {"do": "click", "ref": "$2"}`},
		{`\[(\d+) button: Place order`, `{"do": "click", "ref": "$1"}`},
	} {
		page := regexp.MustCompile(rule.page)
		if match := page.FindStringSubmatchIndex(prompt); match != nil {
			return string(page.ExpandString(nil, rule.actions, prompt, match))
		}
	}
	return fmt.Sprintf(`{"do": "fail", "reason": %q}`, "no rule fits "+prompt)
}
