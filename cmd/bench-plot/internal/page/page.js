"use strict";

const tip = document.getElementById("tip");
const mostLines = 14;

function element(tag, ...children) {
  const created = document.createElement(tag);
  created.append(...children); // strings become text, never markup
  return created;
}

function line(name, value, color) {
  const row = element("div", element("span", name), element("span", value));
  if (color) {
    row.prepend(element("i"));
    row.firstChild.style.background = color;
  }
  return row;
}

function nearest(stops, position) {
  return stops.reduce((best, stop) => Math.abs(stop.at - position) < Math.abs(best.at - position) ? stop : best);
}

// describe returns the lines of the tip for a stop. height runs from 0 to 1, upwards.
function describe(readout, stop, height, hidden) {
  let lines = (readout.series ?? []).flatMap((series, i) =>
    stop.values[i] && !hidden.has(series.key) ? [line(series.name, stop.values[i], series.color)] : []);
  if (lines.length > mostLines) {
    lines = [...lines.slice(0, mostLines - 1), line(`and ${lines.length - mostLines + 1} more; hide some in the legend`, "")];
  }
  if (readout.bands) {
    const row = readout.bands.findIndex(band => band.top >= height);
    lines.push(line(readout.bands.at(row).name, stop.counts.at(row).toLocaleString("en")));
  }
  return [element("b", stop.head), ...lines, ...(stop.notes ?? []).map(note => element("div", element("em", note)))];
}

// drawCursor marks the stop in every panel of the chart, so that the eye can follow it from one to the next.
function drawCursor(area, readout, stop) {
  const svg = area.ownerSVGElement;
  for (const panel of readout.rows ? [area] : svg.querySelectorAll(".area")) {
    const box = panel.getBBox();
    const rowHeight = box.height / readout.stops.length;
    const shape = readout.rows
      ? { x: box.x, y: box.y + stop.at * box.height - rowHeight / 2, width: box.width, height: rowHeight, opacity: 0.06 }
      : { x: box.x + stop.at * box.width - 0.5, y: box.y, width: 1, height: box.height, opacity: 0.5 };
    const cursor = document.createElementNS(svg.namespaceURI, "rect");
    for (const [name, value] of Object.entries({ class: "cursor", ...shape })) cursor.setAttribute(name, value);
    svg.append(cursor);
  }
}

function placeTip(event) {
  const { clientWidth, clientHeight } = document.documentElement;
  const beside = (at, size, room) => Math.max(4, at + 14 + size <= room ? at + 14 : at - 14 - size);
  tip.style.left = tip.style.top = 0; // so that the window's edge does not squeeze it while it is measured
  tip.style.left = beside(event.clientX, tip.offsetWidth, clientWidth) + "px";
  tip.style.top = beside(event.clientY, tip.offsetHeight, clientHeight) + "px";
}

function hideTip() {
  tip.hidden = true;
  document.querySelectorAll(".cursor").forEach(cursor => cursor.remove());
}

function showTip(event, area, readout, hidden) {
  hideTip();
  if (!readout.stops) return;
  const box = area.getBoundingClientRect();
  const across = (event.clientX - box.left) / box.width;
  const down = (event.clientY - box.top) / box.height;
  const stop = nearest(readout.stops, readout.rows ? down : across);
  tip.replaceChildren(...describe(readout, stop, 1 - down, hidden));
  tip.hidden = false;
  placeTip(event);
  drawCursor(area, readout, stop);
}

function toggle(figure, key, hidden) {
  if (!hidden.delete(key)) hidden.add(key);
  for (const part of figure.querySelectorAll(`[data-key="${key}"]`)) {
    part.classList.toggle("off", hidden.has(key));
    if (part.matches(".key")) part.setAttribute("aria-pressed", !hidden.has(key));
  }
}

for (const figure of document.querySelectorAll("figure")) {
  const readouts = JSON.parse(figure.querySelector("script").textContent);
  const hidden = new Set();
  for (const area of figure.querySelectorAll(".area")) {
    const show = event => showTip(event, area, readouts[area.dataset.panel], hidden);
    area.addEventListener("pointermove", show);
    area.addEventListener("pointerup", show);
    // A finger leaves as soon as it is lifted; its tip stays until the next touch.
    area.addEventListener("pointerleave", event => event.pointerType === "touch" || hideTip());
  }
  for (const entry of figure.querySelectorAll(".key")) {
    const flip = () => toggle(figure, Number(entry.dataset.key), hidden);
    entry.setAttribute("role", "button");
    entry.setAttribute("tabindex", 0);
    entry.setAttribute("aria-pressed", true);
    entry.addEventListener("click", flip);
    entry.addEventListener("keydown", event => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      flip();
    });
  }
}
addEventListener("pointerdown", hideTip);
addEventListener("scroll", hideTip);
