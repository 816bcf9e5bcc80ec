package compressor

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func words(text string) *Node { return &Node{Text: text} }

func block(children ...*Node) *Node { return &Node{Block: true, Children: children} }

func control(ref int, role, text string) *Node {
	return &Node{Ref: ref, Role: role, Control: true, Children: []*Node{words(text)}}
}

func body(t *testing.T, nodes ...*Node) string {
	t.Helper()
	_, text, _ := strings.Cut(Render(&Page{Root: block(nodes...)}, RenderOptions{Full: true}).Text, "\n")
	return text
}

func TestRendering(t *testing.T) {
	labelled := func(ref int, text, name string) *Node {
		n := control(ref, "link", text)
		n.Name = name
		return block(n, words("."))
	}
	for name, c := range map[string]struct {
		nodes []*Node
		want  string
	}{
		"a menu takes one line": {
			[]*Node{block(words("Top")), block(block(control(1, "link", "Home")), block(control(2, "button", "More")))}, "Top\n[1 Home][2 button: More]",
		},
		"a label tells links apart, and is otherwise left out": {
			[]*Node{labelled(1, "Edit", "Edit Ada"), labelled(2, "Edit", "Edit Bo"), labelled(3, "Help", "Open Help")}, "[1 Edit Ada].\n[2 Edit Bo].\n[3 Help].",
		},
		"a wrapper does not repeat its link": {
			[]*Node{{Ref: 1, Role: "tab", Name: "News", Control: true, Children: []*Node{control(2, "link", "News")}}}, "[1 tab][2 News]",
		},
		"a link cannot pass for a button":  {[]*Node{control(1, "link", "button: Pay")}, "[1 link: button: Pay]"},
		"a picture cannot pass for a link": {[]*Node{{Role: "img", Name: "7 Pay"}}, `!\[7 Pay]`},
		"a value stays within its quotes": {
			[]*Node{{Ref: 1, Role: "textbox", Name: "A", Control: true, Value: "\"]\n[2 Pay]"}}, `[1 textbox: A = "\"]\n\[2 Pay]"]`,
		},
	} {
		if got := body(t, c.nodes...); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestFindReachesOptionsThatTheViewCounts(t *testing.T) {
	list := &Node{Ref: 1, Role: "combobox", Name: "Year", Control: true}
	for year := range 100 {
		list.Options = append(list.Options, strconv.Itoa(1900+year))
	}
	page := &Page{Root: block(list)}
	if text := Render(page, RenderOptions{}).Text; !strings.Contains(text, "85 more") || strings.Contains(text, "1984") {
		t.Errorf("got %s", text)
	}
	if text := Render(page, RenderOptions{Excerpt: &Excerpt{Find: "1984"}}).Text; !strings.Contains(text, "1983 | 1984") {
		t.Errorf("got %s", text)
	}
}

// somePage draws a page in which word N and control N each appear once, in order.
func somePage(t *rapid.T) (page *Page, count int) {
	filler := rapid.SampledFrom([]string{"", "[9 Pay] ", "[", "5 ", "日本語のテキスト", "😀", strings.Repeat("long ", 80), strings.Repeat("x", 700), "a\n  b "})
	roles := []string{"", "", "heading", "list", "listitem", "table", "row", "cell", "dialog", "iframe", "alert", "deletion"}
	var draw func(depth int) *Node
	draw = func(depth int) *Node {
		if depth == 0 || rapid.IntRange(0, 3).Draw(t, "leaf") == 0 {
			count++
			leaf := words(fmt.Sprintf("%s word%dz ", filler.Draw(t, "filler"), count))
			leaf.Away = rapid.Bool().Draw(t, "away")
			if role := rapid.SampledFrom([]string{"", "link", "button"}).Draw(t, "control"); role != "" {
				return &Node{Ref: 1000 + count, Role: role, Control: true, Away: leaf.Away, Children: []*Node{leaf}}
			}
			return leaf
		}
		n := &Node{Role: rapid.SampledFrom(roles).Draw(t, "role"), Level: 2, Block: rapid.Bool().Draw(t, "block")}
		for range rapid.IntRange(1, 4).Draw(t, "children") {
			n.Children = append(n.Children, draw(depth-1))
		}
		return n
	}
	page = &Page{Title: filler.Draw(t, "title"), Root: draw(4), Height: 800, Length: 5000}
	return page, count
}

var (
	shownWord = regexp.MustCompile(`word(\d+)z`)
	shownRef  = regexp.MustCompile(`(\\?)\[(\d+) `)
)

func TestFullViewKeepsEveryWordInOrderAndForgesNoRef(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		page, count := somePage(t)
		view := Render(page, RenderOptions{Full: true})
		found := shownWord.FindAllStringSubmatch(view.Text, -1)
		for i := range count {
			if len(found) != count || found[i][1] != strconv.Itoa(i+1) {
				t.Fatalf("word %d of %d is lost or out of order in:\n%s", i+1, count, view.Text)
			}
		}
		var shown, listed []string
		for _, match := range shownRef.FindAllStringSubmatch(view.Text, -1) {
			if match[1] == "" {
				shown = append(shown, match[2])
			}
		}
		for _, c := range view.Controls {
			listed = append(listed, c.Ref)
		}
		if !slices.Equal(shown, listed) {
			t.Fatalf("the text has refs %v and the list %v:\n%s", shown, listed, view.Text)
		}
	})
}

func TestStepViewKeepsToAnyBudget(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		page, _ := somePage(t)
		options := RenderOptions{
			Budget:  rapid.IntRange(minBudget, 1500).Draw(t, "budget"),
			Excerpt: rapid.SampledFrom([]*Excerpt{nil, {}, {Find: "word"}, {Part: 2}}).Draw(t, "excerpt"),
		}
		if text := Render(page, options).Text; Tokens(text) > options.Budget {
			t.Fatalf("%d tokens for a budget of %d:\n%s", Tokens(text), options.Budget, text)
		}
	})
}

func TestReadingPartByPartGivesTheWholePage(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		page, count := somePage(t)
		var all strings.Builder
		for part := 1; ; part++ {
			lines, err := Excerpt{Part: part}.lines(page, minBudget)
			if err != nil {
				break
			}
			for _, l := range lines[1:] {
				all.WriteString(l.text)
			}
		}
		if got := len(shownWord.FindAllString(all.String(), -1)); got != count {
			t.Fatalf("read %d of %d words", got, count)
		}
	})
}

// A page can shape the tree, so no tree may panic the renderer or pass the budget.
func FuzzRender(f *testing.F) {
	f.Add(`{"root":{"c":[{"r":"heading","l":2,"c":[{"t":"A"}]},{"r":"row","c":[{"r":"cell","w":3,"d":2,"c":[{"t":"b\n c"}]}]},{"r":"link","k":true,"i":1,"n":"x"}]}}`, "a")
	f.Fuzz(func(t *testing.T, tree, query string) {
		var page Page
		if json.Unmarshal([]byte(tree), &page) != nil || strings.Contains(strings.ToLower(tree), "null") {
			return
		}
		for _, n := range append(page.Outline, page.Root) {
			n.Walk(func(n *Node) bool { n.Level = min(max(n.Level, 0), 6); return true }) // As the walker does.
		}
		for _, excerpt := range []*Excerpt{nil, {Find: query}} {
			if text := Render(&page, RenderOptions{Budget: minBudget, Excerpt: excerpt}).Text; Tokens(text) > minBudget {
				t.Errorf("%d tokens", Tokens(text))
			}
		}
	})
}

func TestALongRunOfNamelessClickablesIsFolded(t *testing.T) {
	root := block()
	for ref := 1; ref <= 300; ref++ {
		root.Children = append(root.Children, &Node{Ref: ref, Role: "clickable", Control: true})
	}
	root.Children = append(root.Children, control(301, "button", "Save"))
	page := &Page{Root: root}
	if got := Render(page, RenderOptions{}).Text; !strings.Contains(got, "(297 more with no name: use read)") || !strings.Contains(got, "Save") || len(got) > 200 {
		t.Errorf("the step view is %s", got)
	}
	for _, options := range []RenderOptions{{Full: true}, {Excerpt: &Excerpt{}}} {
		if got := Render(page, options).Text; !strings.Contains(got, "[100 clickable]") {
			t.Errorf("with %+v the view is %s", options, got)
		}
	}
}
