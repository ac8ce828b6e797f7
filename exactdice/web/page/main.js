// Where the page begins, and what each edit leads to.

import { contentsOf, decoded, isOfGame, stateWith } from "./address.js";
import { showControls } from "./controls.js";
import { button, byId, closeDialog, element, fill, refusal, sentence, showDialog, showNotice } from "./dom.js";
import { begin, edited, mayLeave, state } from "./draft.js";
import { onEdit, showText, typeOver } from "./editor.js";
import { ask, stop } from "./engine.js";
import { endingFor, open, save, showGallery, showRecent, stemOf, timeOf } from "./files.js";
import { outdateDesigns, showSearch } from "./finding.js";
import { forgetQuestions, haltQuestions, showQuestions } from "./questions.js";
import { site } from "./site.js";
import { migrate, ofBeforeReload, ofLastVisit, recent, servedFile, takeFileKey } from "./storage.js";

const PAUSE_MS = 60; // After the last key.
const LOCKED = "This is not the served file. To see that, open the whole address that `exactdice serve` printed.";
const game = site.calculator;
let [controller, waiting] = [new AbortController(), null];
let controls = null; // As the text last gave them.
let limit = 1; // For reading the text, which for a program means running it.

function followControls(next) {
  // A value that is typed into the text wins over its control.
  const valueOf = (listed, name) => listed?.find((control) => control.name === name)?.value;
  const retyped = Object.keys(state.values).filter((name) => controls && valueOf(next, name) && ![undefined, valueOf(next, name)].includes(valueOf(controls, name)));
  retyped.forEach((name) => delete state.values[name]);
  const strangers = Object.keys(state.values).filter((name) => !controls && isOfGame(state, game) && valueOf(next, name) === undefined);
  if (strangers.length) showNotice("link", `The address sets ${strangers.join(" and ")}, but this game has no such value.`);
  showControls(next, state.values, changed, !controls);
  controls = next;
  return retyped.length > 0;
}

function tryAgain(higher = limit) {
  limit = higher;
  refresh();
}

async function read() {
  const { text, dialect, values, show, style } = state;
  const document = { text, dialect, values: { ...values }, show, style };
  const outline = await ask({ ...document, limit, action: "outline" }, { signal: controller.signal });
  if (!outline) return;
  if (outline.controls && followControls(outline.controls)) return changed();
  byId("right").classList.remove("pending");
  if (!outline.problem) {
    fill(byId("notes"), ...outline.notes.map((words) => element("p", { className: "remark" }, `Note: ${sentence(words)}`)));
    return showQuestions(outline, document, limit, tryAgain);
  }
  const mayTryAgain = outline.problem.limit || outline.problem.mayPass;
  haltQuestions(mayTryAgain ? null : outline.problem);
  fill(byId("notes"), mayTryAgain && refusal(outline.problem, tryAgain));
}

function refresh() {
  controller.abort();
  controller = new AbortController();
  byId("right").classList.add("pending");
  byId("ending").textContent = endingFor(state.dialect);
  clearTimeout(waiting);
  waiting = setTimeout(read, PAUSE_MS);
}

function changed() {
  edited();
  outdateDesigns();
  refresh();
}

function showDocument(next, options) {
  begin(next, options);
  [controls, limit] = [null, 1];
  showText(state.text);
  byId("name").replaceWith(Object.assign(byId("name").cloneNode(), { value: stemOf(state.name) })); // Out of Undo's reach.
  byId("dialect").value = state.dialect;
  for (const radio of byId("bar").querySelectorAll("input")) radio.checked = state[radio.name] === radio.value;
  if (game && !isOfGame(state, game)) document.body.classList.add("with-rules");
  showNotice("start");
  showNotice("link");
  showSearch();
  fill(byId("controls"));
  forgetQuestions();
  closeDialog();
  refresh();
}

const load = (next) => mayLeave() && showDocument(next, { asNewPage: true });

// As an edit, so that Undo takes it back.
function writeIn(text) {
  for (const name of Object.keys(state.values)) delete state.values[name];
  controls = null;
  typeOver(text);
}

// The page opens a served file or its own game as it is, and offers the edits of an earlier visit.
function offerEdits() {
  const last = recent().find((kept) => kept.state.name === state.name);
  if (!last || last.isSaved || contentsOf(last.state) === contentsOf(state)) return;
  showNotice("start", `Your edits of ${timeOf(last.time)} are not in ${state.name}. `, button("Open them", () => load(last.state)));
}

// A bookmark or a reload brings its own document, which wins over the served file.
async function start(before) {
  const file = site.engine ? null : await servedFile();
  const stored = decoded(before?.query ?? location.hash.slice(1), game);
  const served = file?.name && stateWith(file);
  showDocument(stored || served || decoded(ofLastVisit()) || stateWith({ text: site.example }), { entry: before?.id });
  if (stored ? isOfGame(stored, game) : served) offerEdits();
  if (!stored && file?.locked) showNotice("start", LOCKED);
}

function showGuide() {
  const guide = byId("guide-text").content.cloneNode(true);
  guide.querySelector("#notation").textContent = site.notation;
  showDialog("Guide", guide);
}

if (game) {
  document.body.classList.add("calculator");
  byId("title").textContent = game.title;
  byId("about").textContent = game.about;
}
byId("unstarted").remove();
migrate();
takeFileKey();
await start(ofBeforeReload());

onEdit((text) => {
  state.text = text;
  changed();
});
byId("document").oninput = ({ target }) => {
  state.name = target.value && stemOf(target.value) + endingFor(state.dialect);
  edited();
};
byId("dialect").onchange = ({ target }) => {
  state.dialect = target.value;
  controls = null;
  forgetQuestions();
  showSearch();
  changed();
};
byId("bar").onchange = ({ target }) => {
  state[target.name] = target.value;
  changed();
};
byId("chooser").onchange = async ({ target }) => {
  await open(target.files[0], load);
  target.value = "";
};
byId("stop").onclick = stop;
byId("new").onclick = () => load(stateWith({ dialect: state.dialect, style: state.style }));
byId("open").onclick = () => byId("chooser").click();
byId("save").onclick = () => save(controls?.map(({ name }) => name) ?? Object.keys(state.values), writeIn);
byId("recent").onclick = () => showRecent(load);
byId("gallery").onclick = () => showGallery(load);
byId("guide").onclick = showGuide;
byId("show-rules").onclick = () => document.body.classList.toggle("with-rules");
window.onpopstate = () => {
  // The printed address, pasted into an open page, changes only the part after `#`.
  if (takeFileKey()) return start();
  const next = decoded(location.hash.slice(1), game);
  if (next) showDocument(next);
};
