// Dialogs on what stands behind a result. HTML comes only from the engine, which escapes every user's text.

import { button, buttonsFor, download, element, fill, note, refusal, showDialog } from "./dom.js";
import { drawnToFit, saved } from "./drawing.js";
import { drawMap } from "./map.js";

// What the engine has written, with the buttons that it calls for.
export function reportOf(answer, askAgain) {
  if (answer.problem) return [refusal(answer.problem, (limit) => askAgain(limit ? { limit } : {}))];
  const showAll = answer.isShortened && button("Show all", () => askAgain({ full: true }));
  const footer = (showAll || answer.copies) && element("footer", {}, showAll, answer.copies && buttonsFor(answer.copies));
  return [element("div", { className: "report", innerHTML: answer.html }), footer];
}

function mapOf(map, title) {
  const readout = element("figcaption", {}, "Point at the map to read a cell.");
  const draw = (width) => drawMap(map, width, readout);
  const save = () => download(`${title}, strategy.svg`, saved(draw, title), "image/svg+xml");
  return element("figure", {}, drawnToFit(draw), readout, element("footer", {}, button("Save SVG", save)));
}

function stateField(sought, askAgain) {
  const field = element("input", { value: sought ?? "", placeholder: "name=value", ariaLabel: "One state" });
  const onsubmit = (event) => {
    event.preventDefault();
    askAgain({ sought: field.value, full: false });
  };
  return element("form", { className: "state", onsubmit }, "One state", field, element("button", {}, "Show its options"));
}

// `name` is Formula, Working or Strategy. A button whose detail turns out not to exist is taken away.
export async function showDetail(card, name, more, pressed, place = "") {
  const body = element("div", {}, note("Working"));
  const askAgain = (further) => showDetail(card, name, { ...more, ...further }, null, place);
  const title = [card.title, place].filter(Boolean).join(", at ");
  const signal = showDialog(`${name}: ${title}`, name === "Strategy" && stateField(more.sought, askAgain), body);
  const answer = await card.ask({ action: name.toLowerCase(), ...more }, { signal, onProgress: (words) => fill(body, note(words)) });
  if (!answer) return;
  if (answer.problem && !answer.problem.limit && !answer.problem.mayPass) pressed?.remove();
  if (answer.problem && !more.sought) body.parentElement.querySelector(".state")?.remove();
  fill(body, answer.settings && note(`With ${answer.settings}.`), answer.map && mapOf(answer.map, title), ...reportOf(answer, askAgain));
}

export async function showCell(card, cell, place, details) {
  const exact = element("p", { className: "exact" }, "Working");
  const buttons = details.map((name) => button(name, () => showDetail(card, name, { cell }, null, place)));
  const signal = showDialog(`${card.title}, at ${place}`, exact, element("footer", {}, ...buttons));
  const answer = await card.ask({ action: "exact", cell }, { signal });
  if (answer) fill(exact, answer.problem?.message ?? answer.exact[cell[1]]);
}
