package compressor_test

import (
	"encoding/json"
	"fmt"
	"log"

	"github.com/legwork/legwork/compressor"
)

// Any browser driver can feed the package. Have the page evaluate
//
//	"(" + compressor.Script() + ").call('walk', 1, {enough: 0, detail: false})"
//
// and await it. The answer is the next free ref, a space, and the JSON of a Page.
func ExampleRender() {
	walked := `{"url": "https://example.com/", "title": "Tea", "root": {"c": [
		{"r": "heading", "l": 1, "b": true, "c": [{"t": "Green tea"}]},
		{"r": "button", "k": true, "i": 1, "c": [{"t": "Buy"}]}]}}`
	var page compressor.Page
	if err := json.Unmarshal([]byte(walked), &page); err != nil {
		log.Fatal(err)
	}
	fmt.Println(compressor.Render(&page, compressor.RenderOptions{Full: true}).Text)
	// Output:
	// Tea <https://example.com/>
	// # Green tea
	// [1 button: Buy]
}
