// What charts and maps share. They are SVG that needs no style sheet, so that a saved one looks the same.

import { element } from "./dom.js";

export const LINE_PX = 15;
const FONT = "12px sans-serif";
const SAVED_WIDTH = 640;
const SAVED_MARGIN = 16;
const ruler = Object.assign(document.createElement("canvas").getContext("2d"), { font: FONT });

export const widthOf = (text) => ruler.measureText(text).width;
export const widest = (texts) => texts.reduce((most, text) => Math.max(most, widthOf(text)), 0);

export function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  for (const child of children) if (child) made.append(child);
  return made;
}

// XML has no room for control characters.
export const words = (x, y, anchor, text, more = {}) =>
  shape("text", { x, y, "text-anchor": anchor, fill: "currentColor", ...more }, text.replace(/\p{Cc}/gu, " "));

// The lines of a text that is to be no wider than `width`. A word is broken only if it is wider itself.
export function wrapped(text, width) {
  const lines = [""];
  for (const word of text.split(" ")) {
    const joined = lines.at(-1) ? `${lines.at(-1)} ${word}` : word;
    if (widthOf(joined) <= width) lines[lines.length - 1] = joined;
    else {
      if (lines.at(-1)) lines.push("");
      for (const sign of word) {
        if (lines.at(-1) && widthOf(lines.at(-1) + sign) > width) lines.push("");
        lines[lines.length - 1] += sign;
      }
    }
  }
  return lines;
}

export const paragraph = (x, top, anchor, lines, more) => lines.map((line, at) => words(x, top + 11 + at * LINE_PX, anchor, line, more));

// About `count` round numbers that reach from `low` to `high`.
export function ticksFor(low, high, count, leastStep = 0) {
  const rough = (high - low || Math.abs(high) || 1) / count;
  const unit = 10 ** Math.floor(Math.log10(rough));
  const step = Math.max(leastStep, unit * [1, 2, 5, 10].find((factor) => factor * unit >= rough * 0.999));
  const [first, last] = [Math.floor(low / step + 1e-9), Math.ceil(high / step - 1e-9)];
  if (!Number.isFinite(first + last)) return [0, 1];
  return Array.from({ length: Math.max(last - first, 1) + 1 }, (_, tick) => (first + tick) * step);
}

export const brief = (value) => String(Number(value.toPrecision(12)));

// Each key is a name, and a function that draws its sample at a place. They flow like words.
export function legend(keys, top, width) {
  let [x, y] = [0, top];
  const parts = keys.flatMap(([name, sample]) => {
    const lines = wrapped(name, width - 28);
    const length = 28 + widest(lines);
    if (x && x + length > width) [x, y] = [0, y + LINE_PX + 3];
    const drawn = [sample(x, y + 2), ...paragraph(x + 26, y, "start", lines)];
    [x, y] = lines.length > 1 ? [width, y + (lines.length - 1) * LINE_PX] : [x + length + 14, y];
    return drawn;
  });
  return { parts, bottom: keys.length ? y + LINE_PX + 3 : top };
}

export const swatch = (fill, more = {}) => (x, y) => shape("rect", { x, y, width: 20, height: 11, fill, ...more });

export function picture(width, height, parts) {
  const all = shape("g", {});
  for (const part of parts) all.append(part);
  return shape("svg", { width, height, viewBox: `0 0 ${width} ${height}`, "font-size": 12, "font-family": "sans-serif" }, all);
}

// `draw` makes a picture of a given width. It is drawn at its true size, so its words never shrink.
export function drawnToFit(draw) {
  const frame = element("div", { className: "drawn" }, draw(400));
  let drawnAt = 0;
  new ResizeObserver(() => {
    if (!frame.clientWidth || frame.clientWidth === drawnAt) return;
    drawnAt = frame.clientWidth;
    requestAnimationFrame(() => frame.replaceChildren(draw(drawnAt)));
  }).observe(frame);
  return frame;
}

// The text of a file: dark on white, under its title, and over its note.
export function saved(draw, title, footnote = "") {
  const drawn = draw(SAVED_WIDTH);
  const [heading, ending] = [wrapped(title, SAVED_WIDTH * 0.7), footnote ? wrapped(footnote, SAVED_WIDTH) : []];
  const top = SAVED_MARGIN + 20 * heading.length + 6;
  const bottom = top + Number(drawn.getAttribute("height"));
  const [width, height] = [SAVED_WIDTH + 2 * SAVED_MARGIN, bottom + ending.length * LINE_PX + SAVED_MARGIN];
  drawn.firstChild.setAttribute("transform", `translate(${SAVED_MARGIN} ${top})`);
  const whole = picture(width, height, [
    shape("rect", { width, height, fill: "#fff" }),
    ...heading.map((line, at) => words(SAVED_MARGIN, SAVED_MARGIN + 14 + 20 * at, "start", line, { "font-size": 15, "font-weight": "bold" })),
    drawn.firstChild,
    ...paragraph(SAVED_MARGIN, bottom, "start", ending),
  ]);
  whole.setAttribute("color", "#30343c");
  return new XMLSerializer().serializeToString(whole);
}
