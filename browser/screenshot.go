package browser

import (
	"bytes"
	"context"
	"image"
	"image/png"
)

// maxPicture is the longest side that Chromium draws in one piece.
const maxPicture = 16384

// ScreenshotOptions choose what a screenshot shows, by default the viewport. A side is cut at 16,384 pixels.
type ScreenshotOptions struct {
	// Full takes the whole page.
	Full bool
	// Of takes one element, which it scrolls into view.
	Of Locator
	// Clip takes an area, measured from the page's corner.
	Clip Rect
	// Mark draws a red box around each of these refs, labelled with the ref as it is spelt here. The page is not touched.
	Mark []string
}

// Screenshot returns a PNG of the current tab.
func (s *Session) Screenshot(ctx context.Context, options ScreenshotOptions) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, prepareTimeout)
	defer cancel()
	var element Element
	var err error
	if options.Of != (Locator{}) {
		if err = s.Query(ctx, options.Of, "(el) => el.scrollIntoViewIfNeeded()", nil); err == nil {
			element, err = s.Inspect(ctx, options.Of)
		}
		if err != nil {
			return nil, err
		}
		if !element.Visible {
			return nil, refuse("the %s is not visible", element.Tag)
		}
	}
	top, err := s.topFrame(ctx)
	if err != nil {
		return nil, err
	}
	screen, page, err := top.layout(ctx)
	if err != nil {
		return nil, err
	}
	shown := screen
	switch box := element.Box; {
	case element.Visible:
		shown = Rect{box.X + screen.X, box.Y + screen.Y, box.Width, box.Height}
	case options.Clip != Rect{}:
		shown = options.Clip
	case options.Full:
		shown = page
	}
	if !(shown.Width >= 1 && shown.Height >= 1) {
		return nil, refuse("a screenshot must be at least one pixel wide and high")
	}
	shown.Width, shown.Height = min(shown.Width, maxPicture), min(shown.Height, maxPicture)
	beyond := shown.X < screen.X || shown.Y < screen.Y || shown.X+shown.Width > screen.X+screen.Width || shown.Y+shown.Height > screen.Y+screen.Height
	boxes, err := top.boxes(ctx, options.Mark)
	if err != nil {
		return nil, err
	}
	picture, err := top.link.render(ctx, "Page.captureScreenshot", args{
		"captureBeyondViewport": beyond, "clip": args{"x": shown.X, "y": shown.Y, "width": shown.Width, "height": shown.Height, "scale": 1},
	})
	if err != nil || len(boxes) == 0 {
		return picture, err
	}
	return drawMarks(picture, Rect{shown.X - screen.X, shown.Y - screen.Y, shown.Width, shown.Height}, boxes)
}

// PDF prints the current tab on A4 paper.
func (s *Session) PDF(ctx context.Context) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, prepareTimeout)
	defer cancel()
	t, err := s.currentTab(ctx)
	if err != nil {
		return nil, err
	}
	return t.link.render(ctx, "Page.printToPDF", args{"paperWidth": 8.27, "paperHeight": 11.7})
}

func (devTools) capture(ctx context.Context, top *frame) ([]byte, error) {
	return top.link.render(ctx, "Page.captureScreenshot", args{"optimizeForSpeed": true})
}

func (l *link) render(ctx context.Context, method string, params args) ([]byte, error) {
	var file struct {
		Data []byte `json:"data"`
	}
	err := l.send(method, params).wait(ctx, &file)
	return file.Data, err
}

// layout returns the viewport's place on the page, and the whole page.
func (f *frame) layout(ctx context.Context) (screen, page Rect, err error) {
	var metrics struct {
		Screen struct {
			X      float64 `json:"pageX"`
			Y      float64 `json:"pageY"`
			Width  float64 `json:"clientWidth"`
			Height float64 `json:"clientHeight"`
		} `json:"cssLayoutViewport"`
		Page struct {
			Width  float64 `json:"width"`
			Height float64 `json:"height"`
		} `json:"cssContentSize"`
	}
	err = f.link.send("Page.getLayoutMetrics", nil).wait(ctx, &metrics)
	return Rect(metrics.Screen), Rect{Width: metrics.Page.Width, Height: metrics.Page.Height}, err
}

func encode(canvas image.Image) ([]byte, error) {
	var file bytes.Buffer
	err := (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&file, canvas)
	return file.Bytes(), err
}
