
// Unpacking a chart's model, and picking what is to be seen of it. No figure is
// worked out here: a percentile of any window comes from bench-plot.

const mostFinePoints = 400;

async function unpack(text) {
  const bytes = new Uint8Array(Math.floor(text.length * 5 / 8));
  for (let i = 0, bits = 0, held = 0, filled = 0; i < text.length; i++) {
    bits = bits << 5 & 0xffff | parseInt(text[i], 32);
    if ((held += 5) >= 8) bytes[filled++] = bits >> (held -= 8);
  }
  const model = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
  const pointsOf = indexes => {
    const [steps, y, low, high] = indexes.map(index => model.columns[index]);
    let millionths = 0;
    return steps.map((step, i) => ({ x: (millionths += step) / 1e6, y: y[i], low: low[i], high: high[i] }));
  };
  for (const series of model.panels.flatMap(panel => panel.series)) {
    series.points = pointsOf(series.points);
    series.names?.forEach((name, i) => series.points[i].name = name);
    series.fine &&= pointsOf(series.fine);
  }
  return model;
}

// slice returns the points in a range, and the next one on each side, to which a curve runs on.
function slice(points, x) {
  const first = points.findIndex(point => point.x >= x.min), last = points.findLastIndex(point => point.x <= x.max);
  return first < 0 || last < 0 ? [] : points.slice(Math.max(first - 1, 0), last + 2);
}

function restack(all) {
  let floor = null;
  for (const series of all.filter(series => series.shape === "layer")) {
    series.points = series.points.map((point, i) => {
      const low = floor?.[i].y ?? 0, y = point.y === null ? null : low + point.y;
      return { x: point.x, y, low, high: y, own: point.y };
    });
    floor = series.points;
  }
}

// timeAxis applies the page's zoom and clock to an axis. A zoom that misses it leaves it whole.
function timeAxis(axis, view) {
  if (!axis.isTime) return axis;
  const x = { ...axis }, span = view.spans[axis.unit];
  if (span && span.min < axis.max && span.max > axis.min) Object.assign(x, span, { zoomed: true });
  if (view.clock && axis.epoch) Object.assign(x, { unit: "clock", shift: axis.epoch });
  return x;
}

// sceneOf returns what a panel shows, given the page's view and the keys that are hidden.
function sceneOf(model, panel, view, hidden) {
  let x = timeAxis(panel.x, view), y = panel.y;
  const shown = panel.series.filter(series => !hidden.has(series.key));
  const fine = Boolean(x.zoomed) && shown.length > 0 && shown.every(series => series.fine && slice(series.fine, x).length <= mostFinePoints);
  const series = shown.map(series => ({ ...series, points: x.zoomed ? slice(fine ? series.fine : series.points, x) : series.points }));
  restack(series);
  const points = series.flatMap(series => series.points), inside = points.filter(point => !x.zoomed || within(x, point.x));
  if (panel.rows) x = fit(x, points, 10);
  else if (!panel.heat) y = fit(y, inside.length > series.length ? inside : points, panel.short ? 4 : 10);
  const remark = fine ? model.fine : x.zoomed && series.some(series => series.thinned) ? "extremes only: --from and --to give every point" : "";
  const notes = model.notes.filter(note => !hidden.has(note.key) && (!x.zoomed || note.to >= x.min && note.from <= x.max));
  return { look: model.look, rows: panel.rows, heat: panel.heat, x, y, series, notes, fine, remark };
}

// columnsOf groups points into at most so many equal columns of an axis.
function columnsOf(points, x, count) {
  const columns = new Map();
  for (const point of points) {
    const index = Math.floor(Math.min(position(x, point.x), 1 - 1e-9) * count);
    if (!columns.has(index)) columns.set(index, []);
    columns.get(index).push(point);
  }
  return columns;
}

function extremes(points, value = point => point.y) {
  const known = points.filter(point => point.y !== null);
  const pick = sign => known.reduce((best, point) => sign * value(point) > sign * value(best) ? point : best, known[0]);
  return { lowest: pick(-1), highest: pick(1) };
}

// thin keeps of each column the highest point, the first gap and, if asked, the lowest.
function thin(points, x, count, dips) {
  if (points.length <= count) return points;
  return [...columnsOf(points, x, count).values()].flatMap(column => {
    const { lowest, highest } = extremes(column), gap = column.find(point => point.y === null);
    return column.filter(point => point === highest || point === gap || dips && point === lowest);
  });
}
