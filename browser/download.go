package browser

import (
	"context"
	"encoding/base64"
	"fmt"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/chromedp/cdproto/target"
)

const maxDownloads = 200

// Download is a file that the browser saved, or is saving, on its own disk.
type Download struct {
	ID string `json:"id"`
	// Name is the site's suggestion. It is no safe path.
	Name string `json:"name"`
	Size int64  `json:"size"`
	Done bool   `json:"done"`
}

func (d Download) running() bool { return !d.Done }

// downloadPath is a context's folder on the browser's machine, or a file in it. A remote machine is taken to be a Unix.
func (b *Browser) downloadPath(contextID, file string) string {
	folder := "legwork-downloads-" + url.PathEscape(contextID)
	if runtime.GOOS == "windows" && isLoopback(b.endpoint.Hostname()) {
		return filepath.Join(os.TempDir(), folder, file)
	}
	return path.Join("/tmp", folder, file)
}

type downloadEvent struct {
	ID       string  `json:"guid"`
	FrameID  string  `json:"frameId"`
	Name     string  `json:"suggestedFilename"`
	State    string  `json:"state"`
	Received float64 `json:"receivedBytes"`
}

func (s *Session) downloadBegan(_ *link, event downloadEvent) {
	if !s.frameIDs[event.FrameID] {
		return
	}
	if len(s.downloads) >= maxDownloads {
		s.cancelDownload(event.ID, fmt.Sprintf("there are %d already", maxDownloads))
		return
	}
	s.downloads = append(s.downloads, Download{ID: event.ID, Name: clip(event.Name, 200)})
	if a := s.activity; a != nil {
		a.downloaded, a.popup = true, false
	}
}

func (s *Session) downloadProgressed(_ *link, event downloadEvent) {
	i := slices.IndexFunc(s.downloads, func(d Download) bool { return d.ID == event.ID && d.running() })
	if i < 0 {
		return
	}
	d := &s.downloads[i]
	d.Size = int64(event.Received)
	switch {
	case event.State == "completed":
		d.Done = true
		s.note("Downloaded %q (%d bytes).", d.Name, d.Size)
	case event.State == "canceled":
		s.note("The download of %q failed.", d.Name)
		s.downloads = slices.Delete(s.downloads, i, i+1)
	case d.Size > maxFileBytes:
		s.cancelDownload(d.ID, fmt.Sprintf("it is larger than %d MB", maxFileBytes>>20))
	}
}

func (s *Session) cancelDownload(id, reason string) {
	s.browser.conn.send("", "Browser.cancelDownload", args{"guid": id, "browserContextId": s.context})
	s.note("A download was stopped, since %s.", reason)
}

// Downloads lists the session's downloads, oldest first.
func (s *Session) Downloads() []Download {
	return locked(s, func() []Download { return slices.Clone(s.downloads) })
}

// ReadDownload returns the content of a finished download. It reads through a blank
// tab that no site can reach, so it works on a browser with another disk.
func (s *Session) ReadDownload(ctx context.Context, id string) ([]byte, error) {
	downloads := s.Downloads()
	i := slices.IndexFunc(downloads, func(d Download) bool { return d.ID == id && d.Done })
	if i < 0 {
		return nil, fmt.Errorf("there is no finished download %q", clip(id, 40))
	}
	if downloads[i].Size > maxFileBytes {
		return nil, fmt.Errorf("%q is larger than the limit of %d MB", downloads[i].Name, maxFileBytes>>20)
	}
	b := s.browser
	helper, err := b.createContext(ctx, args{"disposeOnDetach": true})
	if err != nil {
		return nil, err
	}
	defer b.conn.send("", "Target.disposeBrowserContext", args{"browserContextId": helper})
	targetID, err := b.createTarget(ctx, helper)
	if err != nil {
		return nil, err
	}
	var attached struct {
		Session target.SessionID `json:"sessionId"`
	}
	if err := b.call(ctx, "Target.attachToTarget", args{"targetId": targetID, "flatten": true}, &attached); err != nil {
		return nil, err
	}
	content, err := readFile(ctx, &link{conn: b.conn, id: attached.Session}, b.downloadPath(s.context, path.Base(id)))
	if err != nil {
		return nil, fmt.Errorf("read %q from the browser: %w", downloads[i].Name, err)
	}
	return content, nil
}

func readFile(ctx context.Context, blank *link, file string) ([]byte, error) {
	input, err := evaluated(ctx, blank.send("Runtime.evaluate", args{"expression": `Object.assign(document.createElement('input'), {type: 'file'})`}))
	if err != nil {
		return nil, err
	}
	if err := blank.send("DOM.setFileInputFiles", args{"objectId": input.Result.Object, "files": []string{file}}).wait(ctx, nil); err != nil {
		return nil, err
	}
	read, err := evaluated(ctx, blank.send("Runtime.callFunctionOn", args{
		"objectId": input.Result.Object, "awaitPromise": true, "returnByValue": true,
		"functionDeclaration": `function () { return new Promise((done, fail) => {
			const reader = new FileReader();
			reader.onload = () => done(reader.result.split(',')[1] ?? '');
			reader.onerror = () => fail(reader.error);
			reader.readAsDataURL(this.files[0]);
		}) }`,
	}))
	if err != nil {
		return nil, err
	}
	encoded, _ := read.Result.Value.(string)
	return base64.StdEncoding.DecodeString(encoded)
}
