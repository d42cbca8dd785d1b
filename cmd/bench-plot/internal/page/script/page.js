
// Pointer, touch and keys, and the view that all time charts share.

const shortestSpan = 0.1, leastDrag = 8;
const view = { spans: {}, clock: false }; // a span for each unit of time
const bar = Object.fromEntries(["zoom", "span", "reset", "clock"].map(id => [id, document.getElementById(id)]));
let work = Promise.resolve();

// queue runs tasks in turn, since unpacking a model takes a moment.
function queue(task) {
  const mine = work = work.then(task).catch(reportError).then(() => work === mine && document.body.removeAttribute("aria-busy"));
  document.body.setAttribute("aria-busy", true);
}

function changeView(change) {
  queue(async () => {
    await change();
    hideTip();
    const spans = Object.entries(view.spans).map(([unit, span]) => between({ unit }, span.min, span.max));
    bar.span.textContent = spans.length > 0 ? "Zoomed to " + spans.join(" and ") : "Drag across a time chart to zoom; or focus it, and use the arrows, + and −.";
    bar.reset.hidden = spans.length === 0;
    bar.clock.setAttribute("aria-pressed", view.clock);
    for (const chart of charts) await chart.redraw();
  });
}

const resetZoom = () => changeView(() => view.spans = {});

class Chart {
  hidden = new Set();
  scenes = []; // of the panels that are not as the file has them

  constructor(figure) {
    this.figure = figure;
    this.saver = figure.querySelector(".save");
    this.originals = JSON.parse(figure.querySelector("script").textContent);
    this.readouts = this.originals;
    this.isTime = Boolean(this.originals[0].time);
    this.saver.hidden = false;
    this.saver.addEventListener("click", ({ target }) => target.dataset.save && queue(() => this.save(target.dataset.save)));
    figure.querySelectorAll(".area").forEach(area => new Panel(this, area));
    figure.querySelectorAll(".key").forEach(entry => this.makeSwitch(entry));
  }

  model() { return this.unpacked ??= unpack(this.saver.dataset.model); }

  async currentScenes() {
    const model = await this.model();
    return model.panels.map(panel => sceneOf(model, panel, view, this.hidden));
  }

  async redraw() {
    if (this.figure.closest("details:not([open])")) return;
    const moved = this.isTime && (view.clock || Object.keys(view.spans).length > 0);
    this.scenes = moved || this.hidden.size > 0 ? await this.currentScenes() : [];
    this.readouts = this.originals.map((original, i) => moved ? readoutOf(this.scenes[i], original) : original);
    for (const area of this.figure.querySelectorAll(".area")) paint(area, this.scenes[area.dataset.panel]);
  }

  // zoom shows the part between two shares of the present width, which may lie beyond it.
  zoom(from, to) {
    changeView(async () => {
      const axis = (await this.model()).panels[0].x, { min, max } = timeAxis(axis, view), whole = axis.max - axis.min;
      const length = Math.max((to - from) * (max - min), shortestSpan), middle = min + (from + to) / 2 * (max - min);
      const start = Math.min(Math.max(middle - length / 2, axis.min), axis.max - length);
      if (length < whole) view.spans[axis.unit] = { min: start, max: start + length };
      else delete view.spans[axis.unit];
    });
  }

  async save(extension) {
    const name = this.saver.dataset.file + "." + extension;
    if (extension === "svg") save(name, "image/svg+xml", svgFile(this.figure.querySelector(".wide svg")));
    else save(name, "text/csv", csvFile(await this.currentScenes()));
  }

  makeSwitch(entry) {
    const key = Number(entry.dataset.key), flip = () => queue(() => {
      if (!this.hidden.delete(key)) this.hidden.add(key);
      for (const same of this.figure.querySelectorAll(`.key[data-key="${key}"]`)) {
        same.classList.toggle("off", this.hidden.has(key));
        same.setAttribute("aria-pressed", !this.hidden.has(key));
      }
      return this.redraw();
    });
    for (const [name, value] of Object.entries({ role: "button", tabindex: 0, "aria-pressed": true })) entry.setAttribute(name, value);
    entry.addEventListener("click", flip);
    entry.addEventListener("keydown", event => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      flip();
    });
  }
}

class Panel {
  at = 0; // of the stop that was read last
  band = 0;
  dragFrom = null;

  constructor(chart, area) {
    Object.assign(this, { chart, area });
    area.setAttribute("tabindex", 0);
    area.setAttribute("role", "application");
    area.setAttribute("aria-label", "Values: use the arrow keys" + (chart.isTime ? ", + and − to zoom, and 0 to reset" : ""));
    area.toggleAttribute("data-zooms", chart.isTime);
    area.addEventListener("pointerdown", event => this.press(event));
    area.addEventListener("pointermove", event => this.move(event));
    area.addEventListener("pointerup", event => this.release(event));
    area.addEventListener("pointercancel", () => { this.dragFrom = null; hideTip(); });
    // A finger leaves as soon as it is lifted; its tip stays until the next touch.
    area.addEventListener("pointerleave", event => event.pointerType === "touch" || hideTip());
    area.addEventListener("keydown", event => this.type(event));
    area.addEventListener("focus", () => area.matches(":focus-visible") && this.step(0));
    area.addEventListener("blur", () => this.byKeys && hideTip());
  }

  get readout() { return this.chart.readouts[this.area.dataset.panel]; }

  share(clientX) {
    const box = this.area.getBoundingClientRect();
    return Math.min(Math.max((clientX - box.left) / box.width, 0), 1);
  }

  // dragged returns the ends of the drag, if it is one.
  dragged(event) {
    if (this.dragFrom === null || Math.abs(event.clientX - this.dragFrom) < leastDrag) return null;
    return [this.share(this.dragFrom), this.share(event.clientX)].sort((a, b) => a - b);
  }

  press(event) {
    if (!this.chart.isTime || event.button !== 0) return;
    this.dragFrom = event.clientX;
    this.area.setPointerCapture(event.pointerId);
  }

  move(event) {
    const ends = this.dragged(event), { stops, rows, bands } = this.readout;
    if (ends) {
      hideTip();
      shade(this.area.ownerSVGElement, ...ends, 0.15);
    } else if (stops?.length > 0) {
      const box = this.area.getBoundingClientRect(), down = (event.clientY - box.top) / box.height;
      const index = nearest(stops, rows ? down : this.share(event.clientX));
      Object.assign(this, { at: stops[index].at, band: bands?.findIndex(band => band.top >= 1 - down) ?? 0, byKeys: false });
      showTip(this.area, this.readout, index, this.band, this.chart.hidden, event.clientX, event.clientY);
    }
  }

  release(event) {
    const ends = this.dragged(event);
    this.dragFrom = null;
    ends ? this.chart.zoom(...ends) : this.move(event);
  }

  // step reads out the stop so many from the last, and the band likewise.
  step(stopsOn, bandsUp = 0) {
    const { stops, rows, bands } = this.readout, box = this.area.getBoundingClientRect();
    if (!stops?.length) return;
    const clamp = (index, list) => Math.min(Math.max(index, 0), list.length - 1), index = clamp(nearest(stops, this.at) + stopsOn, stops);
    Object.assign(this, { at: stops[index].at, band: bands ? clamp(this.band + bandsUp, bands) : 0, byKeys: true });
    const [x, y] = rows ? [box.left, box.top + this.at * box.height] : [box.left + this.at * box.width, box.top];
    showTip(this.area, this.readout, index, this.band, this.chart.hidden, x, y);
    keyed = this;
  }

  zoomBy(factor) {
    this.chart.zoom(this.at - factor / 2, this.at + factor / 2);
    queue(() => { this.at = 0.5; this.step(0); });
  }

  type(event) {
    const down = this.readout.rows ? [1, 0] : [0, -1], stride = event.shiftKey ? 10 : 1;
    const actions = {
      ArrowLeft: () => this.step(-stride), ArrowRight: () => this.step(stride), Home: () => this.step(-Infinity), End: () => this.step(Infinity), Escape: hideTip,
      ...(this.readout.rows || this.readout.bands) && { ArrowDown: () => this.step(...down), ArrowUp: () => this.step(-down[0], -down[1]) },
      ...this.chart.isTime && { "+": () => this.zoomBy(0.5), "=": () => this.zoomBy(0.5), "-": () => this.zoomBy(2), 0: resetZoom },
    };
    if (!actions[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    actions[event.key]();
  }
}

let keyed = null; // the panel that was last read by keys, whose tip follows it as the page scrolls
const charts = [...document.querySelectorAll("figure")].map(figure => new Chart(figure));

bar.zoom.hidden = !charts.some(chart => chart.isTime);
bar.clock.hidden = !charts.some(chart => chart.originals[0].epoch);
bar.reset.addEventListener("click", resetZoom);
bar.clock.addEventListener("click", () => changeView(() => view.clock = !view.clock));
changeView(() => {});
addEventListener("toggle", () => changeView(() => {}), true);
addEventListener("pointerdown", hideTip);
addEventListener("scroll", () => !tip.hidden && keyed?.byKeys && document.activeElement === keyed.area ? keyed.step(0) : hideTip());
