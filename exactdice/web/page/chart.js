// Charts as SVG that needs no style sheet, so that a saved one looks the same.

import { element } from "./dom.js";

const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [520, 250, 50, 12, 14, 40];
const COLOURS = ["#3f7cc4", "#d9772b", "#2f9e77", "#b05fb0", "#c24d57", "#8a8f3c", "#3aa3b5", "#85858f"];
const DASHES = ["", "6 3", "2 3", "8 3 2 3"];
const INK = "#7b8290";

function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

const words = (x, y, anchor, text) => shape("text", { x, y, "text-anchor": anchor, fill: INK }, text);
const brief = (value) => String(Number(value.toPrecision(4)));

function ticksFor(low, high) {
  const rough = (high - low || 1) / 4;
  const unit = 10 ** Math.floor(Math.log10(rough));
  const step = unit * [1, 2, 5, 10].find((factor) => factor * unit >= rough);
  const [first, last] = [Math.floor(low / step), Math.ceil((high > low ? high : low + 1) / step - 1e-9)];
  return Array.from({ length: last - first + 1 }, (_, tick) => (first + tick) * step);
}

// Several charts as one, on the union of their rows.
export function overlaid(results) {
  const charts = results.map((result) => result.chart);
  const places = new Map(charts.flatMap((chart) => chart.labels.map((label, row) => [label, chart.places?.[row]])));
  const isScale = charts.every((chart) => chart.places);
  const labels = [...places.keys()].sort((a, b) => (isScale ? places.get(a) - places.get(b) : 0));
  const series = results.flatMap(({ title, chart }) => {
    const rows = new Map(chart.labels.map((label, row) => [label, row]));
    return chart.series.map(({ name, points }) => ({
      name: chart.series.length > 1 ? `${title}, ${name}` : title,
      points: labels.map((label) => points[rows.get(label)]),
    }));
  });
  const axis = [...new Set(charts.map((chart) => chart.axis))].join(", ");
  const chance = charts.every((chart) => chart.chance);
  return { axis, chance, labels, series, places: isScale ? labels.map((label) => places.get(label)) : null, note: "" };
}

function scales(chart) {
  const places = chart.places ?? chart.labels.map((_, row) => row);
  const sorted = [...places].sort((a, b) => a - b);
  const gap = Math.min(...sorted.slice(1).map((place, row) => place - sorted[row] || Infinity), sorted.at(-1) - sorted[0] || 1);
  const unit = (WIDTH - LEFT - RIGHT) / (sorted.at(-1) - sorted[0] + gap);
  const heights = chart.series.flatMap(({ points }) => points.map((point) => point?.height ?? 0));
  const ticks = ticksFor(Math.min(0, ...heights), Math.max(0, ...heights));
  return {
    ticks,
    xs: places.map((place) => LEFT + (place - sorted[0] + gap / 2) * unit),
    y: (height) => HEIGHT - BOTTOM - ((height - ticks[0]) / (ticks.at(-1) - ticks[0])) * (HEIGHT - TOP - BOTTOM),
    width: Math.max(1, Math.min(48, 0.8 * gap * unit)),
  };
}

function frame(chart, { ticks, xs, y }) {
  const parts = ticks.flatMap((tick) => [
    shape("line", { x1: LEFT, x2: WIDTH - RIGHT, y1: y(tick), y2: y(tick), stroke: INK, opacity: tick ? 0.2 : 0.7 }),
    words(LEFT - 6, y(tick) + 4, "end", chart.chance ? `${brief(100 * tick)}%` : brief(tick)),
  ]);
  const names = chart.labels.map((label) => (label.length > 14 ? `${label.slice(0, 13)}…` : label));
  const room = 7 * Math.max(...names.map((name) => name.length)) + 10;
  let last = -Infinity;
  names.forEach((name, row) => {
    if (Math.abs(xs[row] - last) >= room) parts.push(words((last = xs[row]), HEIGHT - BOTTOM + 16, "middle", name));
  });
  return [...parts, words((LEFT + WIDTH - RIGHT) / 2, HEIGHT - 5, "middle", chart.axis)];
}

function marks({ points }, number, asBars, { xs, y, width }) {
  const colour = COLOURS[number % COLOURS.length];
  const drawn = points.flatMap((point, row) => (point ? [{ x: xs[row], top: y(point.height) }] : []));
  if (asBars) {
    return drawn.map(({ x, top }) => shape("rect", { x: x - width / 2, y: top, width, height: y(0) - top, fill: colour }));
  }
  const path = drawn.map(({ x, top }) => `${x},${top}`).join(" ");
  const dash = DASHES[number % DASHES.length];
  const line = shape("polyline", { points: path, fill: "none", stroke: colour, "stroke-width": 2, "stroke-dasharray": dash });
  const dots = drawn.length > 60 ? [] : drawn.map(({ x, top }) => shape("circle", { cx: x, cy: top, r: 3, fill: colour }));
  return [line, ...dots];
}

function legend(series) {
  return series.flatMap(({ name }, number) => {
    const y = HEIGHT + 10 + 16 * number;
    const stroke = { stroke: COLOURS[number % COLOURS.length], "stroke-dasharray": DASHES[number % DASHES.length] };
    return [shape("line", { x1: LEFT, x2: LEFT + 26, y1: y, y2: y, "stroke-width": 2, ...stroke }), words(LEFT + 32, y + 4, "start", name)];
  });
}

// Pointing at a row, or moving there with the arrow keys, shows its exact values.
function pointable(svg, chart, { xs, width }, readout) {
  const cursor = shape("rect", { y: TOP, width: width + 4, height: HEIGHT - TOP - BOTTOM, fill: INK, opacity: 0 });
  let current = -1;
  const point = (row) => {
    current = Math.max(0, Math.min(xs.length - 1, row));
    cursor.setAttribute("x", xs[current] - width / 2 - 2);
    cursor.setAttribute("opacity", 0.18);
    const named = ({ name, points }) => (chart.series.length > 1 ? `${name}: ` : "") + (points[current]?.exact ?? "none");
    readout.textContent = `${chart.axis} ${chart.labels[current]}:  ${chart.series.map(named).join(";  ")}`;
  };
  svg.prepend(cursor);
  svg.onpointermove = (event) => {
    const { x } = new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse());
    point(xs.reduce((best, rowX, row) => (Math.abs(rowX - x) < Math.abs(xs[best] - x) ? row : best), 0));
  };
  svg.onpointerleave = svg.onblur = () => cursor.setAttribute("opacity", 0);
  svg.onkeydown = (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (step) point(current + step);
  };
}

export function figureOf(chart, title) {
  const scale = scales(chart);
  const several = chart.series.length > 1;
  const height = HEIGHT + (several ? 16 * chart.series.length + 6 : 0);
  const svg = shape(
    "svg",
    { viewBox: `0 0 ${WIDTH} ${height}`, "font-size": 12, "font-family": "sans-serif", role: "img", "aria-label": title, tabindex: 0 },
    ...frame(chart, scale),
    ...chart.series.flatMap((series, number) => marks(series, number, chart.bars && !several, scale)),
    ...(several ? legend(chart.series) : []),
  );
  const readout = element("figcaption", { ariaLive: "polite" }, chart.note || "Point at the chart for exact values.");
  pointable(svg, chart, scale, readout);
  return element("figure", {}, svg, readout);
}
