package plot

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
)

// A tab is a page in headless Chromium, with a record of what it did.
type tab struct {
	t   *testing.T
	ctx context.Context

	lock              sync.Mutex
	requests, console []string
}

func openTab(t *testing.T) *tab {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(harness.Require(t, "chromium", "chromium")), chromedp.DisableGPU, chromedp.WSURLReadTimeout(time.Minute),
		chromedp.Flag("disable-background-networking", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("disable-quic", true))...)
	t.Cleanup(cancel)
	b := &tab{t: t}
	b.ctx, cancel = chromedp.NewContext(ctx, chromedp.WithListener(b.record))
	t.Cleanup(cancel)
	return b
}

func (b *tab) record(event any) {
	b.lock.Lock()
	defer b.lock.Unlock()
	switch event := event.(type) {
	case *network.EventRequestWillBeSent:
		b.requests = append(b.requests, event.Request.URL)
	case *runtime.EventExceptionThrown:
		b.console = append(b.console, fmt.Sprintf("%+v", event.ExceptionDetails.Exception))
	case *runtime.EventConsoleAPICalled:
		b.console = append(b.console, fmt.Sprint("console.", event.Type))
	case *log.EventEntryAdded:
		b.console = append(b.console, event.Entry.Text)
	}
}

func (b *tab) do(actions ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	if err := chromedp.Do(b.ctx, actions...); err != nil {
		b.t.Fatal(err)
	}
}

func evaluate[T any](b *tab, format string, args ...any) T {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](fmt.Sprintf(format, args...), chromedp.EvalAwaitPromise))
	if err != nil {
		b.t.Fatal(err)
	}
	return value
}

// locate scrolls to an element and returns a point in it, a share of the way
// across and down. It waits for the scroll event, which hides the tip.
func (b *tab) locate(selector string, across, down float64) (x, y float64) {
	b.t.Helper()
	at := evaluate[[]float64](b, `(async () => {
		const element = document.querySelector(%q);
		element.scrollIntoView({block: "center"});
		await new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)));
		const box = element.getBoundingClientRect();
		return [box.left + box.width * %g, box.top + box.height * %g];
	})()`, selector, across, down)
	return at[0], at[1]
}

// settle waits until the page has drawn what it was asked to.
func (b *tab) settle() {
	b.t.Helper()
	evaluate[bool](b, `new Promise(function check(done) { document.body.ariaBusy ? setTimeout(check, 10, done) : done(true) })`)
}

func (b *tab) open(path string) {
	b.t.Helper()
	b.do(chromedp.Navigate((&url.URL{Scheme: "file", Path: path}).String()))
	b.settle()
}

func (b *tab) want(what, got, want string) {
	b.t.Helper()
	if got != want {
		b.t.Errorf("%s:\n got %q\nwant %q", what, got, want)
	}
}

// texts joins the text of what is shown of the elements.
func (b *tab) texts(selector string) string {
	b.t.Helper()
	return evaluate[string](b, `[...document.querySelectorAll(%q)].filter(e => e.getBoundingClientRect().width > 0)
		.map(e => e.innerText ?? e.textContent).join("|").replace(/\s+/g, " ")`, selector)
}

func (b *tab) wantTip(selector string, across, down float64, want string) {
	b.t.Helper()
	x, y := b.locate(selector, across, down)
	b.do(chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, x, y))
	b.want("the tip over "+selector, b.texts("#tip"), want)
}

func (b *tab) click(selector string) {
	b.t.Helper()
	b.do(chromedp.MouseClickXY(b.locate(selector, 0.5, 0.5)))
	b.settle()
}

// drag moves the pressed mouse between two shares of an element's width.
func (b *tab) drag(selector string, from, to float64) {
	b.t.Helper()
	x, y := b.locate(selector, from, 0.5)
	end, _ := b.locate(selector, to, 0.5)
	b.do(chromedp.MouseEvent(input.DispatchMouseEventTypeMousePressed, x, y, chromedp.ButtonLeft, chromedp.ClickCount(1)),
		chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, end, y, chromedp.ButtonLeft),
		chromedp.MouseEvent(input.DispatchMouseEventTypeMouseReleased, end, y, chromedp.ButtonLeft, chromedp.ClickCount(1)))
	b.settle()
}

// swipe is drag with a finger.
func (b *tab) swipe(selector string, from, to float64) {
	b.t.Helper()
	x, y := b.locate(selector, from, 0.5)
	end, _ := b.locate(selector, to, 0.5)
	touch := func(kind input.DispatchTouchEventType, points ...*input.TouchPoint) {
		call(b, input.DispatchTouchEvent, input.DispatchTouchEventParams{Type: kind, TouchPoints: append([]*input.TouchPoint{}, points...)})
	}
	touch(input.DispatchTouchEventTypeTouchStart, &input.TouchPoint{X: x, Y: y})
	touch(input.DispatchTouchEventTypeTouchMove, &input.TouchPoint{X: end, Y: y})
	touch(input.DispatchTouchEventTypeTouchEnd)
	b.settle()
}

func (b *tab) press(keys string) {
	b.t.Helper()
	b.do(chromedp.KeyEvent(keys))
	b.settle()
}

func call[Params, Result any](b *tab, command cdp.Command[Params, Result], params Params) Result {
	b.t.Helper()
	result, err := chromedp.Call(b.ctx, command, params)
	if err != nil {
		b.t.Fatal(err)
	}
	return result
}

func (b *tab) emulate(media, scheme string) {
	b.t.Helper()
	call(b, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Media: media, Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}})
}

// download clicks on an element, and returns the file of that name which the browser then saves.
func (b *tab) download(selector, name string) string {
	b.t.Helper()
	folder := b.t.TempDir()
	call(b, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: browser.SetDownloadBehaviorBehaviorAllow, DownloadPath: folder})
	b.click(selector)
	for ; b.ctx.Err() == nil; time.Sleep(20 * time.Millisecond) {
		if text, _ := os.ReadFile(filepath.Join(folder, name)); len(text) > 0 {
			return string(text)
		}
	}
	b.t.Fatalf("%s was not saved", name)
	return ""
}

func (b *tab) shown(selector string) int {
	b.t.Helper()
	return evaluate[int](b, `[...document.querySelectorAll(%q)].filter(e => e.getBoundingClientRect().width > 0).length`, selector)
}
