// The state of the page, and what changes it.

import { showControls } from "./controls.js";
import { byId, download, element, showDialog } from "./dom.js";
import { area, number, showProblems } from "./editor.js";
import { Lane, namedFile } from "./engine.js";
import { forgetResults, showResults } from "./results.js";
import { fileKey, fromAddress, fromBeforeReload, fromLastVisit, keep, takeFileKey } from "./storage.js";

const PAUSE_MS = 60; // After the last key.
const PATIENCE_MS = 300; // Shorter work shows no progress.
const DEFAULTS = { text: "", dialect: "", show: "exactly", style: "percent" };
const LOCKED = "This is not the served file. To see that, open the whole address that `exactdice serve` printed";
const [runs, details] = [new Lane(), new Lane()];
let state, waiting, ticking;
let fileName = "rules.dice";
let inFile = null; // The file's own values, at the last run.
let lockedOut = false; // Other rules stand in for a served file that this page has no key to.

const note = (text) => element("p", { className: "note" }, text);
const refusal = (answer) => element("pre", { className: "problem" }, answer.problems[0].message);

function endProgress() {
  clearInterval(ticking);
  byId("working").hidden = true;
}

function startProgress() {
  const [bar, words] = byId("working").children;
  const start = performance.now();
  let step = "Working";
  endProgress();
  bar.removeAttribute("value");
  ticking = setInterval(() => {
    byId("working").hidden = false;
    words.textContent = `${step}, ${Math.round((performance.now() - start) / 1000)} s`;
  }, PATIENCE_MS);
  return (done, total) => {
    step = `Question ${done + 1} of ${total}`;
    if (done) bar.value = done / total;
  };
}

const actions = {
  async detail(action, index, title) {
    showDialog(title, element("progress"));
    const answer = await details.ask({ ...state, action, index });
    if (answer) showDialog(title, answer.html ? element("div", { innerHTML: answer.html }) : refusal(answer));
  },
  async copy(format, index, button) {
    const answer = await details.ask({ ...state, action: "copy", index, format });
    if (!answer) return;
    if (answer.problems) return showDialog("Copy", refusal(answer));
    try {
      await navigator.clipboard.writeText(answer.text);
      button.classList.add("done");
      setTimeout(() => button.classList.remove("done"), 1500);
    } catch {
      showDialog("The browser did not allow the copy; select it here", element("pre", {}, answer.text));
    }
  },
};

function setValue(name, value) {
  state.values[name] = value;
  changed();
}

async function run() {
  const answer = await runs.ask(state, startProgress());
  if (!answer) return;
  endProgress();
  if (answer.parameters) {
    // A value that is typed into the file wins over its control.
    const retyped = Object.keys(state.values).filter((name) => inFile?.[name] && inFile[name] !== answer.parameters[name]);
    retyped.forEach((name) => delete state.values[name]);
    showControls(answer.parameters, state.values, setValue, !inFile);
    inFile = answer.parameters;
    if (retyped.length) return changed();
  }
  showProblems(answer.problems);
  showResults(answer.results, actions);
  const notes = [...(lockedOut ? [LOCKED] : []), ...(answer.notes ?? [])];
  byId("notes").replaceChildren(...notes.map((text) => note(`Note: ${text}.`)));
}

function changed() {
  runs.stop();
  clearTimeout(waiting);
  waiting = setTimeout(run, PAUSE_MS);
  keep(state);
}

function load(next, asNewPage = false) {
  state = { ...DEFAULTS, values: {}, ...next };
  if (asNewPage) keep(state, true);
  inFile = null;
  lockedOut = false;
  area.value = state.text;
  byId("dialect").value = state.dialect;
  for (const radio of document.querySelectorAll("#bar input")) radio.checked = state[radio.name] === radio.value;
  forgetResults();
  number();
  changed();
}

async function open(file) {
  const bytes = new Uint8Array(await file.arrayBuffer());
  const encoding = { "255,254": "utf-16le", "254,255": "utf-16be" }[bytes.subarray(0, 2)] ?? "utf-8";
  try {
    const text = new TextDecoder(encoding, { fatal: true }).decode(bytes);
    fileName = file.name;
    load({ text, dialect: file.name.endsWith(".dice") ? "" : state.dialect }, true);
  } catch {
    showDialog("Open", note(`${file.name} is not in UTF-8 or UTF-16. Save it so, or name it after \`exactdice serve\`.`));
  }
}

function recipeButton({ title, text }) {
  const onclick = () => {
    byId("dialog").close();
    load({ text }, true);
  };
  return element("button", { onclick }, title);
}

// `stored` is the state that a bookmark or a reload brings, which wins over the served file.
function begin(stored, named) {
  fileName = named?.name ?? fileName;
  const served = named?.name ? { text: named.text } : null;
  load(stored ?? served ?? fromLastVisit() ?? { text: start.example });
  lockedOut = !stored && Boolean(named?.locked);
}

takeFileKey();
const [start, named] = await Promise.all([new Lane().ask({ action: "start" }), namedFile(fileKey())]);
begin(fromBeforeReload() ?? fromAddress(), named);

area.oninput = () => {
  state.text = area.value;
  number();
  changed();
};
byId("dialect").onchange = ({ target }) => load({ ...state, dialect: target.value });
byId("bar").onchange = ({ target }) => {
  state[target.name] = target.value;
  changed();
};
byId("stop").onclick = () => {
  runs.stop();
  endProgress();
  showResults(null, actions);
  byId("notes").replaceChildren(note("Stopped. These are the last results."));
};
byId("open").onclick = () => byId("chooser").click();
byId("chooser").onchange = async ({ target }) => {
  await open(target.files[0]);
  target.value = "";
};
byId("save").onclick = () => download(fileName, state.text, "text/plain");
byId("guide").onclick = () => showDialog("The notation", element("pre", {}, start.guide));
byId("gallery").onclick = () =>
  showDialog(
    "Real games",
    note("The browser's Back button returns to your own rules."),
    element("div", { className: "gallery" }, ...start.gallery.map(recipeButton)),
  );
byId("dialog").onclose = () => details.stop();
window.onpopstate = async () => {
  // The printed address, pasted into an open page, changes only the part after `#`.
  if (takeFileKey()) begin(fromAddress(), await namedFile(fileKey()));
  else if (fromAddress()) load(fromAddress());
};
