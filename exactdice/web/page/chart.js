// Charts. Numbers stand along a scale. Names stand down the side, where each has room to be read.

import { element } from "./dom.js";
import { brief, drawnToFit, legend, LINE_PX, paragraph, picture, saved, shape, swatch, ticksFor, widest, words, wrapped } from "./drawing.js";

const COLOURS = ["#3f7cc4", "#d9772b", "#2f9e77", "#b05fb0", "#c24d57", "#8a8f3c", "#3aa3b5", "#85858f"];
const DASHES = ["", "6 3", "2 3", "8 3 2 3"];
const PLOT_HEIGHT = 190;
const NARROWEST_BAR = 4; // Among several series. With less room they are lines.
const MOST_DOTS = 60;
const LONGEST_EXACT = 44;
const FETCH_PAUSE_MS = 120;

const allHeights = (chart) => chart.series.flatMap(({ heights }) => heights.filter((height) => height !== null));
const rule = (x1, y1, x2, y2, opacity) => shape("line", { x1, y1, x2, y2, stroke: "currentColor", opacity });
const stroke = (number) => ({ stroke: COLOURS[number], "stroke-width": 2, "stroke-dasharray": DASHES[number % DASHES.length], fill: "none" });

function lineOf({ heights, joins }, number, xs, y) {
  const drawn = heights.flatMap((height, row) => (height === null ? [] : [row]));
  const path = drawn.map((row) => `${joins[row - 1] ? "L" : "M"}${xs[row].toFixed(1)} ${y(heights[row]).toFixed(1)}`).join("");
  const dotted = drawn.filter((row) => drawn.length <= MOST_DOTS || !(joins[row - 1] || joins[row]));
  const dots = dotted.map((row) => shape("circle", { cx: xs[row], cy: y(heights[row]), r: drawn.length > MOST_DOTS ? 1.5 : 2.5, fill: COLOURS[number] }));
  return [shape("path", { d: path, ...stroke(number) }), ...dots];
}

// What can happen is never thinner than a line.
function barsOf({ heights }, number, xs, y, width) {
  return heights.flatMap((height, row) => {
    const tall = Math.max(1, y(0) - y(height));
    return height ? [shape("rect", { class: "bar", x: xs[row], y: y(0) - tall, width, height: tall, fill: COLOURS[number] })] : [];
  });
}

// Every row is named if there is room. Otherwise round numbers are.
function namesAlong({ labels, places, width: stretch }, x, gapPx, span) {
  if (!stretch && widest(labels) + 6 <= gapPx) return labels.map((label, row) => [x(places[row]), label]);
  const room = widest([labels[0], labels.at(-1), brief(places.at(-1))].map((label) => label.slice(0, 16))) + 22;
  const ticks = ticksFor(places[0], places.at(-1), Math.max(1, Math.floor(span / room)), places.every(Number.isInteger) ? 1 : 0);
  const inside = ticks.filter((tick) => tick >= places[0] && tick <= places.at(-1));
  return (inside.length ? inside : [places[0]]).map((tick) => [x(tick), brief(tick)]);
}

// Bars that are too thin to tell apart touch. Those that each stand for a stretch are spaced unevenly, and overlap.
function fullness(chart, gapPx) {
  if (chart.width) return 2;
  return gapPx < 4 ? 1.15 : 0.8;
}

function onScale(chart, width, top) {
  const { places, series } = chart;
  const heights = allHeights(chart);
  const ticks = ticksFor(Math.min(0, ...heights), Math.max(0, ...heights), 4);
  const tickNames = ticks.map((tick) => (chart.isShare ? `${brief(100 * tick)}%` : brief(tick)));
  const [left, right, bottom] = [widest(tickNames) + 8, width - Math.min(40, widest([chart.labels.at(-1)]) / 2), top + PLOT_HEIGHT];
  const gaps = places.slice(1).map((place, row) => place - places[row]).filter(Boolean);
  const gap = Math.max(chart.width, gaps.length ? Math.min(...gaps) : 1);
  const unit = (right - left) / (places.at(-1) - places[0] + gap);
  const x = (place) => left + (place - places[0] + gap / 2) * unit;
  const y = (height) => bottom - ((height - ticks[0]) / (ticks.at(-1) - ticks[0])) * PLOT_HEIGHT;
  const [xs, slot] = [places.map(x), Math.max(1.5, Math.min(48, fullness(chart, gap * unit) * gap * unit))];
  const asBars = chart.isLaw && (series.length === 1 || slot / series.length >= NARROWEST_BAR);
  const barWidth = slot / series.length;
  const marks = series.flatMap((one, number) =>
    asBars ? barsOf(one, number, xs.map((middle) => middle - slot / 2 + number * barWidth), y, barWidth) : lineOf(one, number, xs, y),
  );
  const parts = [
    ...ticks.flatMap((tick, at) => [rule(left, y(tick), right, y(tick), tick ? 0.15 : 0.6), words(left - 6, y(tick) + 4, "end", tickNames[at])]),
    ...namesAlong(chart, x, gap * unit, right - left).map(([at, name]) => words(at, bottom + 16, "middle", name)),
    words((left + right) / 2, bottom + 32, "middle", chart.axis),
    ...marks,
  ];
  const zones = xs.map((middle) => ({ x: middle - slot / 2 - 2, y: top, width: slot + 4, height: PLOT_HEIGHT }));
  return { parts, zones, asBars, bottom: bottom + 40 };
}

function byName(chart, width, top) {
  const { labels, series } = chart;
  const left = Math.min(widest(labels), width * 0.4) + 8;
  const heights = allHeights(chart);
  const [low, high] = [Math.min(0, ...heights), Math.max(0, ...heights)];
  const length = Math.max(20, width - left - widest(series.flatMap(({ figures }) => figures)) - 8);
  const x = (height) => left + ((height - low) / (high - low || 1)) * length;
  const thick = series.length > 1 ? 13 : 18;
  const [parts, zones] = [[], []];
  let y = top;
  labels.forEach((label, row) => {
    const lines = wrapped(label, left - 7);
    const tall = Math.max(lines.length * LINE_PX, series.length * thick);
    parts.push(...paragraph(left - 8, y + (tall - lines.length * LINE_PX) / 2, "end", lines));
    series.forEach(({ heights: own, figures }, number) => {
      const [from, to] = [x(Math.min(0, own[row])), x(Math.max(0, own[row]))];
      const barTop = y + (tall - series.length * thick) / 2 + number * thick;
      if (own[row]) parts.push(shape("rect", { class: "bar", x: from, y: barTop, width: Math.max(1, to - from), height: thick - 1, fill: COLOURS[number] }));
      parts.push(words(to + 5, barTop + thick / 2 + 4, "start", figures[row]));
    });
    zones.push({ x: 0, y: y - 3, width, height: tall + 6 });
    y += tall + 7;
  });
  return { parts: [...parts, rule(x(0), top - 3, x(0), y - 4, 0.6)], zones, asBars: true, bottom: y };
}

function drawChart(chart, what, width) {
  const heading = wrapped(what, width);
  const { parts, zones, asBars, bottom } = (chart.places ? onScale : byName)(chart, width, heading.length * LINE_PX + 12);
  const sample = (number) => (x, y) => shape("path", { d: `M${x} ${y + 6}h22`, ...stroke(number) });
  const keys = chart.series.map(({ name }, number) => [name, asBars ? swatch(COLOURS[number]) : sample(number)]);
  const key = legend(keys.length > 1 ? keys : [], bottom, width);
  return { zones, svg: picture(width, key.bottom, [...paragraph(0, 0, "start", heading), ...parts, ...key.parts]) };
}

const distance = ({ x, y, width, height }, point) => Math.abs(x + width / 2 - point.x) + 1000 * (point.y < y || point.y > y + height) + Math.abs(y + height / 2 - point.y) / 1000;

// Pointing at a row, or moving there with the arrow keys, tells `onPoint`.
function pointable({ svg, zones }, onPoint) {
  const cursor = shape("rect", { fill: "currentColor", opacity: 0 });
  let current = -1;
  const point = (row) => {
    if (row === current || !zones[row]) return;
    current = row;
    for (const [name, value] of Object.entries({ ...zones[row], opacity: 0.15 })) cursor.setAttribute(name, value);
    onPoint(row);
  };
  svg.firstChild.prepend(cursor);
  svg.onpointermove = svg.onpointerdown = (event) => {
    const at = new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse());
    point(zones.reduce((best, zone, row) => (distance(zone, at) < distance(zones[best], at) ? row : best), 0));
  };
  svg.onkeydown = (event) => {
    const step = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 }[event.key];
    if (!step) return;
    event.preventDefault();
    point(current + step);
  };
  return svg;
}

const shortened = (exact) =>
  exact.replace(new RegExp(`\\d{${LONGEST_EXACT},}`, "g"), (digits) => `${digits.slice(0, 8)}...${digits.slice(-4)} (${digits.length.toLocaleString("en")} digits)`);

// A long fraction is fetched only when the pointer rests on its row.
function reader(chart, card, readout) {
  let [controller, waiting] = [new AbortController(), null];
  function show(row, exacts) {
    const values = chart.series.map(({ name, figures }, number) => {
      const exact = exacts[number] && shortened(exacts[number]);
      const value = figures[row] === "--" ? "0" : [figures[row], exact && `(${exact})`].filter(Boolean).join(" ");
      return chart.series.length > 1 ? `${value} for ${name}` : value;
    });
    readout.textContent = `${chart.axis} ${chart.labels[row]}: ${values.join("; ")}`;
  }
  return (row) => {
    controller.abort();
    clearTimeout(waiting);
    show(row, chart.series.map(({ exact }) => exact?.[row]));
    if (!chart.isOfTable || chart.series.every(({ exact }) => exact)) return;
    const { signal } = (controller = new AbortController());
    waiting = setTimeout(async () => {
      const answer = await card.ask({ action: "exact", cell: [chart.rows[row], 0] }, { signal });
      if (answer?.exact) show(row, answer.exact);
    }, FETCH_PAUSE_MS);
  };
}

export function figureOf(chart, card, what) {
  const readout = element("figcaption", { ariaLive: "polite" }, "Point at the chart for exact values.");
  const onPoint = reader(chart, card, readout);
  const frame = drawnToFit((width) => {
    const svg = pointable(drawChart(chart, what, width), onPoint);
    for (const [name, value] of Object.entries({ role: "img", tabindex: 0, "aria-label": `${card.title}: ${what}` })) svg.setAttribute(name, value);
    return svg;
  });
  return element("figure", {}, frame, readout, chart.note && element("p", { className: "note" }, chart.note));
}

export const savedChart = (chart, title, what) => saved((width) => drawChart(chart, what, width).svg, title, chart.note);
