// The form for `find`. What is typed into it is a part of the document.

import { reportOf } from "./details.js";
import { byId, fill, note } from "./dom.js";
import { edited, state } from "./draft.js";
import { ask, IN_TURN } from "./engine.js";

const [form, panel, designs] = ["search", "finding", "designs"].map(byId);
const FIELDS = ["candidates", "condition", "best", "aim"];
let controller = new AbortController();

// The designs were found for other rules, or for another search.
export function outdateDesigns() {
  controller.abort();
  if (designs.dataset.state === "working") fill(designs);
  designs.dataset.state = "halted";
}

async function find(more = {}) {
  controller.abort();
  const { signal } = (controller = new AbortController());
  const { text, dialect, values, style, search } = state;
  const onProgress = (words) => fill(designs, note(words));
  designs.dataset.state = "working";
  const answer = await ask({ action: "find", text, dialect, values, style, search, ...more }, { signal, rank: IN_TURN, onProgress });
  if (!answer) return;
  designs.dataset.state = "done";
  fill(designs, ...reportOf(answer, (further) => find({ ...more, ...further })));
}

export function showSearch() {
  for (const name of FIELDS) form.elements[name].value = state.search[name] ?? (name === "best" ? "least" : "");
  panel.hidden = !FIELDS.some((name) => state.search[name]);
  byId("find").hidden = Boolean(state.dialect);
  controller.abort();
  fill(designs);
}

form.oninput = ({ target }) => {
  state.search[target.name] = target.value;
  outdateDesigns();
  edited();
};
form.onsubmit = (event) => {
  event.preventDefault();
  find();
};
byId("find").onclick = () => {
  panel.hidden = false;
  form.elements.candidates.focus();
};
byId("close-search").onclick = () => {
  panel.hidden = true;
  outdateDesigns();
};
