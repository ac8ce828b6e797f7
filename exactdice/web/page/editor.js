// A plain text area whose letters are clear. Behind it stand the same text in colour, and the marks of errors.
// The coloured text gives all three their size, so they wrap and scroll as one.

import { piecesOf } from "./colouring.js";
import { button, byId, element, fill } from "./dom.js";

const area = () => byId("rules");
let coloured = []; // The text of each line that is shown.

function inColour(line) {
  const pieces = [...piecesOf(line)].map(([text, kind]) => (kind ? element("span", { className: kind }, text) : text));
  return element("div", {}, ...pieces);
}

// Only the lines between the unchanged start and the unchanged end are coloured afresh.
function colour() {
  const [lines, shown] = [area().value.split("\n"), byId("colours")];
  let [first, last] = [0, 0];
  const most = Math.min(lines.length, coloured.length);
  while (first < most && lines[first] === coloured[first]) first++;
  while (last < most - first && lines.at(-1 - last) === coloured.at(-1 - last)) last++;
  [...shown.children].slice(first, coloured.length - last).forEach((line) => line.remove());
  const fresh = new DocumentFragment();
  for (const line of lines.slice(first, lines.length - last)) fresh.append(inColour(line));
  shown.insertBefore(fresh, shown.children[first] ?? null);
  coloured = lines;
  fill(byId("marks"));
}

// A new text area, since the old one's Undo would mix two documents.
export function showText(text) {
  const fresh = area().cloneNode();
  fresh.value = text;
  area().replaceWith(fresh);
  fresh.setSelectionRange(0, 0);
  byId("editor").scrollTop = 0;
  colour();
}

// No other call keeps the browser's Undo.
export function typeOver(text) {
  area().focus({ preventScroll: true });
  area().select();
  document.execCommand("insertText", false, text);
}

// Until then the editor takes no text, since the document that is being fetched would replace it.
export function onEdit(listener) {
  area().readOnly = false;
  byId("editor").addEventListener("input", () => {
    colour();
    listener(area().value);
  });
}

export function goTo({ line, column }) {
  const lines = area().value.split("\n");
  const before = [...(lines[line - 1] ?? "")].slice(0, (column ?? 1) - 1).join("");
  const at = [...lines.slice(0, line - 1), before].join("\n").length;
  document.body.classList.add("with-rules");
  area().setSelectionRange(at, at);
  area().focus({ preventScroll: true });
  byId("colours").children[line - 1]?.scrollIntoView({ block: "nearest" });
}

export const lineButton = (problem) => problem.line && button(`Line ${problem.line}`, () => goTo(problem));

function marked(text, problem) {
  if (!problem?.column) return element("div", { className: problem ? "wrong" : "" }, text);
  const [signs, at] = [[...text], problem.column - 1];
  const place = element("mark", {}, signs[at] ?? " ");
  return element("div", { className: "wrong" }, signs.slice(0, at).join(""), place, signs.slice(at + 1).join(""));
}

export function markProblems(problems) {
  const byLine = new Map(problems.toReversed().map((problem) => [problem.line, problem]));
  const lines = coloured.slice(0, Math.max(0, ...problems.map((problem) => problem.line ?? 0)));
  fill(byId("marks"));
  lines.forEach((text, at) => byId("marks").append(marked(text, byLine.get(at + 1))));
}
