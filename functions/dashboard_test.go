package functions_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/legwork/legwork/agent"
)

// The API's role cannot reach the browser, so the gestures go through the state machine to the step function.
func (d *deployment) dashboard(t *testing.T) {
	held, release := d.holdModel(t, "Place order")
	shop := newShop(t, nil)
	id := d.order(t, shop)
	path := "/v1/tasks/" + id
	d.await(t, "the second step", held)
	d.request(t, http.StatusOK, "POST", path+"/takeover", "")
	release()
	d.awaitStatus(t, id, agent.Waiting)
	idle := func() bool { return !d.awaitStatus(t, id, agent.Waiting).Wait.Busy }
	d.await(t, "the take-over", idle)
	d.request(t, http.StatusOK, "POST", path+"/gestures", `{"gestures": [{"do": "click", "at": [30, 18]}]}`)
	d.await(t, "the click", idle)

	for route, holds := range map[string]string{"/v1/inbox": id, path + "/screen": "iVBORw0KGgo", path + "/steps/2/view": "Place order"} {
		if body := d.request(t, http.StatusOK, "GET", route, ""); !strings.Contains(body, holds) {
			t.Errorf("%s lacks %s: %.200s", route, holds, body)
		}
		d.request(t, http.StatusUnauthorized, "GET", route, "", "authorization", "")
	}
	if page := d.request(t, http.StatusOK, "GET", "/", "", "authorization", ""); !strings.Contains(page, "<body></body>") {
		t.Errorf("a stranger gets more than the empty page: %s", page)
	}
	d.request(t, http.StatusNotFound, "GET", "/workbench/model", "")

	d.request(t, http.StatusOK, "POST", path+"/resume", "")
	if task := d.awaitStatus(t, id, agent.Done); task.Answer != shop.receipt || shop.orders.Load() != 1 {
		t.Errorf("got %+v and %d orders, want the receipt of the person's one order", task, shop.orders.Load())
	}
	d.wantEnded(t, id, succeeded)
}
