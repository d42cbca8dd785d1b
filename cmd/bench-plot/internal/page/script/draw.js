
// Drawing a scene into the area of a panel, in place of what the file came with.

let clips = 0;

function mark(tag, attributes = {}, ...children) {
  const created = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== null) created.setAttribute(name, typeof value === "number" ? value.toFixed(2) : value);
  }
  created.append(...children); // strings become text, never markup
  return created;
}

function pathOf(lines) {
  return lines.map(line => "M" + line.map(([x, y]) => x.toFixed(1) + " " + y.toFixed(1)).join("L")).join("");
}

const stroke = (color, width, lines, dashes) =>
  mark("path", { d: pathOf(lines), fill: "none", stroke: color, "stroke-width": width, "stroke-dasharray": dashes?.join(" ") ?? null });
const fill = (color, polygons) => mark("path", { d: pathOf(polygons), fill: color });
const outline = (left, top, right, bottom) => [[left, top], [right, top], [right, bottom], [left, bottom]];
const crisp = coordinate => Math.floor(coordinate) + 0.5;

function marker(series, x, y, radius) {
  if (!series.symbol) return mark("circle", { cx: x, cy: y, r: radius, fill: series.color });
  return fill(series.color, [series.symbol.map(([across, down]) => [x + radius * across, y + radius * down])]);
}

// boxOf reads an area off its outline, since a layout that is not displayed cannot be measured.
function boxOf(area) {
  const [left, top, right, bottom] = area.firstChild.getAttribute("d").match(/[\d.]+/g).map(Number);
  return { left, top, right, bottom, width: right - left, height: bottom - top };
}

function segments(points) {
  const all = [[]];
  for (const point of points) point.y === null ? all.push([]) : all.at(-1).push(point);
  return all.filter(segment => segment.length > 0);
}

class Painter {
  constructor(scene, area) {
    Object.assign(this, { scene, box: boxOf(area), fullWidth: area.ownerSVGElement.viewBox.baseVal.width });
  }

  x(value) { return this.box.left + this.box.width * position(this.scene.x, value); }
  y(value) { return this.box.bottom - this.box.height * position(this.scene.y, value); }
  xTicks() { return ticks(this.scene.x, Math.max(Math.floor(this.box.width / (this.scene.x.isTime ? 90 : 56)), 3)); }

  xAxis() {
    const { left, right, bottom } = this.box, base = crisp(bottom), lines = [[[left, base], [right, base]]], labels = [];
    let taken = -Infinity;
    for (const value of this.xTicks()) {
      const at = crisp(this.x(value)), text = tickLabel(this.scene.x, value), half = text.length * 3.2, centre = Math.min(at, this.fullWidth - 2 - half);
      lines.push([[at, base], [at, base + 4]]);
      if (centre - half <= taken + 6) continue;
      labels.push(mark("text", { x: centre, y: base + 17, "text-anchor": "middle" }, text));
      taken = centre + half;
    }
    return mark("g", { class: "x" }, stroke(this.scene.look.axis, 1, lines), ...labels);
  }

  yAxis() {
    const { left, right, height } = this.box, values = ticks(this.scene.y, Math.max(Math.floor(height / 26), 4));
    return mark("g", { class: "y" }, stroke(this.scene.look.grid, 1, values.map(value => [[left, crisp(this.y(value))], [right, crisp(this.y(value))]])),
      ...values.map(value => mark("text", { x: left - 7, y: crisp(this.y(value)) + 4, "text-anchor": "end" }, tickLabel(this.scene.y, value))));
  }

  periods() {
    return this.scene.notes.filter(note => note.to > note.from).map(note =>
      fill(note.shade, [outline(this.x(note.from), this.box.top, Math.max(this.x(note.to), this.x(note.from) + 2), this.box.bottom)]));
  }

  // Too many marks to leave the data readable are cut down to a fringe.
  moments() {
    const notes = this.scene.notes.filter(note => note.to === note.from), foot = notes.length * 25 > this.box.width ? this.box.top + 7 : this.box.bottom;
    return notes.map(note => stroke(note.color, 1.1, [[[crisp(this.x(note.from)), this.box.top], [crisp(this.x(note.from)), foot]]], [3.5, 3.5]));
  }

  cells() {
    const { heat, look } = this.scene, cells = look.heat.map(() => []), top = Math.log(heat.counts.flat().reduce((a, b) => Math.max(a, b), 2));
    const xs = heat.xEdges.map(edge => Math.round(this.x(edge))), ys = heat.yEdges.map(edge => Math.round(this.y(edge)));
    heat.counts.forEach((counts, i) => counts.forEach((count, j) => {
      if (count > 0) cells[Math.round(Math.log(count) / top * (cells.length - 1))].push(outline(xs[i], Math.min(ys[j + 1], ys[j] - 1), Math.max(xs[i + 1], xs[i] + 1), ys[j]));
    }));
    return mark("g", { "shape-rendering": "crispEdges" }, ...cells.map((polygons, level) => fill(look.heat[level], polygons)));
  }

  // Layers all keep the points of the peaks of their sum, or they would not touch.
  thinned(series) {
    const { x } = this.scene, count = Math.floor(this.box.width / 2);
    if (series.shape !== "layer") return series.shape === "line" || series.ceiling ? thin(series.points, x, count, !series.ceiling) : series.points;
    const peaks = new Set(thin(this.scene.series.findLast(other => other.shape === "layer").points, x, count, false).map(point => point.x));
    return series.points.filter(point => peaks.has(point.x));
  }

  area(series) {
    return [fill(series.color, segments(this.thinned(series)).map(segment => {
      const [{ x, y, low }] = segment;
      if (segment.length === 1) return outline(this.x(x) - 2, this.y(y), this.x(x) + 2, this.y(low));
      return [...segment.map(point => [this.x(point.x), this.y(point.y)]), ...segment.map(point => [this.x(point.x), this.y(point.low)]).reverse()];
    }))];
  }

  curve(series) {
    const points = this.thinned(series), parts = segments(points), width = points.length > this.box.width / 2 ? 1.1 : series.width;
    const line = stroke(series.color, width, parts.map(part => part.map(point => [this.x(point.x), this.y(point.y)])), series.dashes);
    if (series.shape === "line") {
      return [line, ...parts.filter(part => part.length === 1).map(([point]) => marker({ color: series.color }, this.x(point.x), this.y(point.y), 2.5))];
    }
    const marks = parts.flat().flatMap(point => {
      const x = this.x(point.x), low = this.y(point.low), high = this.y(point.high);
      const whiskers = low - high > 3.6 ? [[[x, low], [x, high]], [[x - 4, low], [x + 4, low]], [[x - 4, high], [x + 4, high]]] : [];
      return [stroke(series.color, 1.1, whiskers), marker(series, x, this.y(point.y), series.shape === "dots" ? 5 : 3.6)];
    });
    return series.shape === "dots" ? marks : [line, ...marks];
  }

  row(series, point) {
    const { scene, box } = this, y = box.top + box.height / scene.rows.length * (point.x + 1) - 12;
    const [low, tip, high] = [point.low, point.y, point.high].map(value => this.x(value));
    if (series.shape === "dots") return [stroke(series.color, 1.6, [[[low, crisp(y)], [high, crisp(y)]]]), marker(series, tip, crisp(y), 4.5)];
    const level = y + 9, cap = x => [[x, level - 2.5], [x, level + 2.5]]; // under the bar, as in render/rows.go
    const whiskers = high > low ? [[[low, level], [high, level]], cap(low), cap(high)] : [];
    return [fill(series.color, [outline(box.left, y - 7, tip, y + 7)]), stroke(scene.look.ink, 1.2, whiskers),
      mark("text", { x: tip + 6, y: y + 4, fill: scene.look.ink }, format(scene.x, point.y))];
  }

  // Of each sort of series, the first in the legend is in front.
  series(shapes, draw) {
    return this.scene.series.filter(series => shapes.includes(series.shape)).reverse().map(series => mark("g", { class: "series", "data-key": String(series.key) }, ...draw(series)));
  }

  paintRows() {
    const lines = this.fullWidth < 560 ? [] : this.xTicks().map(value => [[crisp(this.x(value)), this.box.top], [crisp(this.x(value)), this.box.bottom]]);
    return [stroke(this.scene.look.grid, 1, lines), this.xAxis(),
      ...this.series(["bars", "dots"], series => series.points.filter(point => point.y !== null).flatMap(point => this.row(series, point)))];
  }

  paintCurves() {
    const { left, top, right, width, height } = this.box, id = "clip-" + ++clips;
    const clipped = (...marks) => mark("g", { "clip-path": `url(#${id})` }, ...marks);
    return [
      mark("clipPath", { id }, mark("rect", { x: left, y: top - 4, width, height: height + 8 })),
      clipped(...this.periods()), this.yAxis(), clipped(this.scene.heat ? this.cells() : ""), this.xAxis(),
      clipped(...this.series(["band", "layer"], series => this.area(series)), ...this.moments(), ...this.series(["line", "marked", "dots"], series => this.curve(series))),
      mark("text", { class: "remark", x: right, y: top - 3, "text-anchor": "end" }, this.scene.remark),
    ];
  }
}

// paint draws a scene in a panel or, given none, brings back the file's own drawing.
function paint(area, scene) {
  const svg = area.ownerSVGElement, panel = area.dataset.panel, caption = svg.querySelector(`.caption[data-panel="${panel}"]`);
  svg.querySelector(`.live[data-panel="${panel}"]`)?.remove();
  for (const part of svg.querySelectorAll(`[data-plot="${panel}"]`)) part.classList.toggle("replaced", Boolean(scene));
  caption?.classList.toggle("replaced", Boolean(scene?.x.shift));
  if (!scene) return;
  const painter = new Painter(scene, area), live = mark("g", { class: "live", "data-panel": panel }, ...scene.rows ? painter.paintRows() : painter.paintCurves());
  if (caption && scene.x.shift) {
    const { x, y } = caption.firstChild.attributes;
    live.append(mark("text", { x: x.value, y: y.value, "text-anchor": "middle" }, "Time in UTC, from " + clock(scene.x.min + scene.x.shift).slice(0, 10)));
  }
  area.before(live);
}
