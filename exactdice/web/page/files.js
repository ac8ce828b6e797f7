// Open, Save, Recent and Gallery. Each hands a document to `load`.

import { stateWith } from "./address.js";
import { button, byId, closeDialog, download, element, note, refusal, showDialog } from "./dom.js";
import { state, wasSaved } from "./draft.js";
import { ask } from "./engine.js";
import { site } from "./site.js";
import { forget, recent } from "./storage.js";

const MOST_BYTES = 1_000_000;
const PREVIEW_LINES = 3;
const DIALECTS = [...byId("dialect").options].map((option) => option.value).filter(Boolean);
// A browser saves a second `orc.roll20.txt` as `orc.roll20 (1).txt`.
const ENDING = new RegExp(String.raw`(?:\.(${DIALECTS.join("|")})(?: ?\(\d+\)|-\d+)?)?\.(?:txt|dice)$`, "i");

export const stemOf = (name) => name.replace(ENDING, "");
export const endingFor = (dialect) => (dialect ? `.${dialect}.txt` : ".dice");

// Any other ending says nothing of the notation, so the one that is chosen stays.
function dialectOf(name) {
  if (/\.dice$/i.test(name)) return "";
  return name.match(ENDING)?.[1]?.toLowerCase() ?? state.dialect;
}

// The engine decodes it, so the page reads just the files that the command does.
export async function open(file, load) {
  if (file.size > MOST_BYTES) return showDialog("Open", note(`${file.name} is too large to be a rule file.`));
  const data = btoa(Array.from(new Uint8Array(await file.arrayBuffer()), (byte) => String.fromCharCode(byte)).join(""));
  const answer = await ask({ action: "decode", data, sought: file.name });
  if (answer.problem) return showDialog("Open", refusal(answer.problem));
  load(stateWith({ text: answer.text, name: file.name, dialect: dialectOf(file.name), show: state.show, style: state.style }));
}

function write(text) {
  download((stemOf(state.name) || "rules") + endingFor(state.dialect), text, "text/plain");
  closeDialog();
}

async function saveWithValues(writeIn) {
  const { text, values } = state;
  const answer = await ask({ action: "with values", text, values });
  if (answer.problem) return showDialog("Save", refusal(answer.problem));
  write(answer.text);
  writeIn(answer.text);
  wasSaved();
}

// `controlled` are the names that have controls.
export function save(controlled, writeIn) {
  const set = controlled.filter((name) => state.values[name]).map((name) => `${name} = ${state.values[name]}`);
  const saveText = () => {
    write(state.text);
    wasSaved(set.length ? {} : state.values);
  };
  if (!set.length) return saveText();
  const fate = state.dialect ? "This notation has no place for them, so they stay only in the address and under Recent." : "The text does not say so yet.";
  const withValues = !state.dialect && button("Write them into the rules, and save", () => saveWithValues(writeIn));
  showDialog("Save", element("p", {}, `The controls set ${set.join(", ")}. ${fate}`), element("footer", {}, withValues, button("Save the text alone", saveText)));
}

export const timeOf = (time) => new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

function recentRow({ ids, state: kept, time, isSaved }, load) {
  const lines = kept.text.split("\n").filter((line) => line.trim());
  const values = Object.entries(kept.values).map(([name, value]) => `${name} = ${value}`);
  const about = [timeOf(time), `${lines.length} ${lines.length === 1 ? "line" : "lines"}`, kept.dialect, ...values].filter(Boolean).join(", ");
  const heading = element("strong", {}, stemOf(kept.name) || "rules", !isSaved && element("span", { className: "unsaved" }, "unsaved"));
  const preview = element("pre", {}, (lines.length > PREVIEW_LINES ? [lines[0], "…", lines.at(-1)] : lines).join("\n"));
  const choice = element("button", { className: "choice", onclick: () => load(kept) }, heading, element("small", {}, about), preview);
  const remove = () => {
    if (!isSaved && !confirm("This document is in no file. Delete it for good?")) return;
    ids.forEach(forget);
    row.remove();
  };
  const row = element("div", { className: "recent" }, choice, button("Delete", remove));
  return row;
}

export function showRecent(load) {
  const rows = recent().map((document) => recentRow(document, load));
  const words = rows.length ? "This browser keeps each document that you have edited, until you delete it." : "Each document that you edit will be kept here.";
  showDialog("Recent documents", note(words), ...rows);
}

export function showGallery(load) {
  const entryButton = ({ name, title, about, text }) => {
    const onclick = () => load(stateWith({ name, text, style: state.style }));
    return element("button", { className: "choice", ariaLabel: title, onclick }, element("strong", {}, title), element("small", {}, about));
  };
  showDialog("Real games", note("What you have written stays under Recent."), element("div", { className: "gallery" }, ...site.gallery.map(entryButton)));
}
