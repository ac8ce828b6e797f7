// A strategy as a map: a cell for each pair of values, in the colour of what to do there.

import { brief, legend, LINE_PX, paragraph, picture, shape, swatch, widest, words, wrapped } from "./drawing.js";

// Those of Okabe and Ito, which people with any common colour blindness tell apart, and three more.
const COLOURS = ["#0072b2", "#e69f00", "#009e73", "#f0e442", "#cc79a7", "#56b4e9", "#d55e00", "#6b4f2a", "#7a68d6", "#aa3377"];
const GREYS = ["#c8c8c8", "#8c8c8c"];
const SHADES = 7;
const MOST_RULED = 40; // Up to so many cells along an axis have lines between them.

const shade = (share) => `hsl(${Math.round(265 - 210 * share)} 60% ${Math.round(38 + 24 * share)}%)`;

// Every so many places, where the step is a round number.
function named(labels, room) {
  const step = [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 5000, 1e4, 1e5].find((size) => labels.length / size <= room) ?? labels.length;
  return labels.flatMap((label, place) => (place % step ? [] : [[place, label]]));
}

function cellsOf(map) {
  const [colours, names] = [[...COLOURS.slice(0, map.options.length), ...GREYS], [...map.options, ...map.remarks]];
  const heights = map.scale?.heights.flat().filter((height) => height !== null) ?? [];
  const [low, high] = heights.reduce(([least, most], height) => [Math.min(least, height), Math.max(most, height)], [Infinity, -Infinity]);
  const shadeOf = (height) => shade((height - low) / (high - low || 1));
  const at = (up, across) => {
    const [kind, height] = [map.kinds[up][across], map.scale?.heights[up][across] ?? null];
    if (height === null) return { colour: colours[kind], name: names[kind] ?? map.blank };
    const isMarked = map.scale.marked[up][across];
    return { colour: shadeOf(height), height, isMarked, name: `${map.scale.name} is ${brief(height)}${isMarked ? `, but ${map.scale.exception}` : ""}` };
  };
  const levels = [...new Set(heights)].sort((a, b) => a - b);
  const samples = [...new Set(Array.from({ length: SHADES }, (_, step) => levels[Math.round((step * (levels.length - 1)) / (SHADES - 1))]))];
  const kinds = [...new Set(map.kinds.flat())].filter((kind) => kind >= 0).sort((a, b) => a - b);
  const keys = [...(levels.length ? samples : []).map((height) => [brief(height), swatch(shadeOf(height))]), ...kinds.map((kind) => [names[kind], swatch(colours[kind])])];
  if (map.scale?.marked.flat().includes(true)) keys.push([map.scale.exception, (x, y) => shape("circle", { cx: x + 10, cy: y + 6, r: 3, fill: COLOURS[6] })]);
  if (map.kinds.some((row, up) => row.some((_, across) => !at(up, across).colour))) keys.push([map.blank, swatch("none", { stroke: "currentColor", opacity: 0.6 })]);
  return { at, keys };
}

export function drawMap(map, width, readout) {
  const [{ across, up }, { at, keys }] = [map, cellsOf(map)];
  const heading = wrapped(map.scale ? `${map.title}: ${map.scale.name}` : map.title, width);
  const top = (heading.length + Boolean(up.name)) * LINE_PX + 10;
  const left = Math.min(widest(up.labels), width / 3) + 8;
  const cellWidth = Math.min(56, (width - left - 12) / across.labels.length);
  const cellHeight = Math.min(up.name ? 28 : 44, 380 / up.labels.length);
  const bottom = top + cellHeight * up.labels.length;
  const [x, y] = [(place) => left + place * cellWidth, (place) => bottom - (place + 1) * cellHeight];
  const [seamX, seamY] = [across, up].map(({ labels }) => Number(labels.length <= MOST_RULED));
  const parts = [...paragraph(0, 0, "start", heading), words(0, top - 8, "start", up.name, { "font-style": "italic" })];
  const over = [];
  up.labels.forEach((_, row) => {
    // A run of like cells is one rectangle, unless there are lines between them.
    for (let [start, end] = [0, 1]; start < across.labels.length; [start, end] = [end, end + 1]) {
      const { colour, height, isMarked } = at(row, start);
      while (!seamX && !isMarked && end < across.labels.length && at(row, end).colour === colour && !at(row, end).isMarked) end++;
      const box = { x: x(start), y: y(row), width: (end - start) * cellWidth - seamX, height: cellHeight - seamY };
      if (colour) parts.push(shape("rect", { class: "cell", ...box, fill: colour, "shape-rendering": "crispEdges" }));
      const [cx, cy] = [x(start + 0.5), y(row) + cellHeight / 2];
      if (isMarked) over.push(shape("circle", { cx, cy, r: 2, fill: COLOURS[6] }));
      else if (seamX && height !== undefined && cellHeight > 14 && widest([brief(height)]) < cellWidth - 4) {
        over.push(words(cx, cy + 4, "middle", brief(height), { fill: "#fff", stroke: "#0008", "stroke-width": 2, "paint-order": "stroke" }));
      }
    }
  });
  const span = cellWidth * across.labels.length;
  for (const [place, label] of named(across.labels, Math.max(1, span / (widest(across.labels) + 10)))) parts.push(words(x(place + 0.5), bottom + 15, "middle", label));
  for (const [place, label] of named(up.labels, (bottom - top) / 16)) parts.push(words(left - 6, y(place) + cellHeight / 2 + 4, "end", label));
  parts.push(words(left + span / 2, bottom + 31, "middle", across.name, { "font-style": "italic" }));
  const key = legend(keys, bottom + 40, width);
  const svg = picture(width, key.bottom, [...parts, ...over, ...key.parts]);
  svg.setAttribute("role", "img");
  svg.setAttribute("aria-label", map.title);
  svg.onpointermove = svg.onpointerdown = (event) => {
    const point = new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse());
    const [column, row] = [Math.floor((point.x - left) / cellWidth), Math.floor((bottom - point.y) / cellHeight)];
    if (map.kinds[row]?.[column] === undefined) return;
    const state = [[across, column], [up, row]].filter(([axis]) => axis.name).map(([axis, place]) => `${axis.name} = ${axis.labels[place]}`);
    readout.textContent = `${state.join(", ")}: ${at(row, column).name}`;
  };
  return svg;
}
