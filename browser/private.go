package browser

import (
	"bytes"
	"context"
	"image"
	"image/png"
	"slices"
	"strconv"
	"strings"

	"github.com/legwork/legwork/compressor"
)

// captureHiding takes a screenshot, and says where it shows text to hide. That text may move
// or come meanwhile, so it is looked for both before and after.
func (f *frame) captureHiding(ctx context.Context, hide func(string) bool) (image.Image, []mark, error) {
	before, err := f.privateBoxes(ctx, hide)
	if err != nil {
		return nil, nil, err
	}
	data, err := f.session.protocol.capture(ctx, f)
	if err != nil {
		return nil, nil, err
	}
	after, err := f.privateBoxes(ctx, hide)
	if err != nil {
		return nil, nil, err
	}
	shot, err := png.Decode(bytes.NewReader(data))
	return shot, append(before, after...), err
}

func (f *frame) privateBoxes(ctx context.Context, hide func(string) bool) ([]mark, error) {
	if hide == nil {
		return nil, nil
	}
	page, err := f.session.readPage(ctx, walkOptions{Detail: true, Enough: 1})
	if err != nil {
		return nil, err
	}
	var refs []string
	rest := findPrivate(page.Root, hide, &refs)
	boxes, err := f.boxes(ctx, refs)
	if err == nil && (page.Cut || page.Unread || hide(rest) || len(boxes) < len(refs)) {
		err = refuse("part of the page could not be searched for secrets")
	}
	return boxes, err
}

// findPrivate lists the smallest elements that show text to hide. It returns the edges of
// the node's other text, which may spell something with its neighbours.
func findPrivate(node *compressor.Node, hide func(string) bool, refs *[]string) string {
	const edge = 1000
	var joined strings.Builder
	joined.WriteString(node.Text + node.Value) // A code may lie in a row of fields.
	for _, child := range node.Children {
		joined.WriteString(findPrivate(child, hide, refs))
	}
	text := joined.String()
	if node.Ref == 0 {
		return text
	}
	if slices.Contains(node.States, "filled") || slices.ContainsFunc([]string{text, node.Placeholder, node.Name}, hide) {
		*refs = append(*refs, strconv.Itoa(node.Ref))
		return ""
	}
	if len(text) > 2*edge {
		return text[:edge] + "\n" + text[len(text)-edge:]
	}
	return text
}
