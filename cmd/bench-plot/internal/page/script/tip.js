
// Reading values out. A readout has stops, to which the pointer snaps and between which the arrow keys move.

const tip = document.getElementById("tip");
const mostLines = 14, mostStops = 400, mostNotes = 3;

function element(tag, ...children) {
  const created = document.createElement(tag);
  created.append(...children);
  return created;
}

function line(name, value, color) {
  const swatch = color ? mark("svg", { width: 10, height: 10 }, mark("rect", { width: 10, height: 10, rx: 2, fill: color })) : "";
  return element("div", swatch, element("span", name), element("span", value));
}

function nearest(stops, at) {
  return stops.reduce((best, stop, i) => Math.abs(stop.at - at) < Math.abs(stops[best].at - at) ? i : best, 0);
}

// readoutOf is page/readout.go for a scene that is zoomed or on the clock.
function readoutOf(scene, original) {
  const { x, y, heat } = scene, columns = new Map(), own = point => point.own ?? point.y;
  scene.series.forEach((series, i) => {
    for (const [index, points] of columnsOf(series.points.filter(point => within(x, point.x)), x, mostStops)) {
      const column = columns.get(index) ?? { from: Infinity, to: -Infinity, values: [] }, { lowest, highest } = extremes(points, own);
      column.values[i] = lowest ? between(y, own(lowest), own(highest)) : format(y, null);
      columns.set(index, { ...column, from: Math.min(column.from, points[0].x), to: Math.max(column.to, points.at(-1).x) });
    }
  });
  heat?.counts.forEach((counts, i) => {
    if (heat.xEdges[i + 1] > x.min && heat.xEdges[i] < x.max) columns.set(i, { from: heat.xEdges[i], to: heat.xEdges[i + 1], counts });
  });
  const stops = [...columns.values()].sort((a, b) => a.from - b.from).map(({ from, to, values, counts }) =>
    ({ at: Math.min(Math.max(position(x, (from + to) / 2), 0), 1), head: between(x, from, to), values, counts, notes: [] }));
  for (const note of scene.notes.filter(note => note.detail && stops.length > 0)) {
    const from = position(x, note.from), to = position(x, note.to), inward = Math.min(to - from, 1e-6) / 2;
    for (const stop of stops.slice(nearest(stops, from + inward), nearest(stops, to - inward) + 1)) {
      if (stop.notes.length < mostNotes) stop.notes.push(note.detail);
    }
  }
  return { stops, series: scene.series, bands: original.bands };
}

// describe returns the lines of the tip for a stop and, in a heatmap, a band.
function describe(readout, stop, band, hidden) {
  let lines = (readout.series ?? []).flatMap((series, i) =>
    stop.values[i] && !hidden.has(series.key) ? [line(series.name, stop.values[i], series.color)] : []);
  if (lines.length > mostLines) {
    lines = [...lines.slice(0, mostLines - 1), line(`and ${lines.length - mostLines + 1} more; hide some in the legend`, "")];
  }
  if (readout.bands) lines.push(line(readout.bands.at(band).name, stop.counts.at(band).toLocaleString("en")));
  return [element("b", stop.head), ...lines, ...(stop.notes ?? []).map(note => element("div", element("em", note)))];
}

// shade marks a share of the width of every panel of a chart, so that the eye can follow it from one to the next.
function shade(svg, from, to, opacity) {
  for (const { left, top, width, height } of [...svg.querySelectorAll(".area")].map(boxOf)) {
    svg.append(mark("rect", { class: "cursor", x: left + from * width - 0.5, y: top, width: (to - from) * width + 1, height, opacity }));
  }
}

function drawCursor(area, readout, stop) {
  if (!readout.rows) return shade(area.ownerSVGElement, stop.at, stop.at, 0.5);
  const { left, top, width, height } = boxOf(area), rowHeight = height / readout.stops.length;
  area.ownerSVGElement.append(mark("rect", { class: "cursor", x: left, y: top + stop.at * height - rowHeight / 2, width, height: rowHeight, opacity: 0.08 }));
}

function placeTip(x, y) {
  const { clientWidth, clientHeight } = document.documentElement;
  const beside = (at, size, room) => Math.max(4, at + 14 + size <= room ? at + 14 : at - 14 - size);
  tip.style.left = tip.style.top = 0; // so that the window's edge does not squeeze it while it is measured
  tip.style.left = beside(x, tip.offsetWidth, clientWidth) + "px";
  tip.style.top = beside(y, tip.offsetHeight, clientHeight) + "px";
}

function hideTip() {
  tip.hidden = true;
  document.querySelectorAll(".cursor").forEach(cursor => cursor.remove());
}

function showTip(area, readout, index, band, hidden, x, y) {
  hideTip();
  tip.replaceChildren(...describe(readout, readout.stops[index], band, hidden));
  tip.hidden = false;
  placeTip(x, y);
  drawCursor(area, readout, readout.stops[index]);
}
