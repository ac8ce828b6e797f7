// The document in this tab. Its first edit makes a new entry among the recent documents, so no other is overwritten.

import { contentsOf, encoded, isOfGame } from "./address.js";
import { byId, showNotice } from "./dom.js";
import { site } from "./site.js";
import { newId, recent, remember, store } from "./storage.js";

const ADDRESS_PAUSE_MS = 150; // Browsers refuse too many changes of the address in a row.
const NOT_KEPT = "This browser cannot keep your text. Save it, or make room by deleting something under Recent.";

export let state;
let id = null;
let kept; // The contents as they were opened, or last stored.
let saved; // The contents that are in a file or in the gallery, if any are.
let isAtRisk = false;
let waiting;

function writeAddress(method = "replaceState") {
  clearTimeout(waiting);
  waiting = null;
  history[method](null, "", `#${encoded(state, site.calculator)}`);
}

function show() {
  byId("unsaved").hidden = contentsOf(state) === saved || !state.text;
  remember(encoded(state, site.calculator), id);
}

function keep() {
  id ??= newId();
  kept = contentsOf(state);
  isAtRisk = !store(id, state, kept === saved) && kept !== saved;
  showNotice("storage", ...(isAtRisk ? [NOT_KEPT] : []));
}

// With `asNewPage`, the Back button returns to what stood there before. `entry` is this tab's own from before a reload.
export function begin(next, { asNewPage = false, entry = null } = {}) {
  if (asNewPage && waiting) writeAddress();
  [state, kept] = [next, contentsOf(next)];
  const same = recent().find((document) => contentsOf(document.state) === kept);
  saved = same && !same.isSaved ? null : kept;
  id = same?.ids.includes(entry) ? entry : null;
  writeAddress(asNewPage ? "pushState" : "replaceState");
  show();
}

export function edited() {
  // A reader who only moves a calculator's controls has written nothing.
  if (isOfGame(state, site.calculator) && !id) saved = kept = contentsOf(state);
  if (id || contentsOf(state) !== kept) keep();
  show();
  clearTimeout(waiting);
  waiting = setTimeout(writeAddress, ADDRESS_PAUSE_MS);
}

// Later edits go to a new entry, so that the saved version stays in the list.
export function wasSaved(values = state.values) {
  saved = contentsOf({ ...state, values });
  keep();
  id = null;
  show();
}

export const mayLeave = () => !isAtRisk || confirm(`${NOT_KEPT} Go on, and lose it?`);
addEventListener("beforeunload", (event) => isAtRisk && event.preventDefault());
