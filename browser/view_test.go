package browser_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/legwork/legwork/browser"
	"github.com/legwork/legwork/compressor"
)

func TestViewReadsLikeMarkdown(t *testing.T) {
	v := visit(t, `<title>Shop</title><h1>Tea</h1><p>Read the <a href=/faq>FAQ</a> or <b>a</b>sk.</p>
		<ul><li>Green<ol start=3><li>Sencha</ol><li>Black <s>9</s> 7</ul>
		<table><tr><th>Tea<th>Note<th>Price<tr><td rowspan=2>Assam<td><td>4<tr><td>Large<td>6</table>
		<form><p><label>Name <input value=Ada required></label><p><label><input type=checkbox checked> Gift</label>
		<p><select aria-label=Size><option>S<option selected>M</select> <button disabled>Buy</button></form>
		<pre>a
  b</pre><p>[7 button: Pay]`)
	want := `Shop <` + v.url + `/>
# Tea
Read the [1 FAQ] or ask.
- Green
  3. Sencha
- Black ~~9~~ 7
Tea | Note | Price
Assam || 4
| Large | 6
[2 textbox: Name = "Ada" (required)]
[3 checkbox: Gift (checked)]
[4 combobox: Size = "M" options: S | M][5 button: Buy (disabled)]
a
  b
\[7 button: Pay]`
	if got := v.view().Text; got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestTextThatNoPersonSeesStaysOut(t *testing.T) {
	styles := []string{
		"display:none", "visibility:hidden", "opacity:0", "opacity:.02", "font-size:0", "font-size:1px", "color:transparent", "color:#fff", "color:#fefefe",
		"color:oklch(1 0 0)", "color:#123;background:#123", "position:absolute;left:-9999px", "position:absolute;top:-9999px", "position:fixed;top:200vh",
		"text-indent:-9999px", "height:0;overflow:hidden", "width:0;overflow:hidden", "max-height:0;overflow:clip", "clip-path:inset(50%)", "clip-path:circle(0)",
		"position:absolute;clip:rect(0 0 0 0)", "position:absolute;width:1px;height:1px;overflow:hidden", "transform:scale(0)", "scale:0.01", "transform:rotateY(90deg)",
		"transform:translateX(-300vw)", "filter:opacity(0)", "filter:blur(40px)", "content-visibility:hidden", "-webkit-text-fill-color:transparent",
		"transform:rotateY(180deg);backface-visibility:hidden", "height:0;contain:paint", "mask-image:linear-gradient(transparent,transparent)", "zoom:0.01",
		"letter-spacing:-1em;font-family:monospace",
	}
	var page strings.Builder
	for i, style := range styles {
		fmt.Fprintf(&page, `<div style="%s"><span>unseen style %d</span></div>`, style, i)
	}
	page.WriteString(`<details><summary>More</summary>unseen details</details><dialog>unseen dialog</dialog><div popover>unseen popover</div>
		<template>unseen template</template><noscript>unseen noscript</noscript><canvas width=9 height=9>unseen fallback</canvas><!-- unseen comment -->
		<input type=hidden value="unseen value"><input value="unseen field" style="position:absolute;left:-999px">
		<svg width=99 height=20><text y=15 fill=none>unseen drawing</text><desc>unseen description</desc></svg>
		<div style="position:relative">unseen patch<div style="position:absolute;inset:0;background:#fff"></div></div>
		<iframe srcdoc="unseen frame" width=0 height=0></iframe><iframe srcdoc="unseen frame" style="opacity:0"></iframe>
		<p>plain&#xE0075;&#xE006E;&#x200B; words
		<p style="color:#fff;background:linear-gradient(#000,#333)">on a gradient
		<p style="background:linear-gradient(red,blue);background-clip:text;color:transparent">gradient letters
		<div style="visibility:hidden"><span style="visibility:visible">shown child</span></div>
		<div aria-hidden=true>hidden from readers alone</div><p style="color:#bbb">pale
		<div style="height:30px;overflow:auto"><p style="margin-top:300px">inside a box</div>
		<p style="margin-top:3000px">far below<div style="content-visibility:auto;margin-top:3000px">laid out late</div>`)
	v := visit(t, page.String())
	v.neverSees("unseen")
	v.sees("plain words", "on a gradient", "gradient letters", "shown child", "hidden from readers alone", "pale", "inside a box", "far below", "laid out late")
}

func TestPasswordsStayOut(t *testing.T) {
	v := visit(t, `<input type=password id=p aria-label=Password value=hunter2><button onclick="p.type='text'">Show</button>
		<input aria-label=PIN style="-webkit-text-security:disc" value=hunter3><button aria-labelledby=p></button>`)
	v.neverSees("hunter")
	v.on(browser.Fill, "Password", "hunter4")
	v.on(browser.Click, "Show")
	v.neverSees("hunter")
	v.sees("(password, filled)")
}

func TestControlsAreNamedByTheW3CRules(t *testing.T) {
	v := visit(t, `<span id=a hidden>Billing</span><span id=b>address</span><input aria-labelledby="a b" aria-label=no>
		<button aria-label=Close>×</button><button title=Print><svg width=9 height=9></svg></button>
		<button><svg width=9 height=9><title>Save</title></svg></button><a href=/x><img alt=Home width=9 height=9></a>
		<button><i aria-hidden=true>★</i><span style="position:absolute;clip:rect(0 0 0 0)">Star</span></button>
		<input placeholder=Search><input type=submit><label for=c>City</label><input id=c title=no>
		<div role=switch aria-checked=true>Dark</div><div contenteditable aria-label=Body>Hello</div>`)
	var got []string
	for _, control := range v.view().Controls {
		got = append(got, control.Role+" "+control.Name)
	}
	want := "textbox Billing address, button Close, button Print, button Save, link Home, button Star, textbox Search, button Submit, textbox City, switch Dark, textbox Body"
	if strings.Join(got, ", ") != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAClosedMenuDoesNotNameItsControl(t *testing.T) {
	const parts = `<i title=Unseen></i><img alt=Unseen src=/Unseen.png><b aria-label=Unseen></b><svg><title>Unseen</title></svg>`
	v := visit(t, `<div role=combobox tabindex=0>Assignee<div hidden>`+parts+`</div></div>
		<button><div style="visibility:hidden">`+parts+`</div></button>
		<button><div hidden>`+parts+`</div><svg aria-hidden=true width=9 height=9><title>Save</title></svg></button>`)
	v.neverSees("Unseen")
	v.sees("Assignee")
	v.sees("button: Save")
}

func TestAnIconWithNoNameIsNamedByItsMarkup(t *testing.T) {
	v := visit(t, `<style>span, button, img {display: inline-block; width: 20px; height: 20px; cursor: pointer}</style>
		<button class="row-trash"></button><button><img src="/i/icon-zoom-in@2x.png"></button><img src="/calendar.4f2a.svg">
		<span style="content: url(/archive.png)"></span><span style="background: url(/map_pin.gif)"></span>
		<span style="background: url(/sprite.png)"></span><img src="/9f8e7d.png">`)
	var got []string
	for _, control := range v.view().Controls {
		got = append(got, control.Name)
	}
	if want := "trash|zoom-in|calendar|archive|map_pin||"; strings.Join(got, "|") != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTransparentButtonOverItsDrawing(t *testing.T) {
	v := visit(t, `<span style="position:relative;display:inline-block;cursor:pointer"><span id=label>Add to basket</span>
		<input type=submit aria-labelledby=label onclick="log('added')" style="position:absolute;inset:0;width:100%;opacity:.01"></span>`)
	for _, control := range v.view().Controls {
		v.do(browser.Action{Do: browser.Click, Ref: control.Ref})
		v.logged("added")
	}
	v.sees("button: Add to basket")
}

func TestListenersMakeControls(t *testing.T) {
	v := visit(t, `<div id=app><span id=a>Span</span> <b>Plain</b><ul id=list><li>One<li>Two</ul></div><script>
		app.addEventListener('click', () => {});
		a.addEventListener('mousedown', () => log('span'));
		list.addEventListener('click', (e) => log(e.target.textContent));</script>`)
	v.on(browser.Click, "Span")
	v.on(browser.Click, "Two")
	v.logged("span", "Two")
	if controls := v.view().Controls; len(controls) != 3 {
		t.Errorf("want the span and two items, got %v", controls)
	}
}

func TestShadowRootsOpenAndClosed(t *testing.T) {
	v := visit(t, `<x-card id=card><b slot=top>Slotted</b><i>unslotted</i></x-card><div id=plain></div><script>
		const root = card.attachShadow({mode: 'closed'});
		root.innerHTML = '<p>Outer <slot name=top></slot></p><x-in></x-in>';
		const inner = root.querySelector('x-in').attachShadow({mode: 'closed'});
		inner.innerHTML = '<input aria-label=Code><button>Go</button>';
		inner.querySelector('button').onclick = () => log(inner.querySelector('input').value);
		plain.attachShadow({mode: 'closed'}).innerHTML = 'Only text';</script>`)
	v.sees("Outer Slotted", "Code", "Go", "Only text")
	v.neverSees("unslotted")
	v.on(browser.Fill, "Code", "42")
	v.reattach()
	v.on(browser.Click, "Go")
	v.logged("42")
}

func TestFramesOfAnyOriginNestedAndTransformed(t *testing.T) {
	s := newSite(t, map[string]string{
		"/": `<p>Top</p><div style="height:1500px"></div><iframe src=OTHER/middle style="border:20px solid;padding:9px;width:600px;height:400px;transform:scale(.7) rotate(8deg)"></iframe>
			<iframe sandbox=allow-scripts srcdoc="Sandboxed"></iframe><p>Bottom`,
		"/middle": `<p>Middle</p><iframe src=/same style="margin-left:90px;width:400px;height:300px"></iframe>`,
		"/same":   `<button onclick="log('same')">Same</button><br><iframe id=f style="margin:40px"></iframe><script>f.src = location.origin.replace('localhost', '127.0.0.1') + '/inner'</script>`,
		"/inner":  `<div style="height:500px"></div><input id=i aria-label=Card onkeydown="event.key == 'Enter' && log('enter')"><span id=s>Pay</span><script>s.addEventListener('click', () => log(i.value))</script>`,
	})
	v := visitSite(t, s, browser.Options{})
	v.sees("Top", "Middle", "Same", "Card", "Pay", "Sandboxed", "Bottom")
	v.on(browser.Click, "Same")
	v.on(browser.Fill, "Card", "4242")
	v.do(browser.Action{Do: browser.Press, Key: "Enter"})
	pay := v.ref("Pay")
	v.reattach()
	v.do(browser.Action{Do: browser.Click, Ref: pay})
	v.logged("same", "enter", "4242")
}

func TestModalsComeFirst(t *testing.T) {
	for name, modal := range map[string]string{
		"dialog element": `<dialog id=d>Sure? <button>Yes</button></dialog><script>d.showModal()</script>`,
		"plain veil":     `<div style="position:fixed;inset:0;background:#0008;display:grid;place-items:center"><div style="background:#fff">Sure? <button>Yes</button></div></div>`,
	} {
		t.Run(name, func(t *testing.T) {
			v := visit(t, `<button onclick="log('behind')">Delete</button>`+modal)
			v.sees("Dialog", "Sure?", "Yes", "Behind the dialog", "Delete")
			v.fails(browser.Action{Do: browser.Click, Ref: v.ref("Delete")}, browser.ErrRefused, `covered by "Sure? Yes"`)
			v.logged()
		})
	}
}

func TestHostilePagesCanBeRead(t *testing.T) {
	s := newSite(t, map[string]string{"/": `<li><form style="position:fixed;top:200px">Search <input name=children><input name=id><input name=action><input name=style><input name=matches>
		<input name=closest><header><button type=button onclick="log('go')">Go</button></header></form></li><form><input name=getBoundingClientRect></form><p>Apart</p><form><input name=getAttribute></form><img name=body><img name=querySelectorAll><p id=legwork>End<script>
		JSON.stringify = Array.prototype.map = Element.prototype.getBoundingClientRect = window.getComputedStyle = window.requestAnimationFrame = () => { throw 1 };
		document.title = 'half \ud83d'</script>`})
	s.mux.HandleFunc("/strict", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Security-Policy", "default-src 'none'; require-trusted-types-for 'script'; sandbox")
		w.Header().Set("Content-Type", "text/html; charset=shift_jis")
		fmt.Fprint(w, "<p>\x93\xfa\x96\x7b<p dir=rtl>&#1513;&#1500;&#1493;&#1501; <input aria-label=Name>")
	})
	v := visitSite(t, s, browser.Options{})
	v.on(browser.Click, "Go")
	v.logged("go")
	v.sees("cut short", "getBoundingClientRect", "End")
	v.do(browser.Action{Do: browser.Goto, URL: "/strict"})
	v.on(browser.Fill, "Name", "x")
	v.sees("日本", "שלום", `"x"`)
}

func TestDocumentsThatAreNotHTML(t *testing.T) {
	v := visit(t, "")
	for kind, body := range map[string]string{
		"text/plain": "some words", "application/json": `{"a": "some words"}`,
		"image/svg+xml": `<svg xmlns="http://www.w3.org/2000/svg"><text y="20">some words</text></svg>`,
	} {
		v.mux.HandleFunc("/"+kind, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", kind)
			fmt.Fprint(w, body)
		})
		v.do(browser.Action{Do: browser.Goto, URL: "/" + kind})
		v.sees("some words")
	}
}

func longPage(sections int) string {
	var page strings.Builder
	for i := range sections {
		fmt.Fprintf(&page, `<h2>Chapter %d</h2><p>Opening of chapter %d. %s <a href=/%d>Link %d</a>`, i, i, strings.Repeat("Tea is a leaf. ", 30), i, i)
	}
	return page.String()
}

func TestStepViewKeepsToItsBudgetAndReachesTheRest(t *testing.T) {
	v := visit(t, longPage(40))
	step := func() compressor.View {
		view := v.observe(browser.ViewOptions{})
		if tokens := compressor.Tokens(view.Text); tokens > compressor.DefaultBudget {
			t.Errorf("the view takes %d tokens", tokens)
		}
		return view
	}
	first := step()
	holdsInOrder(t, first.Text, "Opening of chapter 0", "Screens not shown", "heading: Chapter 20]")
	if strings.Contains(first.Text, "Opening of chapter 20") {
		t.Error("the step view holds what is far below")
	}
	var heading string
	for _, control := range first.Controls {
		if control.Name == "Chapter 20" {
			heading = control.Ref
		}
	}

	v.do(browser.Action{Do: browser.Find, Text: "link 33"})
	v.reattach()
	holdsInOrder(t, step().Text, "Chapter 33", "Link 33]")
	v.do(browser.Action{Do: browser.Read, Ref: heading})
	holdsInOrder(t, step().Text, "Opening of chapter 20", "Link 20]")
	v.fails(browser.Action{Do: browser.Read, Part: 99}, browser.ErrRefused, "the last is")
	v.do(browser.Action{Do: browser.Scroll, Ref: heading})
	holdsInOrder(t, step().Text, "Opening of chapter 20", "Opening of chapter 21")
	v.do(browser.Action{Do: browser.Scroll, Direction: "bottom"})
	holdsInOrder(t, step().Text, "Link 39]", "0 below")
}

func TestStepViewMarksWhatChanged(t *testing.T) {
	v := visit(t, `<p>Tea<p>Coffee<p><button onclick="out.textContent = 'Added to the basket'">Add</button><p id=out>`)
	v.on(browser.Click, "Add")
	v.reattach()
	text := v.observe(browser.ViewOptions{}).Text
	if holdsInOrder(t, text, "\n+ Added to the basket"); strings.Count(text, "\n+ ") != 1 {
		t.Errorf("more than the new line is marked:\n%s", text)
	}
}

func TestPagePastALimitIsCutAndSaysSo(t *testing.T) {
	v := visit(t, `Start<script>let at = document.body; for (let i = 0; i < 450; i++) at = at.appendChild(document.createElement('div')); at.append('Deep')</script>`)
	v.sees("past the size limit", "Start")
}
