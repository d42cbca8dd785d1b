package plot

import (
	"context"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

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
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Minute)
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

func (b *tab) wantTip(selector string, across, down float64, want string) {
	b.t.Helper()
	x, y := b.locate(selector, across, down)
	b.do(chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, x, y))
	got := evaluate[string](b, `tip.hidden ? "" : tip.innerText.replace(/\s+/g, " ")`)
	if got != want {
		b.t.Errorf("over %s the tip says\n%q, want\n%q", selector, got, want)
	}
}

func (b *tab) shown(selector string) int {
	b.t.Helper()
	return evaluate[int](b, `[...document.querySelectorAll(%q)].filter(e => e.getBoundingClientRect().width > 0).length`, selector)
}

func TestTheReportInABrowser(t *testing.T) {
	t.Parallel()
	report := filepath.Join(t.TempDir(), "report.html")
	harness.Command(t, "bench-plot", "testdata/spike.log", "-o", report).MustRun()
	address := (&url.URL{Scheme: "file", Path: report}).String()
	b := openTab(t)
	b.do(chromedp.EmulateViewport(1200, 800), chromedp.Navigate(address))

	const latency = `[data-chart=latency] .wide `
	const event = "checkpoint: <img src=http://127.0.0.1:1/x> 検査点"
	b.wantTip(latency+".area", 0.5, 0.6, "1.5 s p50 2 ms p90 250 ms p99 250 ms p99.9 250 ms max 250 ms "+event)
	b.wantTip(`[data-chart=throughput] .wide .area`, 0.1, 0.6, "0.5 s successful 2")
	b.wantTip(`[data-chart=steps] .wide .area`, 0.5, 0.6, "読む p50 1 ms p90 2 ms p99 2 ms p99.9 2 ms max 2 ms")
	b.wantTip(`[data-chart=heatmap] .wide .area`, 0.1, 0.892, "0 s to 1 s 1 ms to 1.12 ms 2")
	b.wantTip("h1", 0.5, 0.6, "")

	const maximum = `[data-key="4"]`
	for _, want := range []int{0, 1} {
		b.do(chromedp.MouseClickXY(b.locate(latency+".key"+maximum, 0.5, 0.5)))
		if got := b.shown(latency + ".series" + maximum); got != want {
			t.Errorf("after a click on its legend, the series is shown %d times, want %d", got, want)
		}
		b.wantTip(latency+".area", 0.9, 0.6, "2.5 s p50 1 ms p90 1 ms p99 1 ms p99.9 1 ms"+strings.Repeat(" max 1 ms", want))
	}

	b.do(chromedp.EmulateViewport(360, 740, chromedp.EmulateMobile))
	if wide, overflow := b.shown(".wide svg"), evaluate[int](b, "document.documentElement.scrollWidth - 360"); wide > 0 || overflow > 0 {
		t.Errorf("a phone gets %d wide charts, and %d pixels that do not fit", wide, overflow)
	}
	b.wantTip(`[data-chart=throughput] .narrow .area`, 0.9, 0.6, "2.5 s successful 1")

	if _, err := chromedp.Call(b.ctx, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true}); err != nil {
		t.Fatal(err)
	}
	b.do(chromedp.Reload())
	if buttons, charts := b.shown(".key[role]"), b.shown("svg"); buttons != 0 || charts != 5 || b.shown("table") != 2 {
		t.Errorf("without JavaScript there are %d charts, %d tables and %d buttons", charts, b.shown("table"), buttons)
	}

	b.lock.Lock()
	defer b.lock.Unlock()
	if requests := slices.DeleteFunc(b.requests, func(u string) bool { return u == "data:," }); !slices.Equal(requests, []string{address, address}) {
		t.Errorf("loading the page twice made the requests %q", requests)
	}
	if len(b.console) > 0 {
		t.Errorf("the console has %q", b.console)
	}
}
