// The cards of the results. HTML comes only from the engine, which escapes every user's text.

import { figureOf, overlaid } from "./chart.js";
import { byId, download, element } from "./dom.js";

const FORMATS = { markdown: "Markdown", latex: "LaTeX", csv: "CSV" };
const compared = new Set();
let shown = [];

const button = (label, onclick) => element("button", { onclick }, label);
const capital = (word) => word[0].toUpperCase() + word.slice(1);

function saver(figure, title) {
  const text = () => new XMLSerializer().serializeToString(figure.querySelector("svg"));
  return button("Save SVG", () => download(`${title}.svg`, text(), "image/svg+xml"));
}

function showOverlay() {
  const chosen = shown.filter((result, index) => result?.chart && compared.has(index));
  if (chosen.length < 2) return byId("overlay").replaceChildren();
  if (new Set(chosen.map(({ chart }) => chart.chance)).size > 1) {
    return byId("overlay").replaceChildren(element("p", { className: "note" }, "Chances and means cannot share a chart."));
  }
  const figure = figureOf(overlaid(chosen), "Compared");
  const footer = element("footer", {}, saver(figure, "compared"));
  byId("overlay").replaceChildren(element("article", {}, element("h2", {}, "Compared"), figure, footer));
}

function comparer(index) {
  const onchange = ({ target }) => {
    compared[target.checked ? "add" : "delete"](index);
    showOverlay();
  };
  return element("label", {}, element("input", { type: "checkbox", checked: compared.has(index), onchange }), "Compare");
}

function valueOf({ figure, exact, chance, height }) {
  const meter = chance && element("meter", { value: height, title: exact });
  return element("div", { className: "value" }, element("strong", {}, figure), figure !== exact && element("span", {}, exact), meter);
}

function card(result, index, actions) {
  const figure = result.chart && figureOf(result.chart, result.title);
  const table = figure && element("div", { className: "table", innerHTML: result.table, tabIndex: 0 });
  return element(
    "article",
    {},
    element("div", { className: "head" }, element("h2", {}, result.title), figure && comparer(index)),
    element("p", {}, result.reading, result.mean && ` The mean is about ${result.mean}.`),
    result.value && valueOf(result.value),
    figure && element("div", { className: "both" }, figure, table),
    element(
      "footer",
      {},
      ...result.details.map((name) => button(capital(name), () => actions.detail(name, index, capital(name)))),
      element("span", {}, "Copy as"),
      ...Object.entries(FORMATS).map(([format, label]) => button(label, (event) => actions.copy(format, index, event.target))),
      figure && saver(figure, result.title),
    ),
  );
}

// A question with an error has null, and keeps its last good result; with no list at all, every one does.
export function showResults(results, actions) {
  const fresh = results ?? shown.map(() => null);
  if (fresh.length < shown.length) compared.clear(); // The ticks would pass to other questions.
  shown = fresh.map((result, index) => result ?? shown[index]);
  const cards = shown.map((result, index) => result && card(result, index, actions));
  cards.forEach((article, index) => article?.classList.toggle("stale", !fresh[index]));
  const hint = element("p", { className: "note" }, "Write a question, such as 3d6.");
  byId("results").replaceChildren(...(cards.length ? cards.filter(Boolean) : [hint]));
  showOverlay();
}

export function forgetResults() {
  shown = [];
  compared.clear();
}
