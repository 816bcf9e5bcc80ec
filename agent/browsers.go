package agent

import (
	"context"
	"net/http"

	"github.com/legwork/legwork/browser"
)

// Browsers provides tasks with a browser. If its connections need headers, it also has the
// method Header(ctx context.Context, endpoint string) (http.Header, error). If its endpoints are
// WebDriver's, it says so by the method UsesWebDriver() bool, for [Worker.Admit]. If no task can
// reach another's tabs, it has the method ServesOneTask().
type Browsers interface {
	// Endpoint returns what [browser.Connect] takes for the task's browser, which it starts if need be.
	Endpoint(ctx context.Context, task *Task) (string, error)
	// Release frees what the task holds in its browser. It may be called more than once.
	Release(ctx context.Context, task *Task) error
}

// Connect opens a connection to a task's browser, as a step does.
func (w *Worker) Connect(ctx context.Context, task *Task) (*browser.Browser, error) {
	endpoint, err := w.Browsers.Endpoint(ctx, task)
	if err != nil {
		return nil, err
	}
	signer, signs := w.Browsers.(interface {
		Header(ctx context.Context, endpoint string) (http.Header, error)
	})
	if !signs {
		return browser.Connect(ctx, endpoint)
	}
	header, err := signer.Header(ctx, endpoint)
	if err != nil {
		return nil, err
	}
	return browser.Connect(ctx, endpoint, header)
}

// CloseTabs closes what a task has open in the browser at a CDP endpoint.
func CloseTabs(ctx context.Context, endpoint string, task *Task) error {
	if task.State.Session == nil {
		return nil
	}
	connected, err := browser.Connect(ctx, endpoint)
	if err != nil {
		return err
	}
	defer connected.Close()
	return connected.Dispose(ctx, task.State.Session.Context)
}

// RemoteBrowser gives every task the browser at one CDP endpoint.
func RemoteBrowser(endpoint string) Browsers { return remoteBrowser(endpoint) }

type remoteBrowser string

func (r remoteBrowser) Endpoint(context.Context, *Task) (string, error) { return string(r), nil }

func (r remoteBrowser) Release(ctx context.Context, task *Task) error {
	return CloseTabs(ctx, string(r), task)
}
