// A plain text area, with line numbers beside it and the marks of errors behind it.

import { byId, element } from "./dom.js";

export const area = byId("rules");

function follow() {
  byId("numbers").scrollTop = area.scrollTop;
  byId("marks").style.translate = `${-area.scrollLeft}px ${-area.scrollTop}px`;
}
area.addEventListener("scroll", follow);

export function number() {
  const count = area.value.split("\n").length;
  byId("numbers").textContent = Array.from({ length: count }, (_, line) => line + 1).join("\n") + "\n\n\n";
  byId("marks").replaceChildren();
  follow();
}

function goTo({ line, column }) {
  const before = area.value.split("\n").slice(0, line - 1);
  const at = before.reduce((sum, earlier) => sum + earlier.length + 1, column - 1);
  area.focus();
  area.setSelectionRange(at, at);
}

function marked(text, problem) {
  if (!problem) return `${text}\n`;
  const signs = [...text];
  const place = element("mark", {}, signs[problem.column - 1] ?? " ");
  return element("div", {}, signs.slice(0, problem.column - 1).join(""), place);
}

export function showProblems(problems) {
  const lines = problems.length ? area.value.split("\n") : [];
  const problemIn = (line) => problems.find((problem) => problem.line === line);
  byId("marks").replaceChildren(...lines.map((text, at) => marked(text, problemIn(at + 1))));
  byId("problems").replaceChildren(
    ...problems.map((problem) =>
      element(
        "div",
        { className: "problem" },
        problem.line && element("button", { onclick: () => goTo(problem) }, `Line ${problem.line}`),
        element("pre", {}, problem.message),
      ),
    ),
  );
}
