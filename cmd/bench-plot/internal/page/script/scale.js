
// Fitting an axis to what is shown, and its ticks, by the rules of chart/scale.go.

function roundUp(value) {
  const decade = 10 ** Math.floor(Math.log10(value));
  return decade * [1, 2, 5, 10].find(digit => digit * decade >= value * (1 - 1e-9));
}

function spacing(unit, least) {
  if ((unit === "elapsed" || unit === "clock") && least > 10) {
    return [15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600, 43200].find(step => step >= least) ?? day * roundUp(Math.max(least / day, 1));
  }
  return unit.startsWith("bytes") ? 2 ** Math.ceil(Math.log2(least)) : roundUp(least);
}

// fit returns the axis with a range that holds the points, or as it is if there are none.
function fit(axis, points, intervals) {
  const margin = 1.04;
  let low = Infinity, high = -Infinity;
  for (const point of points) {
    for (const value of [point.y, point.low, point.high]) {
      if (value !== null && (value > 0 || !axis.log)) [low, high] = [Math.min(low, value), Math.max(high, value)];
    }
  }
  if (low > high) return axis;
  if (axis.log) return { ...axis, min: 1 / roundUp(margin / low), max: roundUp(high * margin) };
  [low, high] = [Math.min(low * margin, 0), Math.max(high * margin, 0)];
  if (high - low < 1e-12) high = 1;
  const step = spacing(axis.unit, (high - low) / intervals);
  return { ...axis, min: step * Math.floor(low / step), max: step * Math.ceil(high / step) };
}

// position runs from 0 to 1 over the range, and beyond.
function position(scale, value) {
  if (!scale.log) return (value - scale.min) / (scale.max - scale.min);
  return value > 0 ? Math.log(value / scale.min) / Math.log(scale.max / scale.min) : 0;
}

function within(scale, value) {
  return Math.abs(position(scale, value) - 0.5) <= 0.5 + 1e-9;
}

function logTicks(scale, count) {
  const pattern = (stride, digits) => {
    const values = [];
    for (let exponent = Math.floor(Math.log10(scale.min)); exponent <= Math.ceil(Math.log10(scale.max)); exponent++) {
      if (exponent % stride === 0) values.push(...digits.map(digit => digit * 10 ** exponent));
    }
    return values.filter(value => within(scale, value));
  };
  for (const digits of [[1, 1.5, 2, 3, 5, 7], [1, 2, 5], [1, 3]]) {
    if (pattern(1, digits).length <= count && (digits.length <= 3 || scale.max < 11 * scale.min)) return pattern(1, digits);
  }
  for (let stride = 1; ; stride++) {
    if (pattern(stride, [1]).length <= count) return pattern(stride, [1]);
  }
}

function ticks(scale, count) {
  if (scale.ticks) return scale.ticks.filter(value => within(scale, value));
  if (scale.log) return logTicks(scale, count);
  const shift = scale.shift ?? 0, step = spacing(scale.unit, (scale.max - scale.min) / count), first = Math.floor((scale.min + shift) / step);
  const values = Array.from({ length: count + 2 }, (_, i) => (first + i) * step - shift).filter(value => within(scale, value));
  return count < 5 && values.length < 2 ? ticks(scale, count + 1) : values;
}
