"use strict";

// Writing numbers, in the words of pkg/figure and chart/unit.go. A browser test holds the two together.

const day = 86400;

function decimal(value, decimals) {
  const [whole, fraction = ""] = Math.abs(value).toFixed(decimals).split(".");
  const text = (whole.replace(/\B(?=(\d{3})+$)/g, ",") + "." + fraction).replace(/\.?0*$/, "");
  return value < 0 && text !== "0" ? "-" + text : text;
}

function significant(value) {
  return Math.abs(value) < 1e-9 ? "0" : decimal(value, Math.max(2 - Math.floor(Math.log10(Math.abs(value))), 0));
}

function scaled(value, factor, units) {
  let i = 0;
  for (; i < units.length - 1 && Math.abs(value) >= factor - 0.5; i++) value /= factor;
  return significant(value) + units[i];
}

function elapsed(seconds) {
  if (seconds < 0) return "-" + elapsed(-seconds);
  if (seconds < 120) return decimal(seconds, 3) + " s";
  const hundredths = Math.round(seconds * 100);
  const parts = [[Math.floor(hundredths / 360000), " h"], [Math.floor(hundredths / 6000) % 60, " min"], [hundredths % 6000 / 100, " s"]];
  return parts.filter(([count]) => count > 0).map(([count, unit]) => decimal(count, 2) + unit).join(" ");
}

function clock(seconds) {
  return new Date(Math.round(seconds * 1e3)).toISOString().replace("T", " ").replace(/\.?0*Z$/, "");
}

const formats = {
  number: significant,
  duration: value => scaled(value * 1e9, 1000, [" ns", " µs", " ms", " s"]),
  bytes: value => scaled(value, 1024, [" B", " KiB", " MiB", " GiB", " TiB", " PiB"]),
  bytesPerSecond: value => formats.bytes(value) + "/s",
  percent: value => significant(value) + "%",
  nines: value => decimal(100 - 100 * 10 ** -value, Math.ceil(value)) + "%",
  elapsed,
  clock,
};

// format writes a value of an axis, whose shift turns the time of a run into that of the clock.
function format(axis, value) {
  return value === null ? "–" : formats[axis.unit](value + (axis.shift ?? 0));
}

function between(axis, low, high) {
  const from = format(axis, low), to = format(axis, high);
  return from === to ? from : from + " to " + to;
}

function clockLabel(seconds, span) {
  const [date, time] = clock(seconds).split(" ");
  if (span > 300 * day) return date;
  if (span <= 3600) return time;
  return seconds % day ? time.slice(0, 5) : new Date(seconds * 1e3).toLocaleDateString("en-US", { month: "short", day: "numeric", timeZone: "UTC" });
}

function tickLabel(scale, value) {
  if (scale.unit === "clock") return clockLabel(value + (scale.shift ?? 0), scale.max - scale.min);
  if (value === 0) return "0";
  if (scale.unit === "number" && !scale.ticks) return scaled(value, 1000, ["", "k", "M", "G", "T", "P"]);
  return format(scale, value);
}
