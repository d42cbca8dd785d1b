
// Saving a chart as it is shown: zoomed, and without the series that are hidden.

function save(name, type, text) {
  const address = URL.createObjectURL(new Blob([text], { type }));
  Object.assign(document.createElement("a"), { href: address, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(address), 60000);
}

function svgFile(svg) {
  const copy = svg.cloneNode(true);
  copy.querySelectorAll(".replaced, .cursor, .area, .key.off").forEach(part => part.remove());
  return new XMLSerializer().serializeToString(copy) + "\n";
}

// Text that a spreadsheet would take for a formula gets a quote in front.
function csvField(field) {
  if (typeof field !== "string") return field ?? "";
  const text = /^\s*[=+\-@]/.test(field) ? "'" + field : field;
  return /[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

function columnTitle(axis, ...names) {
  const name = names.filter(Boolean).join(": ").replace(" (log scale)", "");
  return axis.column ? `${name} (${axis.column})` : name;
}

const inColumn = (axis, value) => value === null ? null : Number((value * axis.factor).toPrecision(12));

// place returns the titles and the fields that say where on an axis a value lies.
function place(axis) {
  if (axis.unit === "nines") return { titles: ["percentile (%)"], fields: x => [Number((100 - 100 * 10 ** -x).toPrecision(6))] };
  if (axis.column === "UTC") return { titles: ["time (UTC)"], fields: x => [clock(x)] };
  if (axis.epoch) return { titles: ["time (s)", "time (UTC)"], fields: x => [x, clock(x + axis.epoch)] };
  return { titles: [axis.isTime ? "time (s)" : columnTitle(axis, axis.label)], fields: x => [x] };
}

function heatSheet({ heat, x, y }) {
  const rows = [[...place(x).titles, "length (s)", columnTitle(y, "latency from"), columnTitle(y, "latency to"), heat.noun]];
  heat.counts.forEach((counts, i) => counts.forEach((count, j) => {
    const [from, to] = heat.xEdges.slice(i, i + 2);
    if (count > 0 && to > x.min && from < x.max) rows.push([...place(x).fields(from), inColumn(x, to - from), inColumn(y, heat.yEdges[j]), inColumn(y, heat.yEdges[j + 1]), count]);
  }));
  return rows;
}

// rowsBy says what the rows of a sheet are: categories, named points, or else values of X.
// It gives the titles of the columns that identify a row, and their fields for a point.
function rowsBy(scenes) {
  if (scenes[0].rows) return { titles: ["name"], fields: (point, scene) => [scene.rows[point.x]] };
  const { titles, fields } = place(scenes[0].x);
  if (!scenes.some(scene => scene.series.some(series => series.names))) return { titles, fields: point => fields(point.x) };
  return { titles: ["name", ...titles], fields: point => [point.name, ...fields(point.x)], namedOnly: true };
}

// columnsFor returns those of a series: its value, and the ends of any whiskers.
function columnsFor(series) {
  const columns = [{ title: "", value: point => point.own ?? point.y }];
  if (!["band", "layer"].includes(series.shape) && series.points.some(point => point.low < point.high)) {
    columns.push({ title: "lowest", value: point => point.low }, { title: "highest", value: point => point.high });
  }
  return columns;
}

function sheetOf(scenes) {
  if (scenes[0].heat) return heatSheet(scenes[0]);
  const by = rowsBy(scenes), titles = [], rows = new Map();
  for (const scene of scenes) {
    const axis = scene.rows ? scene.x : scene.y;
    for (const series of scene.series.filter(series => series.names || !by.namedOnly)) {
      const columns = columnsFor(series), timesSeen = new Map();
      for (const point of series.points.filter(point => !scene.x.zoomed || within(scene.x, point.x))) {
        const fields = by.fields(point, scene), identity = JSON.stringify(fields);
        timesSeen.set(identity, (timesSeen.get(identity) ?? 0) + 1); // no point may replace another
        const key = timesSeen.get(identity) + identity;
        if (!rows.has(key)) rows.set(key, { x: point.x, fields, values: [] });
        columns.forEach((column, i) => rows.get(key).values[titles.length + i] = inColumn(axis, column.value(point)));
      }
      const thinned = series.thinned && !scene.fine ? "extremes only" : "";
      titles.push(...columns.map(column => columnTitle(axis, scene.y.label || axis.label, series.name, column.title, thinned)));
    }
  }
  const ordered = [...rows.values()].sort((a, b) => a.x - b.x);
  return [[...by.titles, ...titles], ...ordered.map(row => [...row.fields, ...titles.map((_, i) => row.values[i])])];
}

function csvFile(scenes) {
  return sheetOf(scenes).map(row => row.map(csvField).join(",") + "\n").join("");
}
