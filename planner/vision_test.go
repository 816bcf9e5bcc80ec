package planner

import (
	"encoding/json"
	"math"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/legwork/legwork/browser"
)

var wide = &browser.Picture{Width: 1280, Height: 720, ScreenWidth: 1920, ScreenHeight: 1080, Pointer: []float64{100, 100}}

func TestGesturesBecomeActions(t *testing.T) {
	for gesture, want := range map[string]string{
		`"left_click"`:                                    `{"do":"click","at":[100,100]}`,
		`"right_click","coordinate":[101,51]`:             `{"do":"rightclick","at":[152.25,77.25]}`,
		`"middle_click","coordinate":"[1280, 720]"`:       `{"do":"middleclick","at":[1919.25,1079.25]}`,
		`"double_click","coordinate":"{\"x\":0,\"y\":0}"`: `{"do":"doubleclick","at":[0.75,0.75]}`,
		`"mouse_move","coordinate":[69,69]`:               `{"do":"click","at":[100,100]}`,
		`"mouse_move","coordinate":[70,66]`:               `{"do":"hover","at":[105.75,99.75]}`,
		`"left_click_drag","coordinate":[0,0]`:            `{"do":"drag","at":[100,100],"end":[0.75,0.75]}`,
		`"key","text":"PAGE_DOWN"`:                        `{"do":"scroll","direction":"down"}`,
		`"key","text":"ctrl+a"`:                           `{"do":"press","key":"ctrl+a"}`,
		`"scroll_left","coordinate":null`:                 `{"do":"scroll","direction":"left"}`,
		`"switch_tab","text":"2"`:                         `{"do":"tab","tab":2}`,
		`"cursor_position"`:                               `{"do":"look"}`,
		`"failure","text":"No stock"`:                     `{"do":"fail","reason":"No stock"}`,
		`"type"`:                                          `needs "text"`,
		`"mouse_move"`:                                    `needs "coordinate"`,
		`"left_click","coordinate":[1]`:                   `two numbers`,
		`"left_click","coordinate":[1500,10]`:             `outside the screenshot`,
		`"wave"`:                                          `not one of`,
	} {
		plan, err := vision{jitter: DefaultJitter}.read(`{"actions":[{"action":`+gesture+`}]}`, wide)
		got, _ := json.Marshal(plan.Actions)
		if err != nil {
			got = []byte(err.Error())
		}
		if !strings.Contains(string(got), want) {
			t.Errorf("%s gave %s, want %s", gesture, got, want)
		}
	}
}

func TestAMoveBesideAClickIsNoSecondClick(t *testing.T) {
	const move, click = `{"action":"mouse_move","coordinate":[66,66]}`, `{"action":"left_click","coordinate":[66,66]}`
	for batch, want := range map[string]string{
		click + "," + move: "click hover ", move + "," + click: "hover click ", move + "," + move + "," + move: "hover hover click ",
		move + `,{"action":"left_click_drag","coordinate":[9,9]}`: "hover drag ",
	} {
		plan, err := vision{jitter: DefaultJitter}.read(`{"actions":[`+batch+`]}`, wide)
		got := ""
		for _, action := range plan.Actions {
			got += string(action.Do) + " "
		}
		if err != nil || got != want {
			t.Errorf("%s gave %s(%v)", batch, got, err)
		}
	}
}

func TestAPixelComesBackAsItself(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		width := rapid.Float64Range(100, 8000).Draw(t, "width")
		picture := browser.Picture{Width: int(min(math.Round(width), 1280)), Height: 1, ScreenWidth: width, ScreenHeight: 1}
		x := rapid.IntRange(0, picture.Width-1).Draw(t, "x")
		if at := picture.ToScreen(float64(x), 0); at[0] >= width || picture.FromScreen(at[0], at[1]).X != x {
			t.Fatalf("pixel %d is at %v", x, at)
		}
	})
}

func FuzzVisionReply(f *testing.F) {
	f.Add(`{"actions":[{"action":"mouse_move","coordinate":"{\"x\":1,\"y\":2}"},{"action":"left_click_drag","coordinate":[3,4]}]}`)
	f.Fuzz(func(t *testing.T, reply string) {
		plan, _ := vision{}.read(reply, wide)
		for _, action := range plan.Actions {
			if at := action.At; at != nil && (len(at) != 2 || at[0] < 0 || at[0] >= wide.ScreenWidth || at[1] < 0 || at[1] >= wide.ScreenHeight) {
				t.Fatalf("%+v is off the screen", action)
			}
		}
	})
}
