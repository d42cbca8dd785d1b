package plot

import (
	"encoding/csv"
	"encoding/xml"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
)

// TestTheReportInABrowser has all that needs one, since it takes long to start.
func TestTheReportInABrowser(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	spike, incident := filepath.Join(folder, "spike.html"), filepath.Join(folder, "incident.html")
	harness.Command(t, "bench-plot", "testdata/spike.log", "-o", spike).MustRun()
	harness.Command(t, "bench-plot", "-o", incident).Stdin(incidentLog()).MustRun()
	search := filepath.Join(folder, "search.html")
	harness.Command(t, "bench-plot", "--chart=rate", "-o", search).Stdin(searchLog()).MustRun()
	b := openTab(t)
	for _, step := range []struct {
		name, page string
		test       func(*tab)
	}{
		{"hovering", spike, testHovering}, {"zoom", incident, testZoom}, {"hiding", incident, testHiding}, {"keys", incident, testKeys},
		{"downloads", incident, testDownloads}, {"trials", search, testTrialsCSV}, {"narrow table", search, testTableThatJustOverflows},
		{"long table", search, testLongTable}, {"dark and print", incident, testMedia}, {"phone", incident, testPhone}, {"no script", spike, testWithoutScript},
	} {
		t.Run(step.name, func(t *testing.T) {
			b.t = t
			b.do(chromedp.EmulateViewport(1200, 800))
			b.open(step.page)
			step.test(b)
		})
	}
	b.lock.Lock()
	defer b.lock.Unlock()
	if requests := slices.DeleteFunc(b.requests, func(u string) bool {
		return strings.HasPrefix(u, "data:") || u == "file://"+spike || u == "file://"+incident || u == "file://"+search
	}); len(requests) > 0 {
		t.Errorf("the pages made the requests %q", requests)
	}
	if len(b.console) > 0 {
		t.Errorf("the console has %q", b.console)
	}
}

// incidentLog is 100 s of 100 transactions a second that take 1 ms each. Half of
// those that end from 50.3 s to 50.4 s take 900 ms, and none ends in an outage
// from 80 s to 82 s. One session is on the CPU, and seven wait for a lock.
func incidentLog() string {
	const start = 1798000000000000 // 2026-12-23 04:26:40 UTC
	var log strings.Builder
	fmt.Fprintf(&log, "#run\t"+`{"v":1,"run":"r","tool":"bench-run","start_us":%d,"phase":"run","labels":{"clients":"8"}}`+"\n", start)
	for i := range 10_000 {
		at, latency := start+i*10_000+5000, 1_000_000
		if i >= 8000 && i < 8200 {
			continue
		} else if i >= 5030 && i < 5035 {
			latency = 900_000_000
		}
		if i%100 == 0 {
			fmt.Fprintf(&log, "#sample\t"+`{"run":"r","time_us":%d,"source":"server","metrics":{"active_sessions:CPU":1,"active_sessions:Lock":7}}`+"\n", at-5000)
		}
		if i == 8200 {
			fmt.Fprintf(&log, "#event\t"+`{"run":"r","time_us":%d,"kind":"connection_back","duration_us":2000000}`+"\n", at-5000)
		}
		fmt.Fprintf(&log, "r\t%d\t0\t%s\tok\t%d\t0\t0\t1\n", at, []string{"=read", "write"}[i%2], latency)
	}
	fmt.Fprintf(&log, "#end\t"+`{"run":"r","end_us":%d,"status":"complete","transactions":9800}`+"\n", start+100_000_000)
	return log.String()
}

// searchLog is a capacity search of 25 trials. The first two have one rate, at
// which the first fails with 9 ms and the second passes with 2 ms.
func searchLog() string {
	var log strings.Builder
	for trial := 1; trial <= 25; trial++ {
		start := 1798000000000000 + trial*2_000_000
		rate, millis := 100+trial, 9
		if trial <= 2 {
			rate = 100
		}
		if trial == 2 {
			millis = 2
		}
		fmt.Fprintf(&log, "#run\t"+`{"v":1,"run":"r%d","tool":"bench-run","start_us":%d,"phase":"run","labels":{"trial":"%[1]d","rate":"%[3]d"},`+
			`"settings":{"objective":"p99<5ms"}}`+"\n", trial, start, rate)
		fmt.Fprintf(&log, "r%d\t%d\t0\tt\tok\t%d\t0\t0\t1\n", trial, start+1000, millis*1e6)
		fmt.Fprintf(&log, "#event\t"+`{"run":"r%d","time_us":%d,"kind":"trial","trial":{"passed":%t}}`+"\n", trial, start+1e6, millis < 5)
		fmt.Fprintf(&log, "#end\t"+`{"run":"r%d","end_us":%d,"status":"complete","transactions":1}`+"\n", trial, start+1e6)
	}
	return log.String()
}

const (
	throughput = `[data-chart=throughput] .wide `
	latency    = `[data-chart=latency] .wide `
	metrics    = `[data-chart=metrics] .wide `
	sessions   = `[data-panel="2"]`
	maximum    = `[data-key="4"]`
)

func testHovering(b *tab) {
	const event = "checkpoint: <img src=http://127.0.0.1:1/x> 検査点"
	b.wantTip(latency+".area", 0.5, 0.6, "1.5 s p50 2 ms p90 250 ms p99 250 ms p99.9 250 ms max 250 ms "+event)
	b.wantTip(throughput+".area", 0.1, 0.6, "0.5 s successful 2")
	b.wantTip(`[data-chart=steps] .wide .area`, 0.5, 0.6, "読む p50 1 ms p90 2 ms p99 2 ms p99.9 2 ms max 2 ms")
	b.wantTip(`[data-chart=heatmap] .wide .area`, 0.1, 0.892, "0 s to 1 s 1 ms to 1.12 ms 2")
	b.wantTip("h1", 0.5, 0.6, "")
	for _, want := range []int{0, 1} {
		b.click(latency + ".key" + maximum)
		if got := b.shown(latency + ".series" + maximum); got != want {
			b.t.Errorf("after a click on its legend, the series is shown %d times, want %d", got, want)
		}
		b.wantTip(latency+".area", 0.9, 0.6, "2.5 s p50 1 ms p90 1 ms p99 1 ms p99.9 1 ms"+strings.Repeat(" max 1 ms", want))
	}
}

func testZoom(b *tab) {
	const second = "50.5 s p50 1 ms p90 1 ms p99 900 ms p99.9 900 ms max 900 ms"
	b.wantTip(latency+".area", 0.505, 0.5, second)
	b.drag(throughput+".area", 0.25, 0.75)
	b.want("the span", b.texts("#span"), "Zoomed to 25 s to 75 s")
	b.wantTip(latency+".area", 0.51, 0.5, second)

	b.drag(latency+".area", 0.5, 0.52)
	b.wantTip(latency+".area", 0.35, 0.5, "50.35 s p50 1 ms p90 900 ms p99 900 ms p99.9 900 ms max 900 ms")
	b.wantTip(latency+".area", 0.45, 0.5, "50.45 s p50 1 ms p90 1 ms p99 1 ms p99.9 1 ms max 1 ms")
	b.wantTip(throughput+".area", 0.35, 0.5, "50.35 s successful 100")
	b.want("the remark", b.texts(latency+".remark"), "zoomed to windows of 100 ms")
	for _, chart := range []string{throughput, `[data-chart=heatmap] .wide `, metrics + sessions + " "} {
		if ticks := b.texts(chart + ".x text"); !strings.Contains(ticks, "50.2 s|50.4 s|50.6 s|50.8 s") {
			b.t.Errorf("%s has the ticks %s", chart, ticks)
		}
	}
	b.click("#clock")
	b.wantTip(throughput+".area", 0.35, 0.5, "2026-12-23 04:27:30.35 successful 100")

	b.click("#clock")
	b.click("#reset")
	b.wantTip(latency+".area", 0.505, 0.5, second)
	if live := b.shown(".live"); live > 0 || b.shown("#reset") > 0 {
		b.t.Errorf("after the reset, %d panels are still zoomed", live)
	}

	// Zoomed to the whole, the script must word the ticks and values of every unit as bench-plot did.
	differences := evaluate[[]string](b, `Promise.all(charts.filter(chart => chart.isTime).map(async chart => (await chart.currentScenes()).map((scene, i) => {
		const words = readout => readout.stops.map(stop => [stop.head, stop.values, stop.counts, stop.notes ?? []].join()).join("\n");
		const labels = [...chart.figure.querySelectorAll('.wide [data-plot="' + i + '"] [text-anchor=end]')].map(text => text.textContent).join();
		const redrawn = [...new Painter(scene, chart.figure.querySelectorAll(".wide .area")[i]).yAxis().querySelectorAll("text")].map(text => text.textContent).join();
		const [got, want] = [redrawn + words(readoutOf(scene, chart.originals[i])), labels + words(chart.originals[i])].map(text => text.split("\n"));
		return got.flatMap((line, j) => line === want[j] ? [] : [line + " for " + want[j]]).slice(0, 3);
	}))).then(all => all.flat(2))`)
	b.want("the script's words", strings.Join(differences, "; "), "")
}

func testHiding(b *tab) {
	b.click(metrics + `.key[data-key="1"]`) // Lock, at the bottom of the stack
	b.want("the axis of the sessions", b.texts(metrics+sessions+" .y text"), "0|0.5|1|1.5")
	b.wantTip(metrics+".area"+sessions, 0.1, 0.5, "10 s CPU 1")
	gap := evaluate[float64](b, `(([layer, area]) => area.bottom - layer.bottom)([%q, %q].map(s => document.querySelector(s).getBoundingClientRect()))`,
		metrics+".live"+sessions+" .series", metrics+".area"+sessions)
	if gap > 0.5 {
		b.t.Errorf("the layer that is left floats %v pixels above the axis", gap)
	}
	for key := 1; key <= 4; key++ {
		b.click(latency + fmt.Sprintf(`.key[data-key="%d"]`, key))
	}
	b.want("the axis of p50 alone", b.texts(latency+".y text"), "500 µs|700 µs|1 ms|1.5 ms|2 ms")
}

func testKeys(b *tab) {
	for i := 0; i < 40 && !evaluate[bool](b, `document.activeElement.matches(%q)`, throughput+".area"); i++ {
		b.press(kb.Tab)
	}
	b.want("the tip on focus", b.texts("#tip"), "0.5 s successful 100")
	b.press(kb.End + strings.Repeat(kb.ArrowLeft, 19))
	b.want("the tip", b.texts("#tip"), "80.5 s successful 0 outage")
	b.press("+")
	b.want("the span", b.texts("#span"), "Zoomed to 50 s to 100 s")
	b.press("0")
	if b.shown(".live") > 0 {
		b.t.Error("0 did not reset the zoom")
	}
}

func sheet(b *tab, text string) [][]string {
	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	if err != nil {
		b.t.Fatal(err)
	}
	return rows
}

func testDownloads(b *tab) {
	const saveLatency = `[data-chart=latency] [data-save=`
	rows := sheet(b, b.download(saveLatency+"csv]", "read-write-8-clients-latency.csv"))
	b.want("the chart", fmt.Sprint(len(rows), rows[0][:3], rows[51], rows[81]), "101 [time (s) time (UTC) Latency: p50 (ms)] "+
		"[50.5 2026-12-23 04:27:30.5 1.0002 1.0002 899.94 900 900] [80.5 2026-12-23 04:28:00.5     ]")
	rows = sheet(b, b.download(`a[download$="totals.csv"]`, "read-write-8-clients-totals.csv"))
	b.want("the table", fmt.Sprint(rows[0][:5], rows[2][:4]), "[script of the time (%) successful per second mean (ms)] ['=read 53.144468 4900 49]")

	b.drag(latency+".area", 0.5, 0.52)
	rows = sheet(b, b.download(saveLatency+"csv]", "read-write-8-clients-latency.csv"))
	b.want("the zoomed chart", fmt.Sprint(len(rows), rows[4]), "21 [50.35 2026-12-23 04:27:30.35 1.0002 899.94 900 900 900]")
	picture := b.download(saveLatency+"svg]", "read-write-8-clients-latency.svg")
	if err := xml.Unmarshal([]byte(picture), new(struct{})); err != nil || !strings.Contains(picture, ">51 s<") || strings.Contains(picture, ">100 s<") {
		b.t.Errorf("the SVG is not the zoomed chart (%v): %.500s", err, picture)
	}
}

func testTrialsCSV(b *tab) {
	rows := sheet(b, b.download(`[data-chart=rate] [data-save=csv]`, "t-rate.csv"))
	b.want("the titles", strings.Join(rows[0][:5], "|"), "name|Offered rate, transactions per second|Latency: pass (ms)|Latency: fail (ms)|Latency: p50 (ms)")
	atOneRate := []string{strings.Join(rows[1][:5], "|"), strings.Join(rows[2][:5], "|")}
	slices.Sort(atOneRate)
	b.want("the rows", fmt.Sprint(len(rows), atOneRate), "26 [trial 1|100||9|9 trial 2|100|2||2]")
}

func testTableThatJustOverflows(b *tab) {
	blankWithout := func(pixels int) string {
		return evaluate[string](b, `(async () => {
			const frame = document.querySelector("#table-2 .scroll");
			frame.style.width = "1px";
			frame.style.width = frame.firstChild.getBoundingClientRect().width - %d + "px";
			await new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)));
			return [frame.scrollWidth > frame.clientWidth, frame.querySelectorAll("tbody tr:first-child .cut").length].join();
		})()`, pixels)
	}
	b.want("whether it overflows by 2 pixels, and its blank cells", blankWithout(2), "true,0")
	b.want("the same for a whole digit", blankWithout(9), "true,1")
}

func testLongTable(b *tab) {
	const rows = "#table-1 tbody tr"
	before := b.shown(rows)
	b.click("#table-1 input")
	b.want("the rows before and after a click", fmt.Sprint(before, b.shown(rows)), "10 25")
}

func testMedia(b *tab) {
	colors := func() string {
		return evaluate[string](b, `[getComputedStyle(document.body).color, getComputedStyle(document.querySelector("svg rect")).fill].join()`)
	}
	b.emulate("screen", "dark")
	b.want("ink and paper in the dark", colors(), "rgb(224, 228, 234),rgb(28, 28, 28)")
	b.emulate("print", "dark")
	b.do(chromedp.EmulateViewport(700, 1000))
	b.want("ink and paper in print", colors(), "rgb(28, 33, 40),rgb(255, 255, 255)")
	if clipped := evaluate[int](b, `[...document.querySelectorAll("table, svg")].filter(e => e.getBoundingClientRect().right > 700).length`); clipped > 0 {
		b.t.Errorf("%d charts and tables are wider than the sheet", clipped)
	}
	b.emulate("screen", "light")
}

func testPhone(b *tab) {
	const area = `[data-chart=throughput] .narrow .area`
	b.do(chromedp.EmulateViewport(390, 740, chromedp.EmulateMobile, chromedp.EmulateTouch))
	if wide, overflow := b.shown(".wide svg"), evaluate[int](b, "document.documentElement.scrollWidth - 390"); wide > 0 || overflow > 0 {
		b.t.Errorf("a phone gets %d wide charts, and %d pixels that do not fit", wide, overflow)
	}
	b.do(chromedp.TapXY(b.locate(area, 0.905, 0.6)))
	b.want("the tip of a tap", b.texts("#tip"), "90.5 s successful 100")
	b.swipe(area, 0.25, 0.75)
	b.want("the span of a swipe", b.texts("#span"), "Zoomed to 25 s to 75 s")

	b.want("text that is too small, or cut", evaluate[string](b, `[...document.querySelectorAll("main *")].filter(e => {
		const box = e.getBoundingClientRect(), frame = e.ownerSVGElement?.getBoundingClientRect();
		if (e.children.length > 0 || !e.textContent.trim() || box.width === 0) return false;
		const size = parseFloat(getComputedStyle(e).fontSize) * (frame ? e.getScreenCTM().a : 1);
		return size < 11 || (frame ? box.left < frame.left || box.right > frame.right : e.clientWidth > 0 && e.scrollWidth > e.clientWidth);
	}).map(e => e.textContent).join("|")`), "")
	b.want("numbers at the edge of a table that are blank, and that are cut", evaluate[string](b, `(() => {
		const table = document.querySelector(".scroll"), edge = table.getBoundingClientRect().right;
		const cells = [...table.querySelectorAll("td")].filter(cell => (({ left, right }) => left < edge && right > edge + 1)(cell.getBoundingClientRect()));
		return [true, false].map(blank => cells.filter(cell => (getComputedStyle(cell).color === "rgba(0, 0, 0, 0)") === blank).length).join();
	})()`), "3,0")
	b.want("how far the first and the second column move as a table scrolls", evaluate[string](b, `(() => {
		const table = document.querySelector(".scroll"), lefts = () => [...table.querySelectorAll("td")].slice(0, 2).map(cell => cell.getBoundingClientRect().left);
		const before = lefts();
		table.scrollLeft = 100;
		return lefts().map((left, i) => Math.round(before[i] - left)).join();
	})()`), "0,100")
}

func testWithoutScript(b *tab) {
	call(b, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true})
	b.do(chromedp.Reload())
	if buttons, charts := b.shown(".key[role], button"), b.shown("svg"); buttons != 0 || charts != 5 || b.shown("table") != 2 || b.shown(".answer") != 1 {
		b.t.Errorf("without JavaScript there are %d charts, %d tables and %d buttons", charts, b.shown("table"), buttons)
	}
}
